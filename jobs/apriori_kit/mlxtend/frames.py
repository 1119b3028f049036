"""The checks and helpers that the drop-in's itemsets and rules share."""

import gc
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import numpy as np
import pandas as pd

from apriori_kit.answers.too_large import format_count
from apriori_kit.arrays import Array
from apriori_kit.errors import AnswerTooLargeError, ErrorKind, InputError
from apriori_kit.options.naming import as_drop_in
from apriori_kit.options.sizes import format_size, machine_memory

BASKETS = "apriori_kit.baskets"  # the key in a frame's `attrs` that turns supports into counts
_WAYS_OUT = "Raise min_support, or set max_len"


def in_mlxtends_words() -> AbstractContextManager[None]:
    """Inside it, errors name mlxtend's arguments in place of ours."""
    names = {"max_length": "max_len", "threads": "n_jobs", "max_results": "the limit"}
    return as_drop_in(names | {"memory": "the limit"}, _WAYS_OUT)


def check_room_for_sets(by_length: Array, noun: str, sets_each: int = 1) -> None:
    """Refuses an answer whose frozensets would not fit. Each is ten times the size of its row."""
    lengths = np.flatnonzero(by_length)
    sizes = np.array([sys.getsizeof(frozenset(range(length))) for length in lengths], float)
    needed, memory = sets_each * (by_length[lengths] @ sizes), machine_memory() / 2
    if needed > memory:
        raise AnswerTooLargeError(
            f"{format_count(by_length.sum())} {noun}, which take "
            f"{format_size(needed)} as frozensets: over half the memory",
            _WAYS_OUT,
            ErrorKind.OUT_OF_MEMORY,
        )


def refuse_other_cells(df: pd.DataFrame) -> None:
    for name, column in df.items():
        for cell in set(column.dropna()) - {0, 1}:
            raise InputError(f"A cell must be True, False, 1 or 0, and {name!r} has {cell!r}.")


def refuse_unknown_cells(df: pd.DataFrame | None, null_values: bool) -> None:
    if null_values and df is not None and df.isna().to_numpy().any():
        raise InputError(
            "null_values=True, which leaves baskets with unknown cells out of a support, is not "
            "offered. Without it, an unknown cell is an absent item."
        )


@contextmanager
def without_collecting() -> Iterator[None]:
    """Pauses the garbage collector, which would spend most of the time scanning the new sets."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
