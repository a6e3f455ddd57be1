"""Compiled loops over plain arrays, and the tiles that run them."""
