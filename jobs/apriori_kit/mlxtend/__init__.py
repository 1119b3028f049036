"""The functions of `mlxtend.frequent_patterns`, with their arguments, columns and types.

`verbose`, `low_memory` and `num_itemsets` are accepted and change nothing.
"""

from apriori_kit.mlxtend.itemsets import apriori, fpgrowth, fpmax, hmine
from apriori_kit.mlxtend.rules import association_rules

__all__ = ["apriori", "association_rules", "fpgrowth", "fpmax", "hmine"]
