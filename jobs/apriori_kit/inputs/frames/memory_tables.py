"""Reads the caller's Arrow, Polars and pandas tables and matrices, one wanted column at a time."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch, Engine
from apriori_kit.errors import InputError
from apriori_kit.inputs import cells
from apriori_kit.inputs.detect.sample import SAMPLE_ROWS
from apriori_kit.inputs.frames import matrices
from apriori_kit.inputs.table import (
    ROWS,
    BlockCount,
    Scan,
    SetCells,
    Table,
    read_given,
    rows_at_once,
)
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading

_MISSING = ("nan", "<NA>", "NaT")  # pandas' missing values print like this.
_BYTES_A_CELL = 16
_NUMBERS = "biuf"  # These are NumPy's kinds of booleans, integers and floats.


class _MemoryTable(Table):
    name = "The data"

    @abstractmethod
    def _column(self, at: int, rows: slice) -> pa.Array | pa.ChunkedArray: ...

    def head(self) -> list[pa.Array]:
        columns = (self._column(at, slice(SAMPLE_ROWS)) for at in range(len(self.labels)))
        return [c.combine_chunks() if isinstance(c, pa.ChunkedArray) else c for c in columns]

    def scan(self, columns: Sequence[int], engine: Engine[Any], block_count: BlockCount) -> Scan:
        table = pa.table({str(at): self._column(at, slice(None)) for at in columns})
        blocks = block_count(table.nbytes)
        step = max(-(-len(table) // blocks), 1)
        at_once = rows_at_once(table.schema.types, len(table), table.nbytes // _BYTES_A_CELL)
        parts = [
            [Batch(ROWS, rows) for rows in table.slice(start, step).to_batches(at_once)]
            for start in range(0, max(len(table), 1), step)
        ]
        return Scan(read_given, engine.put(parts), blocks)


class ArrowTable(_MemoryTable):
    def __init__(
        self, labels: Sequence[Any], columns: Sequence[pa.Array | pa.ChunkedArray]
    ) -> None:
        self.labels = labels
        self._columns = columns

    def _column(self, at: int, rows: slice) -> pa.Array | pa.ChunkedArray:
        return self._columns[at][rows]


class PolarsTable(_MemoryTable):
    name = "The DataFrame"

    def __init__(self, frame: Any) -> None:
        self._series = frame.get_columns()
        self.labels = frame.columns

    def _column(self, at: int, rows: slice) -> pa.Array:
        return self._series[at][rows].to_arrow()


class MatrixTable(_MemoryTable):
    """A NumPy matrix, or a SciPy sparse matrix."""

    name = "The matrix"

    def __init__(self, matrix: Any) -> None:
        if len(matrix.shape) != 2:
            raise InputError("A matrix of baskets has two dimensions: a row for each basket.")
        self.is_sparse = hasattr(matrix, "tocsr")
        self._matrix = matrix.tocsr() if self.is_sparse else np.asarray(matrix)
        self.labels = range(matrix.shape[1])

    def is_one_hot(self) -> bool:
        return self.is_sparse or _is_flags(self._matrix[:SAMPLE_ROWS])

    def set_cells(
        self, columns: Sequence[int], threads: int, *, takes_quantities: bool
    ) -> SetCells | None:
        matrix = self._matrix if len(columns) == len(self.labels) else self._matrix[:, columns]
        finder = matrices.Finder(self.name, columns, takes_quantities=takes_quantities)
        if self.is_sparse:
            return finder.in_sparse(matrix)
        return finder.in_dense(matrix, threads) if matrix.dtype.kind in _NUMBERS else None

    def _column(self, at: int, rows: slice) -> pa.Array:
        if self.is_sparse:
            raise InputError(
                f"A sparse matrix is read as one-hot. "
                f"Leave out {option('layout')}, {option('item')} and {option('where')}."
            )
        return from_python(self._matrix[rows, at])


class PandasTable(_MemoryTable):
    name = "The DataFrame"

    def __init__(self, frame: Any, reading: Reading) -> None:
        named = reading.columns
        levels = [n for n in frame.index.names if n is not None and n in named and n not in frame]
        self._frame = frame.reset_index(levels) if levels else frame
        self.labels = self._frame.columns.tolist()
        self._kinds = self._frame.dtypes.tolist()

    def is_one_hot(self) -> bool:
        kinds = {getattr(kind, "subtype", kind).kind for kind in set(self._kinds)}
        if kinds == {"b"} or not kinds <= set(_NUMBERS):
            return kinds == {"b"}
        return _is_flags(self._frame.iloc[:SAMPLE_ROWS].to_numpy(float, na_value=0))

    def set_cells(
        self, columns: Sequence[int], threads: int, *, takes_quantities: bool
    ) -> SetCells | None:
        frame, kinds = self._frame, [self._kinds[at] for at in columns]
        if not all(getattr(kind, "subtype", kind).kind in _NUMBERS for kind in kinds):
            return None
        finder = matrices.Finder(
            self.name, [self.labels[at] for at in columns], takes_quantities=takes_quantities
        )
        # `to_numpy` would copy the whole frame, unless pandas already holds it as one matrix.
        if (
            len(columns) == len(self.labels)
            and all(isinstance(kind, np.dtype) for kind in kinds)
            and np.may_share_memory(frame.iloc[:1].to_numpy(), frame.iloc[:, 0].to_numpy())
        ):
            return finder.in_dense(frame.to_numpy(), threads)
        every = [series.array for _, series in frame.items()]
        return finder.in_columns([every[at] for at in columns], len(frame))

    def _column(self, at: int, rows: slice) -> pa.Array | pa.ChunkedArray:
        series = self._frame.iloc[rows, at]
        return from_python(series.sparse.to_dense() if hasattr(series, "sparse") else series)


def _is_flags(matrix: Array) -> bool:
    return matrix.dtype.kind in _NUMBERS and bool(np.isin(np.nan_to_num(matrix), (0, 1)).all())


def from_python(column: Any) -> pa.Array | pa.ChunkedArray:
    """Converts a column to Arrow. A column that mixes numbers and text becomes text."""
    try:
        values = pa.array(column, from_pandas=True)
    except pa.ArrowException, OverflowError, TypeError:
        return _from_mixed(column)
    if values.null_count == len(values):
        return pa.nulls(len(values))
    # Arrow would keep only the numbers behind pandas' periods and intervals.
    if getattr(cells.value_type(values.type), "extension_name", "").startswith("pandas."):
        return pa.array(column.astype("string"))
    if pa.types.is_floating(values.type) and values.null_count:
        with suppress(pa.ArrowInvalid):
            return values.cast(pa.int64())  # pandas makes floats of integers if one is missing.
    return values


def _from_mixed(column: Any) -> pa.Array:
    def convert(cell: Any) -> Any:
        if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
            return list(cell)
        return None if cell is None or str(cell) in _MISSING else str(cell)

    try:
        return pa.array([cell if isinstance(cell, str) else convert(cell) for cell in column])
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(f"The items must be all text or all 64-bit numbers: {error}.") from error
