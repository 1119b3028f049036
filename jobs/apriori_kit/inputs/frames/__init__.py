"""Reads the tables, matrices and lists that a caller holds."""
