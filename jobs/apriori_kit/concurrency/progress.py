"""What a running task tells the world: that it is alive, and where its time goes.

Kernels return often, and their callers `pulse`. Whoever runs the task listens, and may move a
progress bar, report to Hadoop, or raise to stop the task.
"""

import itertools
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[float], None]

LOADING = "loading kernels"

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())
_tally: ContextVar[Counter[str] | None] = ContextVar("tally", default=None)


def advance(share: float = 0.0) -> None:
    """`share` is how much of the whole job has just been finished, where that is known."""
    for listener in _listeners.get():
        listener(share)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


def tallied[T](values: Iterable[T], tally: Counter[str]) -> Iterator[T]:
    """Passes a generator's values on, and collects what it gives to `add` and `timed`."""
    context = copy_context()
    context.run(_tally.set, tally)
    iterator = iter(values)
    while True:
        try:
            value = context.run(next, iterator)
        except StopIteration:
            return
        yield value


def add(name: str, amount: int) -> None:
    if (tally := _tally.get()) is not None:
        tally[name] += amount


@contextmanager
def timed(name: str) -> Iterator[None]:
    """Adds the nanoseconds spent inside to the tally, without those spent loading kernels."""
    tally = _tally.get()
    if tally is None:
        yield
        return
    start = time.perf_counter_ns() - tally[LOADING]
    try:
        yield
    finally:
        tally[name] += max(0, time.perf_counter_ns() - tally[LOADING] - start)


def timed_each[T](name: str, values: Iterator[T]) -> Iterator[T]:
    """Passes values on, and adds the time spent waiting for them."""
    while True:
        with timed(name):
            taken = list(itertools.islice(values, 1))
        if not taken:
            return
        yield taken[0]
