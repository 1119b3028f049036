"""Decides how an input is to be read, from its first rows."""
