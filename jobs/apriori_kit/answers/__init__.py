"""Itemsets and rules in their compact form."""
