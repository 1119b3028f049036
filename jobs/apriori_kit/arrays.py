"""NumPy views of Arrow arrays and back, without a copy.

Arrow's own conversions import pandas where it is installed, which takes longer than most runs.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

type Array = NDArray[Any]

_WORTH_GIVING_BACK = 64 << 20
_DTYPES = {
    pa.from_numpy_dtype(name): np.dtype(name)
    for name in ("uint8", "int32", "uint32", "int64", "uint64", "float64")
}


class Lists(NamedTuple):
    """List i is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: NDArray[np.int32]
    values: Array


def empty(length: int, dtype: DTypeLike) -> Array:
    """Like `np.empty`, but from Arrow's pool, which reuses pages where NumPy gets new ones."""
    return np.frombuffer(pa.allocate_buffer(length * np.dtype(dtype).itemsize), dtype)


def give_back(freed: int) -> None:
    """Returns the pool's unused memory to the system, if `freed` bytes make that worthwhile."""
    if freed > _WORTH_GIVING_BACK:
        pa.default_memory_pool().release_unused()


def copy(array: Array) -> Array:
    result = empty(array.size, array.dtype).reshape(array.shape)
    result[...] = array
    return result


def add(*addends: Array) -> Array:
    """The sum of arrays of different lengths, as floats."""
    total = np.zeros(max(map(len, addends), default=0))
    for each in addends:
        total[: len(each)] += each
    return total


def to_arrow(array: Array | Lists | pa.Array) -> pa.Array:
    """An Arrow view of the same memory. A matrix becomes lists of a fixed size."""
    if isinstance(array, Lists):
        values = to_arrow(array.values)
        buffers = [None, pa.py_buffer(array.offsets)]
        size = len(array.offsets) - 1
        return pa.Array.from_buffers(pa.list_(values.type), size, buffers, children=[values])
    if isinstance(array, pa.Array):
        return array
    if array.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(to_arrow(array.reshape(-1)), array.shape[1])
    buffers = [None, pa.py_buffer(np.ascontiguousarray(array))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), buffers)


def to_numpy(array: pa.Array) -> Array:
    """A NumPy view of the same memory. The value at the place of a null is arbitrary."""
    if pa.types.is_fixed_size_list(array.type):
        width = array.type.list_size
        values = array.values.slice(array.offset * width, len(array) * width)
        return to_numpy(values).reshape(len(array), width)
    dtype = _DTYPES[array.type]
    if len(array) == 0:
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def to_lists(array: pa.ListArray) -> Lists:
    return Lists(to_numpy(array.offsets), to_numpy(array.values))


def binaries(ends: NDArray[np.int64], pool: Array | bytes) -> pa.Array:
    """An Arrow array whose value i is `pool[ends[i]:ends[i + 1]]`."""
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(pool)]
    return pa.Array.from_buffers(pa.large_binary(), len(ends) - 1, buffers)


def as_pool(texts: pa.Array, *, slack: int) -> tuple[Array, Array]:
    """The reverse of `binaries`. The pool ends in `slack` more bytes, which a kernel may read."""
    buffers = pa.concat_arrays([texts, pa.repeat(text(" " * slack), 1)]).buffers()
    ends, pool = (memoryview(buffer).toreadonly() for buffer in buffers[1:])
    return np.frombuffer(pool, np.uint8), np.frombuffer(ends, np.int64, len(texts) + 1)


def texts(values: Sequence[str]) -> pa.Array:
    encoded = [value.encode() for value in values]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return binaries(ends, b"".join(encoded)).view(pa.large_string())


def text(value: str) -> pa.Scalar:
    return texts([value])[0]
