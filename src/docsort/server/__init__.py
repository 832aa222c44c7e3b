"""The explorer and the HTTP service."""
