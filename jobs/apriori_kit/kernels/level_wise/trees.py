"""Counts candidates in the trees of Singh et al., by one walk for each row of a store."""

from typing import NamedTuple

from apriori_kit.kernels.jit.compiler import Codes, Int64s, Out, Rows, inlined, kernel
from apriori_kit.kernels.store import HEADER, row_end

FAN_OUT = 20  # A node of a hash tree has at most this many children.
_STEPS_PER_CALL = 10_000_000
# A walk saves these fields for each depth, so that it can return to that depth.
NODE, POSITION, TRIED, FIELDS = range(4)


class Tree(NamedTuple):
    """A trie or a hash tree. Its nodes are numbered level by level, and the root is node 0.

    The children of node n are the nodes from `children[n]` up to `children[n + 1]`. `labels` is
    (nodes,), and has the item or the hash that leads to each node. A node may have a hash table of
    its children, `slots[tables[n]:tables[n + 1]]`, in which zero marks an empty slot.
    """

    children: Out[Codes]
    labels: Out[Codes]
    tables: Out[Codes]
    slots: Out[Codes]


@kernel
def fill_tables(tree: Tree) -> None:
    """Enters each node's children in its hash table. `tree.slots` must be zero."""
    for node in range(len(tree.tables) - 1):
        if tree.tables[node + 1] > tree.tables[node]:
            for child in range(tree.children[node], tree.children[node + 1]):
                tree.slots[_slot_of(tree, node, tree.labels[child])] = child


@kernel
def count_in_trie(
    tree: Tree, length: int, store: Codes, row: int, walk: Out[Int64s], counts: Out[Codes]
) -> int:
    """Counts the store's rows from `row` on, and returns the first that is left for the next call.

    The leaves are the candidates, in order. A node with no table is searched linearly.

    walk: (length * FIELDS,), scratch space.
    counts: (candidates,).
    """
    first_leaf, steps = len(tree.labels) - len(counts), 0
    while row < len(store) and steps < _STEPS_PER_CALL:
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
    """Counts as `count_in_trie` does, in a tree whose labels are items modulo FAN_OUT.

    Only the first item with each label is followed from a node, so no leaf is reached twice.

    leaf_starts: (leaves + 1,), where each leaf's segment of `candidates` starts.
    candidates, counts: (n, k) and (n,).
    last_row: (items,), the last row that had each item. It starts at -1.
    walk: (k * FIELDS,), scratch space.
    """
    length, steps = candidates.shape[1], 0
    first_leaf = len(tree.labels) - (len(leaf_starts) - 1)
    while row < len(store) and steps < _STEPS_PER_CALL:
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
    """Returns the slot that holds the child with this label, or the empty slot where it belongs."""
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
