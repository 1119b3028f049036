"""The kernels that expand itemsets, find and measure rules, and write them as text."""
