"""How good is the result?"""
