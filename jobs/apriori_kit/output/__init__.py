"""Itemsets and rules as tables, as files, as a workbook and as the explorer page."""
