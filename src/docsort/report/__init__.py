"""How does a result look in a browser?"""
