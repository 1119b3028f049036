"""Compiles annotated functions with Numba: one signature each, cached, without the GIL.

Kernels allocate nothing. Their callers own every array, so Numba's reference counts are off.
"""

import inspect
import threading
from collections.abc import Callable
from typing import Annotated, Any, TypeVar, cast, get_args

import numba
import numpy as np
from numpy.typing import NDArray

from apriori_kit.concurrency import progress
from apriori_kit.kernels.jit import cache
from apriori_kit.kernels.jit.numba_internals import (
    Pipeline,
    dump_compiled,
    load_compiled,
    target_of,
)

_Array = TypeVar("_Array")

# An array argument is contiguous, and read-only unless it is wrapped in Out[...].
Bytes = Annotated[NDArray[np.uint8], numba.uint8, 1]
Codes = Annotated[NDArray[np.uint32], numba.uint32, 1]
Rows = Annotated[NDArray[np.uint32], numba.uint32, 2]
Int32s = Annotated[NDArray[np.int32], numba.int32, 1]
Int64s = Annotated[NDArray[np.int64], numba.int64, 1]
Words = Annotated[NDArray[np.uint64], numba.uint64, 1]
Floats = Annotated[NDArray[np.float64], numba.float64, 1]
Out = Annotated[_Array, "writable"]

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": Pipeline,
}
_loading = threading.Lock()


class Kernel[**P, T]:
    """A compiled function that Python calls. It is loaded, or compiled, at its first call."""

    def __init__(self, function: Callable[P, T]) -> None:
        self._function = function
        self._compiled: Callable[P, T] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> T:
        return (self._compiled or self.load())(*args, **kwargs)

    def load(self, *, alone: bool = False) -> Callable[P, T]:
        """Loads the kernel. If the cache lacks it, all kernels are compiled, unless `alone`."""
        with progress.timed(progress.LOADING), _loading:
            if self._compiled is None:
                self._compiled = _compile(
                    self._function, alone=alone or bool(numba.config.BOUNDSCHECK)
                )
        return self._compiled


def kernel[**P, T](function: Callable[P, T]) -> Kernel[P, T]:
    return Kernel(function)


def helper[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """A compiled function that only kernels call."""
    return cast(Callable[P, T], numba.njit(function, no_cpython_wrapper=True, **_OPTIONS))


def inlined[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """A helper that is called so often that the call itself would show."""
    compiled = numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)
    return cast(Callable[P, T], compiled)


def _compile[**P, T](function: Callable[P, T], *, alone: bool) -> Callable[P, T]:
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS)
    file = cache.file_for(function, target_of(dispatcher))
    dumped = cache.read(file)
    if dumped is None and not alone:
        cache.compile_all()
        dumped = cache.read(file)
    if dumped is None:
        parameters = inspect.signature(function).parameters.values()
        dispatcher.compile(tuple(_numba_type(parameter.annotation) for parameter in parameters))
        cache.write(file, dump_compiled(dispatcher))
    else:
        load_compiled(dispatcher, dumped)
    dispatcher.disable_compile()
    return cast(Callable[P, T], dispatcher)


def _numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if hasattr(annotation, "_fields"):  # a NamedTuple of arrays
        fields = map(_numba_type, annotation.__annotations__.values())
        return numba.types.BaseTuple.from_types([*fields], annotation)
    _, dtype, dimensions, *writable = get_args(annotation)
    return numba.types.Array(dtype, dimensions, "C", readonly=not writable)
