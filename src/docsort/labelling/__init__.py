"""What should a group be called?"""
