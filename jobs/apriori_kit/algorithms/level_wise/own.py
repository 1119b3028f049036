"""A researcher's own algorithm, named as `file.py:function`."""

import importlib.util
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from apriori_kit.algorithms.level_wise.level import Level, tallied
from apriori_kit.algorithms.level_wise.selection import Driver
from apriori_kit.algorithms.run import Run
from apriori_kit.errors import InputError

_MODULE = "apriori_kit_own_algorithm"


def load(name: str) -> Driver:
    file, _, function = name.rpartition(":")
    path = Path(file).expanduser()
    spec = importlib.util.spec_from_file_location(_MODULE, path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"The algorithm's file, {file}, does not exist.")
    module = sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    finally:
        # The functions of a module that cannot be imported are pickled whole, so they reach tasks.
        del sys.modules[_MODULE]
    if not callable(getattr(module, function, None)):
        raise InputError(f"{file} has no function {function!r}.")
    return partial(_checked, name, getattr(module, function))


def _checked(name: str, driver: Driver, run: Run) -> Iterator[Level]:
    levels = driver(run)
    if not isinstance(levels, Iterable):
        raise InputError(f"{name} must yield a Level for each length, and gave {levels!r:.60}.")
    for length, level in enumerate(levels, 1):
        if not (isinstance(level, Level) and level.length == length):
            raise InputError(
                f"{name} must yield a Level for each length, and next that of {length}."
            )
        if level and not (level.counts.min() >= run.min_count and _is_in_order(level)):
            raise InputError(
                f"{name} gave infrequent, repeated or unsorted itemsets of length {length}."
            )
        yield Level(*(np.ascontiguousarray(a, np.uint32) for a in (level.items, level.counts)))


def _is_in_order(level: Level) -> bool:
    rise = (level.items[:, 1:] > level.items[:, :-1]).all()
    return bool(rise and np.array_equal(tallied(level.items).items, level.items))
