"""Finds an input's files, and reads each file format."""
