"""Compiles annotated functions with Numba. A kernel has one signature, and releases the GIL.

A kernel allocates nothing and checks nothing: its caller owns every array, and must give it the
shape that the kernel's docstring states.
"""

import inspect
import threading
from collections.abc import Callable
from typing import Annotated, Any, cast, get_args, get_origin

import numba
import numpy as np
from numpy.typing import NDArray

from apriori_kit.concurrency import metrics
from apriori_kit.kernels.jit import cache
from apriori_kit.kernels.jit.numba_internals import (
    checks_bounds,
    compile_signature,
    dump_compiled,
    helper_dispatcher,
    kernel_dispatcher,
    load_compiled,
    named_tuple_type,
    target_of,
)

# These are the types of array arguments. Each is contiguous, and only `Rows` has two dimensions.
# An array is read-only unless its type is wrapped in Out[...].
Bytes = Annotated[NDArray[np.uint8], numba.uint8, 1]
Codes = Annotated[NDArray[np.uint32], numba.uint32, 1]
Rows = Annotated[NDArray[np.uint32], numba.uint32, 2]
Int32s = Annotated[NDArray[np.int32], numba.int32, 1]
Int64s = Annotated[NDArray[np.int64], numba.int64, 1]
Words = Annotated[NDArray[np.uint64], numba.uint64, 1]
Floats = Annotated[NDArray[np.float64], numba.float64, 1]
type Out[T] = T

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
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
        with metrics.timed(metrics.LOADING_KERNELS), _loading:
            if self._compiled is None:
                self._compiled = _load_or_compile(self._function, alone=alone or checks_bounds())
        return self._compiled


def kernel[**P, T](function: Callable[P, T]) -> Kernel[P, T]:
    """Marks a function that Python calls. Its annotations give its one signature."""
    return Kernel(function)


def helper[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Marks a function that only compiled code calls."""
    return cast(Callable[P, T], helper_dispatcher(function, inline=False))


def inlined[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Marks a helper that is copied into its callers, because the calls would cost too much."""
    return cast(Callable[P, T], helper_dispatcher(function, inline=True))


def _load_or_compile[**P, T](function: Callable[P, T], *, alone: bool) -> Callable[P, T]:
    dispatcher = kernel_dispatcher(function)
    file = cache.file_for(function, target_of(dispatcher))
    dumped = cache.read(file)
    if dumped is None and not alone:
        cache.compile_all()
        dumped = cache.read(file)
    if dumped is None:
        parameters = inspect.signature(function).parameters.values()
        compile_signature(dispatcher, tuple(_numba_type(each.annotation) for each in parameters))
        cache.write(file, dump_compiled(dispatcher))
    else:
        load_compiled(dispatcher, dumped)
    return cast(Callable[P, T], dispatcher)


def _numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if hasattr(annotation, "_fields"):
        fields = map(_numba_type, annotation.__annotations__.values())
        return named_tuple_type(annotation, [*fields])
    is_written = get_origin(annotation) is Out
    _, dtype, dimensions = get_args(get_args(annotation)[0] if is_written else annotation)
    return numba.types.Array(dtype, dimensions, "C", readonly=not is_written)
