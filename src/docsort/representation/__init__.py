"""What dense vectors suit this corpus?"""
