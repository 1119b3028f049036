"""Gives each distinct value a code, in the order in which they are met."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.inputs import cells
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.loading import dictionary


class Coder:
    """A dictionary that lasts from batch to batch, where Arrow's would be hashed anew for each.

    Text loses the white space around it. A null, a NaN and empty text get NO_CODE.
    """

    def __init__(self, *, slots_a_value: int = 4) -> None:
        """With four, most slots stay empty and few probes collide."""
        self.state = np.zeros(4, np.int64)
        self._ends = np.zeros(4096, np.int64)
        self._table = np.zeros(len(self._ends) * 2 * slots_a_value, np.uint64)
        self._pool = np.zeros(1 << 16, np.uint8)
        self._type = pa.large_string()

    def __len__(self) -> int:
        return int(self.state[dictionary.ITEMS])

    @property
    def arrays(self) -> tuple[Array, Array, Array, Array]:
        """As the kernels take them."""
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
        """By code. Text is not yet known to be UTF-8."""
        return cells.from_bytes(self._pool, self._ends[: len(self) + 1], self._type)

    def grow(self) -> None:
        if len(self) + 1 < len(self._ends):
            self._pool = np.pad(self._pool, (0, len(self._pool)))
            return
        self._ends = np.pad(self._ends, (0, len(self._ends)))
        old, self._table = self._table, np.zeros(2 * len(self._table), np.uint64)
        dictionary.rehash(old, self._table)


def _with_gaps(codes: Array, values: pa.Array) -> Array:
    """`codes` are those of the values that are not null."""
    if not values.null_count:
        return codes
    spread = np.full(len(values), NO_CODE, np.uint32)
    spread[cells.flags(pc.is_valid(values))] = codes
    return spread
