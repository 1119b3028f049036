"""Makes association rules from itemsets."""
