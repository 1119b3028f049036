"""Ways to count candidates of one length in a block. Any level-wise algorithm can use any."""

from collections.abc import Callable
from functools import partial

from apriori_kit.algorithms.level_wise.counters import auto, bitmaps, trees
from apriori_kit.algorithms.level_wise.counters.trimmed import Trimmed
from apriori_kit.arrays import Array

# Each returns the count of every candidate, whose items are coded as in the baskets.
Counter = Callable[[Trimmed, Array], Array]

BY_NAME: dict[str, Counter] = {
    "auto": auto.count,
    "hash-tree": trees.count_in_hash_tree,
    "trie": partial(trees.count_in_trie, longest_list=2**32),
    "hash-trie": partial(trees.count_in_trie, longest_list=0),
    "mixed-trie": partial(trees.count_in_trie, longest_list=trees.SHORT_LIST),
    "bitmap": bitmaps.count_whole,
}
