"""One module per command. Each has `register(app)`, and imports the library only when it runs."""
