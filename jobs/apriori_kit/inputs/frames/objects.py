"""Tells what kind of object holds the baskets, without importing the library that made it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from apriori_kit.engines.registry import is_spark_frame
from apriori_kit.errors import InputError
from apriori_kit.inputs import cells
from apriori_kit.inputs.frames.memory_tables import (
    ArrowTable,
    MatrixTable,
    PandasTable,
    PolarsTable,
    from_python,
)
from apriori_kit.inputs.frames.spark_table import SparkTable
from apriori_kit.inputs.table import Table
from apriori_kit.options.reading import Reading


def open_object(data: Any, reading: Reading) -> Table:
    if is_spark_frame(data):
        return SparkTable(data)
    libraries = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    if "pandas" in libraries and hasattr(data, "columns"):
        return PandasTable(data, reading)
    if hasattr(data, "tocsr") or (isinstance(data, np.ndarray) and data.ndim == 2):
        return MatrixTable(data)
    if "polars" in libraries:
        data = data.collect() if hasattr(data, "collect") else data
        if hasattr(data, "columns"):
            return PolarsTable(data)
        data = data.to_arrow()
    elif hasattr(data, "__arrow_c_stream__") and not libraries & {"pandas", "pyarrow"}:
        data = pa.chunked_array(data)
        data = pa.Table.from_struct_array(data) if pa.types.is_struct(data.type) else data
    if isinstance(data, pa.RecordBatchReader):
        data = data.read_all()
    if isinstance(data, pa.Table | pa.RecordBatch):
        return ArrowTable(data.schema.names, data.columns)
    if hasattr(data, "fetchall") and hasattr(data, "description"):
        return _from_cursor(data)
    if not isinstance(data, pa.Array | pa.ChunkedArray):
        return _from_iterable(data, reading)
    return _of_lists(data)


def _from_cursor(cursor: Any) -> Table:
    """Reads the rows of a database cursor, as Python's DB-API describes it."""
    if not cursor.description:
        raise InputError("The cursor has no rows. Execute a query on it first.")
    labels = [column[0] for column in cursor.description]
    rows = [[*row.values()] if isinstance(row, Mapping) else row for row in cursor.fetchall()]
    if not rows:
        raise InputError("The cursor has no rows left. Execute its query again.")
    table = ArrowTable(labels, [from_python(column) for column in zip(*rows, strict=True)])
    table.name, table.counts_from = "The cursor", 0
    return table


def _from_iterable(data: Any, reading: Reading) -> Table:
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise InputError(
            f"Baskets are a path, a table or lists of items, not {type(data).__name__}."
        )
    rows = list(data)
    if rows and all(isinstance(row, Mapping) for row in rows):
        labels = list(dict.fromkeys(label for row in rows for label in row))
        return ArrowTable(labels, [from_python([row.get(at) for row in rows]) for at in labels])
    if not {list, tuple}.issuperset(map(type, rows)):
        rows = [*map(_as_list, rows)]
    if reading.basket or reading.layout not in (None, "baskets"):
        if len({len(row or ()) for row in rows}) != 1:
            raise InputError("The rows of a table must all be of one length, and these are not.")
        columns = [from_python(column) for column in zip(*rows, strict=True)]
        return ArrowTable(range(len(columns)), columns)
    try:
        return _of_lists(pa.array(rows, from_pandas=True))
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(f"The items must be all text or all 64-bit numbers: {error}.") from error


def _as_list(basket: Any) -> list[Any] | None:
    if basket is None or (isinstance(basket, float) and np.isnan(basket)):
        return None
    if isinstance(basket, str | bytes | Mapping) or not isinstance(basket, Iterable):
        raise InputError(f"Each basket must be a list of items, and one is {basket!r:.60}.")
    return list(basket)


def _of_lists(baskets: pa.Array | pa.ChunkedArray) -> Table:
    if len(baskets) == baskets.null_count:
        raise InputError("There are no baskets in the data.")
    if not cells.is_list(baskets.type):
        raise InputError(f"Each basket must be a list of items, not a {baskets.type}.")
    return ArrowTable(["items"], [baskets])
