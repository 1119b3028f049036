"""The candidate trees of Singh et al., walked once for each row of a store.

Nodes are numbered level by level from the root, 0. The children of node n are the nodes from
`children[n]` to `children[n + 1]`, and `labels` has what leads to each. A node with a table finds
them in `slots[tables[n]:tables[n + 1]]`, where zero is an empty slot.
"""

from typing import NamedTuple

from apriori_kit.kernels.jit.compiler import Codes, Int64s, Out, Rows, inlined, kernel
from apriori_kit.kernels.store import HEADER, row_end

FAN_OUT = 20  # of a hash tree
_STEPS_A_CALL = 10_000_000
# What a walk keeps for each depth.
NODE, POSITION, TRIED, FIELDS = range(4)


class Tree(NamedTuple):
    children: Out[Codes]
    labels: Out[Codes]
    tables: Out[Codes]
    slots: Out[Codes]


@kernel
def fill_tables(tree: Tree) -> None:
    for node in range(len(tree.tables) - 1):
        if tree.tables[node + 1] > tree.tables[node]:
            for child in range(tree.children[node], tree.children[node + 1]):
                tree.slots[_slot_of(tree, node, tree.labels[child])] = child


@kernel
def count_in_trie(
    tree: Tree, length: int, store: Codes, row: int, walk: Out[Int64s], counts: Out[Codes]
) -> int:
    """Counts the rows from `row` on, and returns the first that is left for the next call.

    The leaves are the candidates, in order. A node with no table is searched linearly.
    """
    first_leaf, steps = len(tree.labels) - len(counts), 0
    while row < len(store) and steps < _STEPS_A_CALL:
        end = row_end(store, row)
        depth, node, position, tried = 0, 0, row + HEADER, tree.children[0]
        while True:
            if position > end - (length - depth):
                if depth == 0:
                    break
                depth -= 1
                node, position, tried = _resume(walk, depth)
                continue
            code, child = store[position], 0
            position, steps = position + 1, steps + 1
            if tree.tables[node + 1] > tree.tables[node]:
                child = tree.slots[_slot_of(tree, node, code)]
            else:
                stop, steps = tree.children[node + 1], steps - tried
                while tried < stop and tree.labels[tried] < code:
                    tried += 1
                steps += tried
                if tried == stop:
                    position = end
                elif tree.labels[tried] == code:
                    child = tried
            if child and depth + 1 == length:
                counts[child - first_leaf] += 1
            elif child:
                _suspend(walk, depth, node, position, tried)
                depth, node, tried = depth + 1, child, tree.children[child]
        row = end
    return row


@kernel
def count_in_hash_tree(
    tree: Tree,
    leaf_starts: Codes,
    candidates: Rows,
    store: Codes,
    row: int,
    last_row: Out[Int64s],
    walk: Out[Int64s],
    counts: Out[Codes],
) -> int:
    """As `count_in_trie`. Labels are items modulo FAN_OUT, and a leaf holds a run of candidates.

    Only the first item with each label is followed from a node, so no leaf is reached twice.
    `last_row`, the last row that had each item, starts at -1.
    """
    length, steps = candidates.shape[1], 0
    first_leaf = len(tree.labels) - (len(leaf_starts) - 1)
    while row < len(store) and steps < _STEPS_A_CALL:
        end = row_end(store, row)
        for position in range(row + HEADER, end):
            last_row[store[position]] = row
        depth, node, position, tried = 0, 0, row + HEADER, 0
        while True:
            if position > end - (length - depth):
                if depth == 0:
                    break
                depth -= 1
                node, position, tried = _resume(walk, depth)
                continue
            label = store[position] % FAN_OUT
            child = 0 if tried >> label & 1 else tree.slots[_slot_of(tree, node, label)]
            position, tried, steps = position + 1, tried | 1 << label, steps + 1
            if child and depth + 1 == length:
                start, stop = leaf_starts[child - first_leaf], leaf_starts[child - first_leaf + 1]
                for candidate in range(start, stop):
                    if _is_contained(candidates, candidate, last_row, row):
                        counts[candidate] += 1
                steps += stop - start
            elif child:
                _suspend(walk, depth, node, position, tried)
                depth, node, tried = depth + 1, child, 0
        row = end
    return row


@inlined
def _slot_of(tree: Tree, node: int, label: int) -> int:
    """The slot that has the label's child, or the empty one where it would be."""
    start = tree.tables[node]
    mask = tree.tables[node + 1] - start - 1
    slot = (label * 0x9E3779B1 >> 16) & mask
    while tree.slots[start + slot] and tree.labels[tree.slots[start + slot]] != label:
        slot = (slot + 1) & mask
    return int(start + slot)


@inlined
def _is_contained(candidates: Rows, candidate: int, last_row: Int64s, row: int) -> bool:
    column = 0
    while column < candidates.shape[1] and last_row[candidates[candidate, column]] == row:
        column += 1
    return bool(column == candidates.shape[1])


@inlined
def _suspend(walk: Out[Int64s], depth: int, node: int, position: int, tried: int) -> None:
    at = depth * FIELDS
    walk[at + NODE], walk[at + POSITION], walk[at + TRIED] = node, position, tried


@inlined
def _resume(walk: Int64s, depth: int) -> tuple[int, int, int]:
    at = depth * FIELDS
    return walk[at + NODE], walk[at + POSITION], walk[at + TRIED]
