"""Spares a reused Python worker the chores that take longer than a small task."""

import functools
import gc
import sys
import zipimport
from collections.abc import Callable, Iterable, Iterator
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def task[**P, T](function: Callable[P, Iterable[T]]) -> Callable[P, Iterator[T]]:
    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        yield from function(*args, **kwargs)
        _forget_zip_importers()
        _freeze_once_for(len(sys.modules))

    return run


def warm_up(_: object) -> None:
    import pandas  # noqa: F401  (which PySpark imports for Arrow)

    from apriori_kit.kernels.answers.families import measure

    measure.load()


def _forget_zip_importers() -> None:
    """Before each task, each of them would read its archive's index again. Imports remake them."""
    for path, importer in [*sys.path_importer_cache.items()]:
        if isinstance(importer, zipimport.zipimporter):
            del sys.path_importer_cache[path]


@functools.cache
def _freeze_once_for(modules: int) -> None:
    """After each task, Spark would search all that Numba and pandas have loaded for garbage."""
    gc.collect()
    gc.freeze()
