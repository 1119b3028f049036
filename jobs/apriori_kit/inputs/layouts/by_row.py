"""The loading tasks for tables with a basket a row: as a list, as cells, or as attributes."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch, Side
from apriori_kit.inputs import cells
from apriori_kit.inputs.batches import BlockSummary
from apriori_kit.inputs.blocks import apply
from apriori_kit.inputs.coder import Coder
from apriori_kit.inputs.layouts.segments import Segments, gather
from apriori_kit.inputs.table import Reader, as_rows
lazy from apriori_kit.inputs.written import Notation

# A Coding turns rows into baskets, which it gives as offsets and codes.
Coding = Callable[[pa.RecordBatch, Coder], tuple[Array, Array]]


def load_rows(
    read: Reader, coding: Coding, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[Batch]:
    summary, coder = BlockSummary(part), Coder()
    for rows in filter(len, read(part, batches)):
        offsets, codes = coding(rows, coder)
        yield from summary.add_with_repeats(offsets, codes, known_items=len(coder))
    yield from summary.finish(coder.values())


def code_lists(rows: pa.RecordBatch, coder: Coder) -> tuple[Array, Array]:
    """Codes a column of lists. An empty list is a basket, and a null is not."""
    lists = rows.column(0)
    lengths = arrays.to_numpy(pc.list_value_length(lists).drop_null().cast(pa.int64()))
    return np.append(0, np.cumsum(lengths)), coder.encode(lists.flatten())


def code_written_lists(
    name: str, notation: Notation, rows: pa.RecordBatch, coder: Coder
) -> tuple[Array, Array]:
    """Codes cells such as `tea, milk`. An empty cell is not a basket, just like a blank line."""
    return code_lists(as_rows([notation.split(name, cells.as_text(rows.column(0)))]), coder)


def code_cells(rows: pa.RecordBatch, coder: Coder) -> tuple[Array, Array]:
    if any(map(cells.is_list, rows.schema.types)):
        return _code_cells_and_lists(rows, coder)
    kind = _common_type(rows.schema.types)
    items = pa.concat_arrays([cells.plain(column).cast(kind) for column in rows.columns])
    return _by_row(coder.encode(items).reshape(rows.num_columns, -1))


def code_attributes(
    names: Sequence[str], rows: pa.RecordBatch, coder: Coder
) -> tuple[Array, Array]:
    def code(name: str, column: pa.Array) -> Array:
        """Builds the text `name=value` only once for each distinct value."""
        distinct = Coder()
        places = distinct.encode(column)
        return apply(coder.encode(cells.as_attributes(name, distinct.values())), places)

    return _by_row(np.array([*map(code, names, rows.columns, strict=True)]))


def _code_cells_and_lists(rows: pa.RecordBatch, coder: Coder) -> tuple[Array, Array]:
    items = [column.flatten() if cells.is_list(column.type) else column for column in rows.columns]
    kind, held = _common_type([each.type for each in items]), []
    for column, values in zip(rows.columns, items, strict=True):
        lengths = cells.list_lengths(column) if cells.is_list(column.type) else np.ones(len(rows))
        codes = coder.encode(cells.plain(values).cast(kind))
        held.append(
            Segments(np.arange(len(rows), dtype=np.uint32), lengths.astype(np.uint32), codes)
        )
    return gather(held, len(rows))


def _common_type(columns: Sequence[pa.DataType]) -> pa.DataType:
    """The type that can hold the items of all the columns."""
    kinds = set(map(cells.value_type, columns)) - {pa.null()}
    if len(kinds) == 1 and not any(map(cells.is_text, kinds)):
        return kinds.pop()
    if all(map(pa.types.is_integer, kinds)):
        return pa.int64()
    is_numbers = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds)
    return pa.float64() if is_numbers else pa.large_string()


def _by_row(by_column: Array) -> tuple[Array, Array]:
    width, rows = by_column.shape
    return np.arange(rows + 1) * width, by_column.T.ravel()
