"""Collects a task's metrics for the run record, such as its candidates and its time counting."""

import itertools
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context

LOADING_KERNELS = "loading kernels"

_metrics: ContextVar[Counter[str] | None] = ContextVar("metrics", default=None)


def collecting[T](values: Iterable[T], metrics: Counter[str]) -> Iterator[T]:
    """Yields a task's values, and adds to `metrics` what the task gives to `add` and `timed`."""
    context = copy_context()
    context.run(_metrics.set, metrics)
    iterator = iter(values)
    while True:
        try:
            value = context.run(next, iterator)
        except StopIteration:
            return
        yield value


def add(name: str, amount: int) -> None:
    """Adds to a metric of the current task. Outside a task it does nothing."""
    if (metrics := _metrics.get()) is not None:
        metrics[name] += amount


@contextmanager
def timed(name: str) -> Iterator[None]:
    """Adds the nanoseconds spent in the block to a metric, less those spent loading kernels."""
    metrics = _metrics.get()
    if metrics is None:
        yield
        return
    start = time.perf_counter_ns() - metrics[LOADING_KERNELS]
    try:
        yield
    finally:
        metrics[name] += max(0, time.perf_counter_ns() - metrics[LOADING_KERNELS] - start)


def timed_each[T](name: str, values: Iterator[T]) -> Iterator[T]:
    """Yields the values, and adds the time spent waiting for them to a metric."""
    while True:
        with timed(name):
            taken = list(itertools.islice(values, 1))
        if not taken:
            return
        yield taken[0]
