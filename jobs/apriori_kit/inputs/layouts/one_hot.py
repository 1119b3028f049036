"""The loading tasks for one-hot tables. They list the cells that are set, and no others."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array, Lists
from apriori_kit.engines.contract import Batch, Side
from apriori_kit.errors import InputError, QuantityError
from apriori_kit.inputs import cells
from apriori_kit.inputs.batches import BlockSummary
from apriori_kit.inputs.coder import Coder
from apriori_kit.inputs.detect.sample import TRUTHS, Sample, are_flags
from apriori_kit.inputs.layouts.segments import Segments, gather
from apriori_kit.inputs.table import ROWS, Reader, SetCells
from apriori_kit.options.naming import option

_WRONG = 2  # `truths_of` gives this for a cell that is neither false (0) nor true (1).


def as_items(name: str, labels: Sequence[Any]) -> pa.Array:
    """The columns' labels as items. They become text unless they share a type that Arrow has."""
    if all(isinstance(label, str) for label in labels):
        items = cells.as_text(arrays.texts(labels))
    else:
        try:
            items = cells.plain(pa.array(labels))
        except pa.ArrowException, OverflowError, InputError:
            items = arrays.texts([str(label) for label in labels])
    if len(pc.unique(items)) < len(items):
        tallies = pc.value_counts(items).to_pylist()
        twice = next(each["values"] for each in tallies if each["counts"] > 1)
        raise InputError(
            f"{name} has two columns called {twice!r}. Its first row must name each item once."
        )
    return items


def not_a_flag(name: str, column: Any, value: Any) -> InputError:
    is_quantity = re.fullmatch(r"\s*\d+([.,]\d+)?\s*", str(value))
    quantities = f" Quantities need {option(layout='one-hot')}, and must show in the first rows."
    return (QuantityError if is_quantity else InputError)(
        f"{name} has {value!r} in the column {column!r}, where a one-hot table has 0/1 or "
        f"true/false.\nName a column of keys with {option('basket')}, or remove a row of totals."
        + quantities
        * bool(is_quantity)
    )


def holds_quantities(sample: Sample, columns: Sequence[int]) -> bool:
    """Whether numbers above 1 in the first rows are quantities, and neither keys nor totals."""
    odd = [at for at in columns if not are_flags(sample.columns[at])]
    is_counter = (sample.is_key(at) and "0" not in sample.columns[at][1:] for at in odd)
    ends_in_totals = len(odd) > 1 and len(sample.rows) > 3
    ends_in_totals = ends_in_totals and all(are_flags(sample.columns[at][:-1]) for at in odd)
    return bool(odd) and not any(is_counter) and not ends_in_totals


def load_flags(
    read: Reader,
    name: str,
    items: pa.Array,
    takes_quantities: bool,
    part: int,
    batches: Iterator[Batch],
    side: Side,
) -> Iterator[Batch]:
    summary = BlockSummary(part)
    for rows in filter(len, read(part, batches)):
        held = []
        for positions, values in cells.joined_by_type(rows.columns):
            truths = truths_of(values)
            found = np.flatnonzero(truths != 0)
            wrong = found[truths[found] == _WRONG]
            if takes_quantities:
                amounts = _quantities(values.take(arrays.to_arrow(wrong)))
                found, wrong = np.setdiff1d(found, wrong[amounts == 0]), wrong[amounts < 0]
            if len(wrong):
                label = items[positions[wrong[0] // len(rows)]].as_py()
                raise not_a_flag(name, label, cells.shown(values[int(wrong[0])]))
            column, row = np.divmod(found, len(rows))
            held.append(Segments.of_one(row, np.array(positions)[column]))
        offsets, codes = gather(held, len(rows))
        yield from summary.add(Lists(offsets.astype(np.int32), codes), known_items=len(items))
    yield from summary.finish(items)


def partition(found: SetCells, blocks: int) -> list[list[Batch]]:
    rows = len(found.offsets) - 1
    cuts = sorted({rows * block // blocks for block in range(blocks + 1)})
    parts = []
    for first, last in itertools.pairwise(cuts):
        offsets = found.offsets[first : last + 1]
        codes = found.columns[offsets[0] : offsets[-1]]
        baskets = Lists((offsets - offsets[0]).astype(np.int32), codes)
        parts.append([Batch.of(ROWS, items=baskets)])
    return parts or [[]]


def load_set_cells(
    items: pa.Array, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[Batch]:
    summary = BlockSummary(part)
    for batch in batches:
        yield from summary.add(batch.lists("items"), known_items=len(items))
    yield from summary.finish(items)


def truths_of(values: pa.Array) -> Array:
    if values.type == pa.bool_():
        return cells.flags(values).view(np.uint8)
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        zero, one = arrays.to_arrow(np.arange(2)).cast(values.type)
        is_set = cells.flags(pc.not_equal(cells.plain(values), zero)).view(np.uint8)
        return is_set * _WRONG - cells.flags(pc.equal(values, one))
    distinct = Coder()
    codes = distinct.encode(values)
    spellings = cells.as_text(distinct.values()).view(pa.large_binary()).to_pylist()
    truths = [TRUTHS.get(word.decode(errors="replace").lower(), _WRONG) for word in spellings]
    return np.array([*truths, False], np.uint8).take(codes, mode="clip")


def _quantities(values: pa.Array) -> Array:
    """The values as numbers. Any other value becomes -1."""
    numbers = cells.as_numbers(cells.as_text(values), pa.float64())
    return np.where(cells.flags(pc.is_valid(numbers)), arrays.to_numpy(numbers), -1)
