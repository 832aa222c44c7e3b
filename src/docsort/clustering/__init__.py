"""Which documents belong together? One method a file."""
