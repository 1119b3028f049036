"""Merges the blocks' own dictionaries into one, in the driver."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.errors import InputError
from apriori_kit.inputs.cells import without
from apriori_kit.kernels.codes import NO_CODE


@dataclass(frozen=True)
class Dictionary:
    """Items are coded by rising count, then by value, so no code depends on the blocks."""

    values: pa.Array  # The items are sorted here.
    value_of: Array  # The item with a code is `values[value_of[code]]`.
    counts: Array  # That item is in `counts[code]` baskets.

    def __len__(self) -> int:
        return len(self.counts)

    def first_with(self, count: int) -> int:
        """The lowest code whose item has at least this count."""
        return int(np.searchsorted(self.counts, min(count, np.iinfo(np.int64).max)))

    def labels_from(self, first: int) -> tuple[pa.Array, Array]:
        """The sorted values of the codes from `first` on, and each such code's place in them."""
        places = np.sort(self.value_of[first:])
        labels = np.full(len(self), NO_CODE, np.uint32)
        labels[first:] = np.searchsorted(places, self.value_of[first:])
        return self.values.take(arrays.to_arrow(places)), labels


def merge(items: pa.Array, counts: Array) -> tuple[Dictionary, Array]:
    """The dictionary of `items`, which may repeat, and the code of each. A null gets NO_CODE."""
    encoded = pc.dictionary_encode(items, null_encoding="encode")
    distinct, indices = encoded.dictionary, arrays.to_numpy(encoded.indices)
    totals = np.bincount(indices, counts, len(distinct)).astype(np.int64)
    by_value = pc.array_sort_indices(distinct)[: len(distinct) - distinct.null_count]
    order = arrays.to_numpy(by_value).astype(np.int64)
    by_count = np.argsort(totals[order], kind="stable")
    codes = np.full(len(distinct), NO_CODE, np.uint32)
    codes[order[by_count]] = np.arange(len(order))
    return Dictionary(distinct.take(by_value), by_count, totals[order[by_count]]), codes[indices]


def interpret(tokens: pa.Array, marks: Sequence[str], names: Mapping[str, str]) -> pa.Array:
    """The items that a text file's tokens stand for.

    A token in `marks` becomes null, and one in `names` becomes its name. The items are integers
    if every token is the usual spelling of an integer.
    """
    if marks:
        tokens = without(tokens, pc.is_in(tokens, arrays.texts(marks)))
    if names:
        named = arrays.texts([*names.values()]).take(pc.index_in(tokens, arrays.texts([*names])))
        named = pc.coalesce(named, tokens)
        if len(pc.unique(named)) < len(pc.unique(tokens)):
            raise InputError("The file's @ITEM lines give two items the same name.")
        tokens = named
    # pandas writes a column of integers as `7.0` if any of its cells is missing.
    has_points = not pc.ends_with(tokens, ".0").false_count
    digits = pc.utf8_slice_codeunits(tokens, 0, -2) if has_points else tokens
    try:
        integers = digits.cast(pa.int64())
    except pa.ArrowInvalid:
        return tokens
    return integers if integers.cast(digits.type).equals(digits) else tokens
