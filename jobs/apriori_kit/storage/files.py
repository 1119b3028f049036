"""Paths and URIs: where they point, and how a file is replaced whole."""

import errno
import glob
import os
import posixpath
import secrets
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import pyarrow as pa
from pyarrow import fs

from apriori_kit.errors import InputError, RunError

Location = str | os.PathLike[str]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LONGEST_STEM = 40  # characters of a name that its draft repeats, so that the draft's fits too


def is_local(location: Location) -> bool:
    return "://" not in os.fspath(location)


def resolve(location: Location) -> tuple[fs.FileSystem, str]:
    text = os.fspath(location)
    if is_local(text):
        return fs.LocalFileSystem(), str(Path(text).expanduser().absolute())
    if text.startswith("hdfs://"):
        from apriori_kit.storage import hdfs

        return fs.PyFileSystem(fs.FSSpecHandler(hdfs.connect())), hdfs.path_of(text)
    try:
        filesystem, path = fs.FileSystem.from_uri(text)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot reach {text}: {error}") from error
    return filesystem, path


def create(location: Location) -> pa.NativeFile:
    filesystem, path = resolve(location)
    if is_local(location):  # HDFS and object stores make the folder themselves
        filesystem.create_dir(posixpath.dirname(path))
    return filesystem.open_output_stream(path, compression=None)


@contextmanager
def replacing(location: Location) -> Iterator[pa.NativeFile]:
    """A stream whose bytes appear at `location` only if the block ends without an error."""
    filesystem, path = resolve(location)
    path = os.path.realpath(path) if is_local(location) else path
    folder, name = posixpath.split(path)
    prefix = f".{name[:_LONGEST_STEM]}.{socket.gethostname()}."
    draft = posixpath.join(folder, f"{prefix}{os.getpid()}.{secrets.token_hex(4)}.partial")
    try:
        earlier = filesystem.get_file_info(path).type
        if earlier not in (fs.FileType.File, fs.FileType.NotFound):
            raise InputError(f"Cannot write {location}: it is not a plain file.")
        stream = filesystem.open_output_stream(draft, compression=None)
    except OSError as error:
        raise InputError(f"Cannot write {location}: {describe(error)}.") from error
    if is_local(location):
        with suppress(OSError):
            _remove_abandoned(Path(folder), prefix)
            shutil.copymode(path, draft)
    is_finished = False
    try:
        with stream:
            yield stream
            is_finished = True
        filesystem.move(draft, path)
    except BaseException as error:
        with suppress(OSError):
            filesystem.delete_file(draft)
        # The block also reads and prints, and those failures are not this file's.
        if isinstance(error, OSError) and (is_finished or error.errno in _NO_ROOM):
            raise RunError(f"Cannot write {location}: {describe(error)}.") from error
        raise


def _remove_abandoned(folder: Path, prefix: str) -> None:
    """The drafts that runs on this machine left when they were killed."""
    for draft in folder.glob(f"{glob.escape(prefix)}*.partial"):
        import psutil

        process = draft.name.removeprefix(prefix).partition(".")[0]
        if process.isdigit() and not psutil.pid_exists(int(process)):
            draft.unlink()


@contextmanager
def spilling() -> Iterator[None]:
    """Around writes to a temporary file, whose place the user may not think of."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise RunError(
            f"Cannot spill to {tempfile.gettempdir()}: {describe(error)}. "
            "Set TMPDIR to another disk."
        ) from error


def discard(temporary: IO[bytes]) -> None:
    """On a full disk, closing would fail again on the bytes that could not be written."""
    with suppress(OSError):
        temporary.close()


def describe(error: OSError) -> str:
    return os.strerror(error.errno).lower() if error.errno else str(error)
