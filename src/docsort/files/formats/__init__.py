"""One file a format. `sources` chooses among them."""
