"""Gives each item the name that its rows most often have in the `label` column."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch
from apriori_kit.inputs import cells
from apriori_kit.inputs.batches import LABELS
from apriori_kit.inputs.coder import Coder
from apriori_kit.kernels.codes import NO_CODE


class LabelTally:
    """Counts a task's rows for each pair of an item and a name."""

    def __init__(self) -> None:
        self._items, self._names = Coder(), Coder()
        self._pairs, self._rows = np.empty(0, np.uint64), np.empty(0)

    def add(self, items: pa.Array, names: pa.Array) -> None:
        item, name = self._items.encode(items), self._names.encode(names)
        pairs = (item.astype(np.uint64) << 32 | name)[(item != NO_CODE) & (name != NO_CODE)]
        rows = np.append(self._rows, np.ones(len(pairs)))
        self._pairs, self._rows = _totals(np.append(self._pairs, pairs), rows)

    def batches(self) -> Iterator[Batch]:
        items = self._items.values().take(arrays.to_arrow(self._pairs >> 32))
        names = cells.as_text(self._names.values()).take(arrays.to_arrow(self._pairs & 0xFFFFFFFF))
        return Batch.of(LABELS, item=items, label=names, rows=self._rows).slices()


def commonest_names(items: pa.Array, tallies: Sequence[Batch]) -> pa.Array:
    """Each item's name, or null if it has none. A tie goes to the name that sorts first."""
    if not tallies:
        return pa.nulls(len(items), pa.large_string())
    tallied, names = (pa.concat_arrays([b.rows[c] for b in tallies]) for c in ("item", "label"))
    tallied, ordered = pc.dictionary_encode(tallied), pc.unique(names).sort()
    item = arrays.to_numpy(tallied.indices).astype(np.uint64)
    name = arrays.to_numpy(pc.index_in(names, ordered)).astype(np.uint64)
    pairs, rows = _totals(item << 32 | name, np.concatenate([b["rows"] for b in tallies]))
    pairs = pairs[np.lexsort((-rows, pairs >> 32))]
    best = pairs[np.unique(pairs >> 32, return_index=True)[1]]
    by_item = ordered.take(arrays.to_arrow(best & 0xFFFFFFFF))
    return by_item.take(pc.index_in(items, tallied.dictionary))


def as_shown(codes: pa.Array, names: pa.Array) -> pa.Array:
    """The names, with the code added wherever two codes would otherwise be shown alike."""
    distinct = pc.unique(codes).drop_null()
    shown = pc.coalesce(names.take(pc.index_in(distinct, codes)), distinct)
    while len(tallies := pc.value_counts(shown)) < len(shown):
        shared = tallies.field("values").filter(cells.mask(_counts(tallies) > 1))
        opening, closing, nothing = arrays.texts([" (", ")", ""])
        longer = pc.binary_join_element_wise(shown, opening, distinct, closing, nothing)
        shown = pc.if_else(pc.is_in(shown, shared), longer, shown)
    return shown.take(pc.index_in(codes, distinct))


def _counts(tallies: pa.StructArray) -> Array:
    return arrays.to_numpy(tallies.field("counts"))


def _totals(pairs: Array, rows: Array) -> tuple[Array, Array]:
    distinct, places = np.unique(pairs, return_inverse=True)
    return distinct, np.bincount(places, rows, len(distinct)).astype(np.float64)
