"""Estimators, solvers, tuning, metrics and explanations."""
