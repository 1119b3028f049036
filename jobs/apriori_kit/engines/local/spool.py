"""Holds batches in memory up to a limit, and on disk beyond it."""

import tempfile
import threading
from collections.abc import Callable
from functools import cached_property, partial
from typing import IO, NamedTuple

from apriori_kit.engines import wire
from apriori_kit.engines.contract import Batch
from apriori_kit.storage.failures import discard, spilling

_ALWAYS_KEPT = 4096  # A batch of at most this many bytes never goes to disk.


class StoredBatch(NamedTuple):
    """A batch that is in memory or on disk. `load` returns it in either case."""

    name: str
    load: Callable[[], Batch]

    @classmethod
    def in_memory(cls, batch: Batch) -> StoredBatch:
        return cls(batch.name, lambda: batch)


class Spool:
    """Stores batches. Its file has no name, so nothing is left however the process ends."""

    def __init__(self, limit: int) -> None:
        self._room = limit
        self._lock = threading.Lock()

    def store(self, batch: Batch) -> StoredBatch:
        size = batch.rows.nbytes
        with self._lock:
            if size <= max(self._room, _ALWAYS_KEPT):
                self._room -= size
                return StoredBatch.in_memory(batch)
            with spilling():
                start = self._file.seek(0, 2)
                wire.write(self._file, [batch])
                self._file.flush()
        return StoredBatch(batch.name, partial(self._load, start))

    def _load(self, start: int) -> Batch:
        with self._lock:
            self._file.seek(start)
            return next(wire.read(self._file))

    @cached_property
    def _file(self) -> IO[bytes]:
        return tempfile.TemporaryFile(prefix="apriori-kit-")

    def __del__(self) -> None:
        if "_file" in vars(self):
            discard(self._file)
