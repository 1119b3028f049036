"""Frequent itemset mining on one machine, Spark or Hadoop.

>>> import apriori_kit as ak
>>> found = ak.itemsets([["tea", "milk"], ["tea", "milk"], ["tea"]], min_count=2, min_length=2)
>>> found.to_arrow().select(["items", "count"]).to_pylist()
[{'items': ['milk', 'tea'], 'count': 2}]
"""

from apriori_kit.api.describing import describe
from apriori_kit.api.functions import itemsets, load, rules
from apriori_kit.errors import AprioriError, BudgetError, InputError, RunError
from apriori_kit.version import VERSION
lazy from apriori_kit.answers.recommender import Recommendation
lazy from apriori_kit.api.results import Itemsets, Rules
lazy from apriori_kit.api.rows import Itemset, Rule

__version__ = VERSION
__all__ = [
    "AprioriError",
    "BudgetError",
    "InputError",
    "Itemset",
    "Itemsets",
    "Recommendation",
    "Rule",
    "Rules",
    "RunError",
    "describe",
    "itemsets",
    "load",
    "rules",
]
