"""Which class does a document belong to? One method a file."""
