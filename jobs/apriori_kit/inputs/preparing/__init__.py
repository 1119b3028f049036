"""Prepares an export while it is loaded: drops rows and items, names codes, and cuts numbers."""
