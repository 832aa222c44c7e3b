"""How is a collection sampled, walked in batches and asked for a column?"""
