"""Puts the failures of a file system into words."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from apriori_kit.errors import RunError


def describe(error: OSError) -> str:
    return os.strerror(error.errno).lower() if error.errno else str(error)


@contextmanager
def spilling() -> Iterator[None]:
    """Wraps writes to a temporary file, so that a failure tells the user where that file is."""
    try:
        yield
    except OSError as error:
        # `gettempdir` would fail again if no folder is usable. It leaves its choice in `tempdir`.
        folder = tempfile.tempdir or "a temporary folder"
        raise RunError(
            f"Cannot spill to {folder}: {describe(error)}. Set TMPDIR to another disk."
        ) from error


def discard(temporary: IO[bytes]) -> None:
    """Closes a temporary file. On a full disk, a plain `close` would repeat the failed write."""
    with suppress(OSError):
        temporary.close()
