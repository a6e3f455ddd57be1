"""The manual holds: its links, its examples and its reference."""
