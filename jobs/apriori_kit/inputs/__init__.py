"""Turns files and frames into baskets of integer codes, and a dictionary of the items."""
