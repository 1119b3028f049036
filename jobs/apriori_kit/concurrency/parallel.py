"""Runs generators on threads, and yields their values in a fixed order."""

import functools
import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextvars import copy_context
from queue import SimpleQueue

from apriori_kit.concurrency import progress

type _Inbox = SimpleQueue[tuple[Callable[[], None], threading.Event]]

_TASKS_AT_ONCE = 24  # `stream_batched` holds this many tasks for each thread.


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def stream[A, T](
    work: Callable[[A], Iterable[T]], tasks: Sequence[A], *, threads: int, ahead: int = 8
) -> Generator[T]:
    """Yields all that `work(task)` yields, in the tasks' order, whichever thread finishes first.

    Each thread may run about `ahead` values ahead of the consumer, which bounds the memory.
    """
    threads = min(threads, len(tasks))
    if threads <= 1:
        for task in tasks:
            yield from work(task)
        return
    pipeline = _Pipeline(work, tasks, room=ahead * threads)
    producers = []
    try:
        for _ in range(threads):
            producers.append(_pool(os.getpid()).start(pipeline.produce))
        yield from pipeline.consume()
    finally:
        pipeline.stop()
        for ended in producers:
            ended.wait()


def stream_batched[A, T](
    work: Callable[[A], Iterable[T]], tasks: Iterable[A], *, threads: int, ahead: int = 8
) -> Generator[T]:
    """Does what `stream` does, for tasks that are too many or too large to hold at once."""
    iterator = iter(tasks)
    while some := list(itertools.islice(iterator, _TASKS_AT_ONCE * threads)):
        yield from stream(work, some, threads=threads, ahead=ahead)


def each[A, T](work: Callable[[A], T], tasks: Sequence[A], *, threads: int) -> list[T]:
    """Returns `[work(task) for task in tasks]`, computed on threads."""
    return list(stream(lambda task: [work(task)], tasks, threads=threads, ahead=len(tasks)))


class _Pool:
    """Reuses threads, because a new thread's allocator starts with no memory.

    The pool has no size limit, since one stream may run inside another. The standard library's pool
    will not do, because it refuses work once the main thread has returned.
    """

    def __init__(self) -> None:
        self._idle: list[_Inbox] = []

    def start(self, work: Callable[[], None]) -> threading.Event:
        """Runs `work` on an idle or a new thread. The event is set when the work has ended."""
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = SimpleQueue()
            threading.Thread(target=self._serve, args=(inbox,), daemon=True).start()
        ended = threading.Event()
        inbox.put((functools.partial(copy_context().run, work), ended))
        return ended

    def _serve(self, inbox: _Inbox) -> None:
        while True:
            work, ended = inbox.get()
            work()
            del work  # An idle thread must not keep the work's arrays alive.
            self._idle.append(inbox)
            ended.set()


@functools.cache
def _pool(process: int) -> _Pool:
    """Returns the pool of a process. A forked child needs its own, since it has no threads."""
    return _Pool()


class _StoppedError(Exception):
    """Unwinds a thread whose results nobody waits for any more."""


class _Pipeline[A, T]:
    """Queues the values that several producer threads make, for one consumer to take in order."""

    def __init__(self, work: Callable[[A], Iterable[T]], tasks: Sequence[A], *, room: int) -> None:
        self._work = work
        self._unstarted = deque(enumerate(tasks))
        self._waiting: list[deque[T]] = [deque() for _ in tasks]
        self._finished = [False] * len(tasks)
        self._head = 0
        self._room = room
        self._stopped = False
        self._failure: BaseException | None = None
        self._changed = threading.Condition()

    def produce(self) -> None:
        try:
            with progress.listening(lambda _: self._raise_if_stopped()):
                while (next_task := self._take_task()) is not None:
                    number, task = next_task
                    for value in self._work(task):
                        self._put(number, value)
                    with self._changed:
                        self._finished[number] = True
                        self._changed.notify_all()
        except BaseException as failure:
            self.stop(failure)

    def consume(self) -> Iterator[T]:
        while self._head < len(self._waiting):
            waiting = self._waiting[self._head]
            with self._changed:
                while not (waiting or self._finished[self._head] or self._failure):
                    self._changed.wait()
                if self._failure:
                    raise self._failure
                self._changed.notify_all()
                if not waiting:
                    self._head += 1
                    continue
                self._room += 1
            yield waiting.popleft()

    def stop(self, failure: BaseException | None = None) -> None:
        with self._changed:
            if not self._stopped:
                self._stopped, self._failure = True, failure
            self._changed.notify_all()

    def _take_task(self) -> tuple[int, A] | None:
        with self._changed:
            return self._unstarted.popleft() if self._unstarted and not self._stopped else None

    def _put(self, number: int, value: T) -> None:
        with self._changed:
            # The task that the consumer waits for is never held up by those that run ahead of it.
            while self._room <= 0 and (number != self._head or self._waiting[number]):
                self._raise_if_stopped()
                self._changed.wait()
            self._raise_if_stopped()
            self._room -= 1
            self._waiting[number].append(value)
            self._changed.notify_all()

    def _raise_if_stopped(self) -> None:
        if self._stopped:
            raise _StoppedError
