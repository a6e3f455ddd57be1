"""Semirings, machines and their algorithms."""
