"""Reports a task's progress, which is also how a task is cancelled.

A kernel returns often, and its caller then calls `advance`. Whoever runs the task adds a listener,
which may move a progress bar, tell Hadoop that the task is alive, or raise to stop the task.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

type Listener = Callable[[float], None]

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


def advance(fraction: float = 0.0) -> None:
    """Calls the listeners. `fraction` is how much of the job has just been done, if known."""
    for listener in _listeners.get():
        listener(fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Calls `listener` at each `advance` inside the block, including those on our threads."""
    with _listeners.set((*_listeners.get(), listener)):
        yield
