"""The explorer, which is one offline page for reading itemsets or rules."""
