"""Hand-written topics that score a text from 0 to 1: syntax, parser, scorer and rule set."""
