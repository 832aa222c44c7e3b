"""Which terms does a document hold, in which language, with what weight?"""
