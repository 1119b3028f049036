"""The default algorithm, which takes two jobs whatever the length of the itemsets.

Loading has counted the items. The second job partitions them into groups, sends each group the part
of every basket that it needs, and searches each group in a reducer.
"""

from apriori_kit.algorithms.depth_first.driver import SearchResult, depth_first, search_job

__all__ = ["SearchResult", "depth_first", "search_job"]
