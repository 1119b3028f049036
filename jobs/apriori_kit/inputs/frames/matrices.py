"""Finds the cells that are set in a one-hot matrix in memory, without copying it whole."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from apriori_kit.arrays import Array
from apriori_kit.concurrency import parallel
from apriori_kit.inputs.layouts.one_hot import not_a_flag
from apriori_kit.inputs.layouts.segments import Segments, gather
from apriori_kit.inputs.table import CELLS_AT_ONCE, SetCells

_UNSET = ("0", "0.0", "False", "nan", "<NA>")  # These fill values of a sparse column mean false.


class Finder:
    def __init__(self, name: str, labels: Sequence[Any], *, takes_quantities: bool) -> None:
        self._name, self._labels, self._takes_quantities = name, labels, takes_quantities

    def in_dense(self, matrix: Array, threads: int) -> SetCells:
        """Searches a NumPy matrix in the order of its memory, which is by rows or by columns."""
        by_column = abs(matrix.strides[0]) < abs(matrix.strides[1])
        lines = matrix.T if by_column else matrix
        step = max(CELLS_AT_ONCE // max(lines.shape[1], 1), 1)

        def search(first: int) -> Segments:
            slab = lines[first : first + step]
            found = np.flatnonzero(slab if slab.dtype == bool else slab != 0).astype(np.uint32)
            line = found // np.uint32(slab.shape[1])
            place = found - line * np.uint32(slab.shape[1])
            values = None if slab.dtype == bool else slab[line, place]
            line += np.uint32(first)
            rows, columns = (place, line) if by_column else (line, place)
            return self._checked(rows, columns, values)

        held = parallel.each(search, range(0, len(lines), step), threads=threads)
        return SetCells(*gather(held, len(matrix)))

    def in_columns(self, columns: Sequence[Any], rows: int) -> SetCells:
        """Searches a pandas array for each column. The arrays may be sparse."""
        found, values = zip(*map(_set_in, columns), strict=True)
        places = np.repeat(np.arange(len(found), dtype=np.uint32), [*map(len, found)])
        segments = self._checked(np.concatenate(found), places, np.concatenate(values))
        return SetCells(*gather([segments], rows))

    def in_sparse(self, matrix: Any) -> SetCells:
        """Searches SciPy's CSR matrix, which may list a cell twice, or list one that is zero."""
        if not matrix.has_canonical_format:
            matrix = matrix.copy()
            matrix.sum_duplicates()
        if (matrix.data == 1).all():
            return SetCells(matrix.indptr, matrix.indices.astype(np.uint32))
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        segments = self._checked(rows, matrix.indices, matrix.data)
        return SetCells(*gather([segments], matrix.shape[0]))

    def _checked(self, rows: Array, columns: Array, values: Array | None) -> Segments:
        if values is None or (is_set := values == 1).all():
            return Segments.of_one(rows, columns)
        is_set = values > 0 if self._takes_quantities else is_set
        for at in np.flatnonzero(~is_set & (values != 0) & ~np.isnan(values))[:1]:
            raise not_a_flag(self._name, self._labels[columns[at]], values[at].item())
        return Segments.of_one(rows[is_set], columns[is_set])


def _set_in(column: Any) -> tuple[Array, Array]:
    """The rows that may be set, and their values."""
    if hasattr(column, "sp_index") and str(column.fill_value) in _UNSET:
        return column.sp_index.to_int_index().indices, column.sp_values
    values = np.asarray(column)
    if values.dtype == object:  # A column that holds `pd.NA` converts to objects.
        values = column.to_numpy(float, na_value=0)
    rows = np.flatnonzero(values if values.dtype == bool else values != 0)
    return rows, values[rows]
