"""Tells whether a file has changed, from what its file system records and without reading it."""

import socket
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pyarrow import fs

_SECOND = 10**9
# A file's times advance in ticks: of the kernel's clock, or of up to 2 s on an old file system.
_FINE_TICK, _COARSE_TICK = 10**7, 2 * _SECOND


@dataclass(frozen=True)
class Version:
    """One state of a file. Any write to the file, or its replacement, gives another version."""

    size: int
    stamp: object  # The file's times, or an object store's ETag.
    # The other fields are set only for a file on a machine's own file system.
    changed_ns: int = 0
    modified_second: int = 0  # `scp -p` and `tar` keep no fraction of a second.
    host: str = ""
    seen_ns: int = field(default=0, compare=False)

    def is_current(self, filesystem: fs.FileSystem, path: str) -> bool:
        """Whether the file at `path` still has this version.

        Each of Spark's machines may hold its own copy of a file. Such a copy counts if it has the
        same size and time of modification, and has not changed since this version was seen.
        """
        now = version_of(filesystem, filesystem.get_file_info(path))
        if now is None or now.size != self.size:
            return False
        is_copy = now.host != self.host and now.modified_second == self.modified_second
        return now.stamp == self.stamp or (is_copy and now.changed_ns < self.seen_ns)


def version_of(filesystem: fs.FileSystem, entry: fs.FileInfo) -> Version | None:
    """The version of a plain file, or None if there is no such file."""
    if not entry.is_file:
        return None
    try:
        if isinstance(filesystem, fs.LocalFileSystem):
            # `cp -p` and `rsync -t` set a file's mtime back, but nothing can set its ctime.
            status = Path(entry.path).stat()
            times = (status.st_mtime_ns, status.st_ctime_ns)
            modified, host = status.st_mtime_ns // _SECOND, socket.gethostname()
            return Version(status.st_size, times, max(times), modified, host, time.time_ns())
        if filesystem.type_name == "s3":  # S3 keeps a time only to the second.
            with filesystem.open_input_file(entry.path) as stream:
                return Version(stream.size(), stream.metadata().get("ETag"))
    except FileNotFoundError:
        return None
    return Version(entry.size, entry.mtime_ns)


def wait_for_next_tick(versions: Iterable[Version]) -> None:
    """Waits if a file was written just now, until a further write would get a later time."""
    newest = max((version.changed_ns for version in versions), default=0)
    tick = _FINE_TICK if newest % _SECOND else _COARSE_TICK
    if 0 <= (age := time.time_ns() - newest) < tick:
        time.sleep((tick - age) / _SECOND)
