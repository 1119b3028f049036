"""Chooses the rows that the explorer holds, from a stream of any length.

If all rows fit, all are kept. Otherwise rows compete in *groups*: there is one for each item on
each side, and one for the whole answer. A row is kept if it is among the best of any of its groups
by any ranked measure. The *depth* is how many best rows an item's group keeps by each measure. It
is the same for all items, and is lowered until the rows fit.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.answers.decoder import Columns, Decoder
from apriori_kit.arrays import Array, Lists
from apriori_kit.output import labelled

MOST_ROWS = 250_000
_ITEMS_A_ROW = 10  # A row with more items than this takes the room of more than one row.
_OVERALL_SHARE = 25  # By each measure, the whole answer keeps its best MOST_ROWS / this.
_RANKED = ("leverage", "lift", "confidence", "count")


class Picked(NamedTuple):
    """The rows of a batch that may be kept, and the tallies of all of its rows."""

    rows: pa.RecordBatch
    total: int
    by_item: Array


class Selection:
    """`pick` is thread-safe; `add` is not. The kept rows stay in the order they came in."""

    def __init__(self, decoder: Decoder, names: list[str]) -> None:
        self._sides, self._items = decoder.form.lists, len(decoder.values)
        self._is_sorted = decoder.notes.order is not None
        self.measures = [name for name in _RANKED if name in decoder.form.numbers]
        self._names = [*dict.fromkeys([*self._sides, *self.measures, *names])]
        self.total = 0
        self.by_item = np.zeros((len(self._sides), self._items), np.int64)  # of all rows, by side
        self.overall = MOST_ROWS // _OVERALL_SHARE
        self.depth: int | None = None  # It is None until a row has to be left out.
        self._held: list[pa.RecordBatch] = []
        self._held_size = 0
        # For each measure and group, the key that a new row must beat. The last group is overall.
        self._floors: dict[str, Array] = {}

    def pick(self, columns: Columns) -> Picked:
        rows = labelled.as_batch(columns, self._names)
        labels = [labelled.labels_of(rows[side]).values for side in self._sides]
        by_item = np.array([np.bincount(each, minlength=self._items) for each in labels])
        return Picked(self._contenders(rows), len(rows), by_item)

    def add(self, picked: Picked) -> None:
        self.total += picked.total
        self.by_item += picked.by_item
        # The floors may have risen since `pick`. Using the latest makes the outcome repeatable.
        rows = self._contenders(picked.rows)
        if len(rows):
            self._held.append(rows)
            self._held_size += int(self._sizes(rows).sum())
        if self._held_size > 2 * MOST_ROWS * _ITEMS_A_ROW:
            self._shrink()

    def rows(self) -> pa.RecordBatch | None:
        """The rows to show, once all have been added, or None if the answer is empty."""
        if self.depth is not None or self._held_size > MOST_ROWS * _ITEMS_A_ROW:
            self._shrink()
        return pa.concat_batches(self._held) if self._held else None

    def _contenders(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        """The rows that beat the floor of one of their groups."""
        floors = self._floors
        if not floors:
            return rows
        is_contender, groups = np.zeros(len(rows), bool), self._groups(rows)
        for measure, floor in floors.items():
            keys = _keys(rows, measure)
            is_contender |= keys > floor[-1]
            for lists in groups:
                beats = np.repeat(keys, np.diff(lists.offsets)) > floor[lists.values]
                is_contender |= labelled.sum_by_row(lists, beats) > 0
        return rows.take(arrays.to_arrow(np.flatnonzero(is_contender)))

    def _shrink(self) -> None:
        """Lowers the depth until the held rows fit, and drops the rows that are below it."""
        rows = pa.concat_batches(self._held)
        self._held.clear()
        groups, sizes = self._groups(rows), self._sizes(rows)
        orders = {name: np.argsort(-_keys(rows, name), kind="stable") for name in self.measures}
        # A row is kept at every depth from `needed` up. The overall best are kept at any depth.
        needed = np.full(len(rows), len(rows) + 1)
        for order in [*orders.values(), *[np.arange(len(rows))] * self._is_sorted]:
            _, members, ranks = _rank_in_groups(groups, order)
            np.minimum.at(needed, members, ranks)
            needed[order[: self.overall]] = 0
        size_at_depth = np.cumsum(np.bincount(needed, sizes))
        depth = max(int(np.searchsorted(size_at_depth, MOST_ROWS * _ITEMS_A_ROW, "right")) - 1, 0)
        # Rows below an earlier depth are gone, so the depth cannot rise again.
        if self.depth is not None:
            depth = self.depth if size_at_depth[-1] <= MOST_ROWS * _ITEMS_A_ROW else depth
            depth = min(depth, self.depth)
        self.depth = depth
        self._floors = {
            name: self._floor(_keys(rows, name), groups, order) for name, order in orders.items()
        }
        kept = np.flatnonzero(needed <= depth)
        self._held, self._held_size = [rows.take(arrays.to_arrow(kept))], int(sizes[kept].sum())

    def _floor(self, keys: Array, groups: list[Lists], order: Array) -> Array:
        """The key of the last row that each group keeps. A group that has room takes any row."""
        floor = np.full(self.by_item.size + 1, -np.inf if self.depth else np.inf, complex)
        group_of, members, ranks = _rank_in_groups(groups, order)
        is_last = ranks == self.depth
        floor[group_of[is_last]] = keys[members[is_last]]
        floor[-1] = keys[order[self.overall - 1]] if len(order) >= self.overall else -np.inf
        return floor

    def _groups(self, rows: pa.RecordBatch) -> list[Lists]:
        """For each side, the numbers of the groups that each row is in."""
        sides = [labelled.labels_of(rows[side]) for side in self._sides]
        return [
            Lists(offsets, labels.astype(np.int64) + side * self._items)
            for side, (offsets, labels) in enumerate(sides)
        ]

    def _sizes(self, rows: pa.RecordBatch) -> Array:
        lengths = sum(np.diff(arrays.to_numpy(rows[side].offsets)) for side in self._sides)
        return np.maximum(lengths, _ITEMS_A_ROW)


def _keys(rows: pa.RecordBatch, measure: str) -> Array:
    """Keys that order rows by the measure, and then by count, as NumPy orders complex numbers."""
    return arrays.to_numpy(rows[measure]) + 1j * arrays.to_numpy(rows["count"])


def _rank_in_groups(groups: list[Lists], order: Array) -> tuple[Array, Array, Array]:
    """For each pair of a group and a row in it: the group, the row, and the row's rank from 1.

    `order` lists the rows from the best to the worst.
    """
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order))
    pairs = np.concatenate(
        [lists.values << 32 | np.repeat(places, np.diff(lists.offsets)) for lists in groups]
    )
    pairs.sort()
    group_of = pairs >> 32
    starts = np.cumulative_sum(np.bincount(group_of), include_initial=True)
    return group_of, order[pairs & 0xFFFF_FFFF], np.arange(1, len(pairs) + 1) - starts[group_of]
