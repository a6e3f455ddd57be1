"""Readers of weighted alternatives: speech lattices, n-best lists and sequence families."""
