"""Itemsets and rules as tables, as files, and as the explorer page."""
