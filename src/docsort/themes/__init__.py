"""What is a set of groups? One stored model, and one result."""
