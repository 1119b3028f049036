"""The papers' algorithms, which find the itemsets of one length after another."""
