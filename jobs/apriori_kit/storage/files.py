"""Opens a file by its path or URI, to read it, to create it or to replace it whole."""

import errno
import glob
import os
import posixpath
import re
import secrets
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
from pyarrow import fs
lazy import psutil

from apriori_kit.errors import InputError, RunError
from apriori_kit.storage.failures import describe
from apriori_kit.storage.versions import version_of
lazy from apriori_kit.storage import hdfs

Location = str | os.PathLike[str]

# A scheme has at least two letters, because one letter is a Windows drive. Hadoop prints `hdfs:`
# and `file:` with a single slash.
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+(?=://)|(?:hdfs|file)(?=:/)", re.IGNORECASE)
_ARROW_SCHEMES = {"s3a": "s3", "s3n": "s3"}
_URI_SYNTAX = "%/:?#[]@!$&'()*+,;="
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LONGEST_STEM = 40  # A draft repeats only this much of a file's name, so that its own name fits.


def is_local(location: Location) -> bool:
    """Whether the location is a path on this machine, and not a URI."""
    return not _SCHEME.match(os.fspath(location))


def resolve(location: Location) -> tuple[fs.FileSystem, str]:
    """The location's file system, and its path there. The path has forward slashes everywhere."""
    text = os.fspath(location)
    if not (found := _SCHEME.match(text)):
        return fs.LocalFileSystem(), Path(text).expanduser().absolute().as_posix()
    scheme, rest = found[0].lower(), text[found.end() :]
    if scheme == "hdfs":
        return fs.PyFileSystem(fs.FSSpecHandler(hdfs.connect())), hdfs.path_of(scheme + rest)
    try:
        uri = _ARROW_SCHEMES.get(scheme, scheme) + quote(rest, safe=_URI_SYNTAX)
        filesystem, path = fs.FileSystem.from_uri(uri)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot reach {text}: {error}") from error
    return filesystem, path


def locate(path: str, *, beside: Location) -> str:
    """The location of `path`, which is on the same file system as the location `beside`."""
    text = os.fspath(beside)
    found = _SCHEME.match(text)
    scheme = found[0].lower() if found else "file"
    if scheme == "file":
        return path
    if scheme == "hdfs":
        return f"hdfs://{path}"
    # The URI's authority and query may hold credentials and an endpoint, so both are kept.
    address, mark, query = text.partition("?")
    authority, bucket_path = address.split("/")[2], path.partition("/")[2]
    return f"{scheme}://{authority}/{quote(bucket_path)}{mark}{query}"


def follow_links(filesystem: fs.FileSystem, path: str) -> str:
    is_on_disk = isinstance(filesystem, fs.LocalFileSystem)
    return Path(path).resolve().as_posix() if is_on_disk else path


@contextmanager
def open_plain(location: Location) -> Iterator[pa.NativeFile]:
    """Opens a plain file for reading, and refuses it afterwards if it changed meanwhile.

    Anything else is refused unopened, because opening a named pipe would wait for a writer.
    """
    filesystem, path = resolve(location)
    entry = filesystem.get_file_info(path)
    if entry.type not in (fs.FileType.File, fs.FileType.NotFound):
        raise InputError(f"{location} is not a plain file. Give a file, not a pipe or a folder.")
    before = version_of(filesystem, entry)
    with filesystem.open_input_file(path) as stream:
        yield stream
    if not (before and before.is_current(filesystem, path)):
        raise InputError(f"{location} changed while it was read. Try again when it is complete.")


def create(location: Location) -> pa.NativeFile:
    filesystem, path = resolve(location)
    # HDFS and object stores make the folder themselves.
    if isinstance(filesystem, fs.LocalFileSystem):
        filesystem.create_dir(posixpath.dirname(path))
    return filesystem.open_output_stream(path, compression=None)


@contextmanager
def replacing(location: Location) -> Iterator[pa.NativeFile]:
    """A stream whose bytes appear at `location` only if the block ends without an error."""
    filesystem, path = resolve(location)
    path = follow_links(filesystem, path)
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
    if isinstance(filesystem, fs.LocalFileSystem):
        with suppress(OSError):
            _remove_abandoned_drafts(folder, prefix)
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
        # The caller's block also reads and prints, and such a failure is not about this file.
        if isinstance(error, OSError) and (is_finished or error.errno in _NO_ROOM):
            raise RunError(f"Cannot write {location}: {describe(error)}.") from error
        raise


def _remove_abandoned_drafts(folder: str, prefix: str) -> None:
    """Removes the drafts that killed processes of this machine left behind."""
    for draft in Path(folder).glob(f"{glob.escape(prefix)}*.partial"):
        process = draft.name.removeprefix(prefix).partition(".")[0]
        if process.isdigit() and not psutil.pid_exists(int(process)):
            draft.unlink()
