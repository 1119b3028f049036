"""Rows in Arrow's form whose items are still labels, so that they are cheap to hold and reorder."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.answers.decoder import Columns
from apriori_kit.arrays import Array, Lists


def as_batch(columns: Columns, names: Iterable[str]) -> pa.RecordBatch:
    return pa.RecordBatch.from_pydict({name: arrays.to_arrow(columns[name]) for name in names})


def labels_of(column: pa.ListArray) -> Lists:
    """A column's lists of labels, with offsets that start at 0."""
    offsets = arrays.to_numpy(column.offsets)
    return Lists(offsets - offsets[0], arrays.to_numpy(column.flatten()))


def sum_by_row(lists: Lists, amounts: Array) -> Array:
    """Adds up `amounts`, which has a number for each label in the lists, within each list."""
    return np.diff(np.cumulative_sum(amounts, dtype=np.int64, include_initial=True)[lists.offsets])
