"""How do documents get in, and results and models get out, whole?"""
