"""The hash tree and the tries of Singh et al., built from sorted candidates."""

import numpy as np

from apriori_kit.algorithms.level_wise.counters.trimmed import TrimmedBaskets
from apriori_kit.arrays import Array
from apriori_kit.concurrency import progress
from apriori_kit.kernels.level_wise import trees
from apriori_kit.kernels.level_wise.trees import FAN_OUT, Tree

SHORT_LIST = 8  # Up to this many children are found faster in a list than in a table.


def count_in_trie(baskets: TrimmedBaskets, candidates: Array, *, longest_list: int) -> Array:
    """Counts in a trie, in which a node of more than `longest_list` children has a hash table."""
    (tree, _), length = _build(candidates, longest_list), candidates.shape[1]
    counts, walk = np.zeros(len(candidates), np.uint32), np.empty(length * trees.FIELDS, np.int64)
    for store in baskets.stores():
        row = 0
        while row < len(store):
            row = trees.count_in_trie(tree, length, store, row, walk, counts)
            progress.advance()
    return counts


def count_in_hash_tree(baskets: TrimmedBaskets, candidates: Array) -> Array:
    """Counts in the paper's hash tree, which has a depth for each item and leaves of any size."""
    paths = (candidates % FAN_OUT).astype(np.uint8)
    order = np.lexsort(paths.T[::-1])
    (tree, leaf_starts), listed = _build(paths[order], longest_list=0), candidates[order]
    counts = np.zeros(len(candidates), np.uint32)
    walk = np.empty(candidates.shape[1] * trees.FIELDS, np.int64)
    for store in baskets.stores():
        row, last_row = 0, np.full(baskets.items, -1)
        while row < len(store):
            row = trees.count_in_hash_tree(
                tree, leaf_starts, listed, store, row, last_row, walk, counts
            )
            progress.advance()
    counts[order] = counts.copy()
    return counts


def _build(paths: Array, longest_list: int) -> tuple[Tree, Array]:
    """Returns the tree of a sorted matrix of paths, and the first path of each leaf."""
    is_new = np.zeros(len(paths), bool)
    is_new[0] = True
    starts, nodes = np.zeros(1, np.int64), 1
    labels, children = [np.zeros(1, np.uint32)], []
    for column in paths.T:
        is_new[1:] |= column[1:] != column[:-1]
        parents, starts = starts, np.flatnonzero(is_new)
        children.append(nodes + np.searchsorted(starts, parents))
        labels.append(column[starts])
        nodes += len(starts)
    first_children = np.concatenate([*children, [nodes]])
    degrees = np.diff(first_children)
    sizes = np.where(degrees > longest_list, 2 << np.frexp(degrees)[1], 0)
    tables = np.append(0, np.cumsum(sizes))
    columns = first_children, np.concatenate(labels), tables, np.zeros(tables[-1], np.uint32)
    tree = Tree(*(column.astype(np.uint32) for column in columns))
    trees.fill_tables(tree)
    return tree, np.append(starts, len(paths)).astype(np.uint32)
