"""Loads a user's algorithm from `file.py:function`, and checks the levels that it yields."""

import importlib.util
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from apriori_kit.algorithms.level_wise.level import Level
from apriori_kit.algorithms.level_wise.selection import Driver
from apriori_kit.algorithms.own import checks
from apriori_kit.algorithms.own.level import checked_level
from apriori_kit.algorithms.own.run import Run as UsersRun
from apriori_kit.algorithms.run import Run
from apriori_kit.errors import InputError

_MODULE = "apriori_kit_own_algorithm"


def load_driver(name: str) -> Driver:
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
    return partial(_checked_levels, name, getattr(module, function))


def _checked_levels(name: str, driver: Callable[[UsersRun], object], run: Run) -> Iterator[Level]:
    levels = checks.iterator(name, driver(UsersRun(run)), "a Level for each length")
    previous = None
    for length, value in enumerate(levels, 1):
        what = f"level {length} of {name}"
        checked = checked_level(what, value, codes=len(run.blocks.dictionary), length=length)
        # The answer keeps these arrays, and the driver may go on to reuse its own.
        level = Level(checked.items.copy(), checked.counts.copy())
        _check_counts(what, level, previous, run)
        yield level
        previous = level


def _check_counts(what: str, level: Level, previous: Level | None, run: Run) -> None:
    """Checks what holds for any frequent itemsets, and what the rest of the run relies on."""

    def refuse_any(is_wrong: np.ndarray, fault: str) -> None:
        if is_wrong.any():
            row = is_wrong.argmax()
            raise InputError(
                f"In {what}, the itemset {level.items[row].tolist()} has count "
                f"{level.counts[row]:,}, {fault}"
            )

    refuse_any(
        level.counts < run.min_count,
        f"so it is infrequent. Yield level.at_least(run.min_count), which is {run.min_count:,}.",
    )
    too_high = "Check that no basket is counted twice."
    if previous is None:
        is_over = level.counts > run.blocks.dictionary.counts[level.items[:, 0]]
        refuse_any(is_over, f"and fewer baskets than that contain it. {too_high}")
        return
    for left_out in range(level.length):
        subsets = previous.find(np.ascontiguousarray(np.delete(level.items, left_out, axis=1)))
        refuse_any(
            subsets < 0,
            f"and one of its subsets is missing from level {previous.length}. "
            "Every subset of a frequent itemset is frequent, and must be yielded too.",
        )
        is_over = level.counts > previous.counts[subsets]
        refuse_any(is_over, f"which is more than one of its subsets has. {too_high}")
