"""Turns a table's rows into baskets, in each of the layouts."""
