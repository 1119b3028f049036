"""Cuts the numeric columns of an `attributes` table into ranges of equal frequency.

The loading job has counted each value, so the ranges come from the dictionary with no further job.
The tasks of the next job put each value into its range when they recode their baskets.
"""

import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.inputs import cells


class NumericColumn(NamedTuple):
    name: str
    places: Array  # The column's items are at these places among all items.
    numbers: Array


def numeric_columns(items: pa.Array, names: Collection[str]) -> Iterator[NumericColumn]:
    """The columns whose items `column=value` all have a number, or a mark such as `?` or `NA`."""
    halves = pc.split_pattern(items, "=", max_splits=1, reverse=True).flatten()
    places = np.flatnonzero(cells.flags(pc.is_valid(items)))
    columns, values = (halves.take(arrays.to_arrow(np.arange(at, len(halves), 2))) for at in (0, 1))
    columns, numbers = pc.dictionary_encode(columns), cells.as_numbers(values, pa.float64())
    column, is_number = arrays.to_numpy(columns.indices), cells.flags(pc.is_valid(numbers))
    has_words = {*np.unique(column[~is_number & ~cells.flags(cells.is_missing(values))]).tolist()}
    order = np.flatnonzero(is_number)[np.argsort(column[is_number], kind="stable")]
    bounds = np.searchsorted(column[order], np.arange(len(columns.dictionary) + 1))
    for at, name in enumerate(columns.dictionary.to_pylist()):
        if name in names and at not in has_words:
            its = order[bounds[at] : bounds[at + 1]]
            yield NumericColumn(name, places[its], arrays.to_numpy(numbers)[its])


def cut(
    items: pa.Array, counts: Array, names: Collection[str], bins: int
) -> tuple[pa.Array, dict[str, list[float]]]:
    """Returns the items with each number replaced by its range, and each column's edges.

    A column with no more than `bins` values is left as it is.
    """
    picks, edges, ranges = np.arange(len(items)), {}, list[str]()
    for name, places, numbers in numeric_columns(items, names):
        values, which = np.unique(numbers, return_inverse=True)
        if len(values) > bins:
            edges[name] = _edges(values, np.bincount(which, counts[places]), bins)
            picks[places] = len(items) + len(ranges) + _range_of(numbers, edges[name])
            ranges += _ranges(name, edges[name])
    return pa.concat_arrays([items, arrays.texts(ranges)]).take(arrays.to_arrow(picks)), edges


def item_for(name: str, value: str, edges: Sequence[float]) -> str | None:
    """The item for a value in later data. A number beyond the edges is in the nearest range."""
    number = cells.as_numbers(arrays.texts([value]), pa.float64())
    if number.null_count:
        return None
    return _ranges(name, edges)[int(_range_of(arrays.to_numpy(number), edges)[0])]


def _edges(values: Array, counts: Array, bins: int) -> list[float]:
    """Each range gets an equal share of the baskets that the ranges below it have left."""
    below, starts = np.append(0, np.cumsum(counts)), [0]
    for left in range(bins, 1, -1):
        target = below[starts[-1]] + (below[-1] - below[starts[-1]]) / left
        after = int(np.searchsorted(below, target))
        nearest = after - (target - below[after - 1] < below[after] - target)
        starts.append(min(max(nearest, starts[-1] + 1), len(values) - left + 1))
    return [*values[starts].tolist(), values[-1].item()]


def _range_of(numbers: Array, edges: Sequence[float]) -> Array:
    return np.searchsorted(edges[1:-1], numbers, side="right")


def _ranges(name: str, edges: Sequence[float]) -> list[str]:
    spelled = [repr(edge).removesuffix(".0") for edge in edges]
    ranges = [f"{name}=[{low}, {high})" for low, high in itertools.pairwise(spelled)]
    return [*ranges[:-1], ranges[-1][:-1] + "]"]
