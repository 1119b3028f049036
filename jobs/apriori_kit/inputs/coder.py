"""Gives each distinct value a code, in the order of first appearance."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.inputs import cells
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.loading import dictionary


class Coder:
    """A dictionary that is kept from one batch to the next, which Arrow's own cannot be.

    White space around text is dropped. A null, a NaN and empty text get NO_CODE.
    """

    def __init__(self, *, slots_a_value: int = 4) -> None:
        """With four slots for each value, most slots stay empty and few probes collide."""
        self.state = np.zeros(4, np.int64)
        self._ends = np.zeros(4096, np.int64)
        self._table = np.zeros(len(self._ends) * 2 * slots_a_value, np.uint64)
        self._pool = np.zeros(1 << 16, np.uint8)
        self._type = pa.large_string()

    def __len__(self) -> int:
        return int(self.state[dictionary.ITEMS])

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array]:
        """The hash table's arrays, in the order in which the kernels take them."""
        return self.state, self._table, self._pool, self._ends

    def encode(self, values: pa.Array) -> Array:
        if pa.types.is_dictionary(values.type) and len(values.dictionary) <= len(values):
            indices = values.indices.drop_null().cast(pa.int64())
            codes = self.encode(values.dictionary).take(arrays.to_numpy(indices))
            return _with_gaps(codes, values.indices)
        values = cells.plain(values)
        if values.null_count == len(values):
            return np.full(len(values), NO_CODE, np.uint32)
        self._type = pa.large_string() if cells.is_text(values.type) else values.type
        data, bounds = cells.as_bytes(values.drop_null())
        codes, done, trims = arrays.empty(len(bounds) - 1, np.uint32), 0, cells.is_text(self._type)
        while True:
            done = dictionary.code_values(data, bounds, done, trims, *self.arrays, codes)
            if done == len(codes):
                return _with_gaps(codes, values)
            self.grow()

    def values(self) -> pa.Array:
        """The values in the order of their codes. Text has not been checked for UTF-8."""
        return cells.from_bytes(self._pool, self._ends[: len(self) + 1], self._type)

    def grow(self) -> None:
        if len(self) + 1 < len(self._ends):
            self._pool = np.pad(self._pool, (0, len(self._pool)))
            return
        self._ends = np.pad(self._ends, (0, len(self._ends)))
        old, self._table = self._table, np.zeros(2 * len(self._table), np.uint64)
        dictionary.rehash(old, self._table)


def _with_gaps(codes: Array, values: pa.Array) -> Array:
    """Spreads the codes of the values that are not null, and gives each null NO_CODE."""
    if not values.null_count:
        return codes
    spread = np.full(len(values), NO_CODE, np.uint32)
    spread[cells.flags(pc.is_valid(values))] = codes
    return spread
