"""The counters, which count candidates of one length in a block for any level-wise algorithm."""

from collections.abc import Callable
from functools import partial

from apriori_kit.algorithms.level_wise.counters import auto, bitmaps, trees
from apriori_kit.algorithms.level_wise.counters.trimmed import TrimmedBaskets
from apriori_kit.arrays import Array

# A counter takes baskets and a sorted (candidates, length) matrix, and returns each row's count.
type Counter = Callable[[TrimmedBaskets, Array], Array]

BY_NAME: dict[str, Counter] = {
    "auto": auto.count,
    "hash-tree": trees.count_in_hash_tree,
    "trie": partial(trees.count_in_trie, longest_list=2**32),
    "hash-trie": partial(trees.count_in_trie, longest_list=0),
    "mixed-trie": partial(trees.count_in_trie, longest_list=trees.SHORT_LIST),
    "bitmap": bitmaps.count_whole,
}
