"""One reader or writer per file format, and the model file."""
