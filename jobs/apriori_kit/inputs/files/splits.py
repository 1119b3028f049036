"""Finds an input's files, and cuts them into pieces for the tasks."""

import posixpath
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import fs

from apriori_kit.engines.contract import Engine
from apriori_kit.errors import InputError
from apriori_kit.options.naming import option
from apriori_kit.storage import failures, files

_COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_INFLATION = 6  # how much larger a compressed file is taken to be when it is read


@dataclass(frozen=True)
class TextFormat:
    separator: str | None = None  # None for any white space
    header_bytes: int = 0
    marks: tuple[str, ...] = ()  # tokens that are not items
    names: dict[str, str] = field(default_factory=dict)  # what the file calls its items
    columns: tuple[str, ...] = ()  # of a table
    has_header: bool = True


@dataclass(frozen=True)
class Split:
    """The lines, or the row groups, that start in a range of a file's bytes."""

    name: str  # as the user knows it
    location: str
    extension: str  # without that of its compression
    compression: str | None
    encoding: str
    start: int
    stop: int
    format: TextFormat = field(default_factory=TextFormat)
    partition: tuple[tuple[str, str], ...] = ()  # from the folders above it, such as `year=2024`
    copy: Copy | None = None  # where `location` is temporary

    @property
    def is_splittable(self) -> bool:
        return self.compression is None and self.encoding == "utf-8"

    @property
    def size(self) -> int:
        return self.stop - self.start

    def open(self, position: int = 0) -> pa.NativeFile:
        """Text comes as UTF-8."""
        filesystem, path = files.resolve(self.location)
        if self.is_splittable:
            stream = filesystem.open_input_file(path)
            stream.seek(position)
            return stream
        stream = filesystem.open_input_stream(path, compression=self.compression)
        stream = pa.transcoding_input_stream(stream, self.encoding, "utf-8")
        stream.read(position)
        return stream


def find_files(source: files.Location, encoding: str) -> list[Split]:
    """A split for each whole file: the source itself, or the parts in a folder."""
    if source == "-":
        raise InputError("Standard input cannot be cut into blocks. Save it, and give the file.")
    filesystem, path = files.resolve(source)
    with reading(str(source)):
        found = list(_walk(filesystem, filesystem.get_file_info(path), ()))
    pieces = []
    for entry, below in found:
        name = posixpath.join(str(source), *below)
        if entry.type == fs.FileType.NotFound:
            raise InputError(f"{name} does not exist.")
        if entry.type != fs.FileType.File:
            raise InputError(f"{name} is not a plain file. Give a file, or a folder of files.")
        stem, extension = posixpath.splitext(name.lower())
        compression = _COMPRESSIONS.get(extension)
        extension = posixpath.splitext(stem)[1] if compression else extension
        location = entry.path if files.is_local(source) else name
        partition = tuple(map(_column_and_value, below[:-1]))
        split = Split(name, location, extension, compression, encoding, 0, entry.size)
        pieces.append(replace(split, partition=partition))
    if not any(split.size for split in pieces):
        raise InputError(f"{source} is empty: it has no baskets.")
    return [split for split in pieces if split.size]


def _column_and_value(folder: str) -> tuple[str, str]:
    column, _, value = folder.partition("=")
    return unquote(column), "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)


def _walk(
    filesystem: fs.FileSystem, entry: fs.FileInfo, below: tuple[str, ...]
) -> Iterator[tuple[fs.FileInfo, tuple[str, ...]]]:
    """Enters only the folders of a partitioned table: any other may hold something else."""
    if entry.type != fs.FileType.Directory or (below and "=" not in below[-1]):
        yield entry, below
        return
    for inner in sorted(
        filesystem.get_file_info(fs.FileSelector(entry.path)), key=lambda f: f.path
    ):
        if not inner.base_name.startswith((".", "_", "~$")):
            yield from _walk(filesystem, inner, (*below, inner.base_name))


def bytes_to_read(pieces: Sequence[Split]) -> int:
    return sum(split.size * (_INFLATION if split.compression else 1) for split in pieces)


def partition(
    whole_files: Sequence[Split], blocks: int, engine: Engine[Any], *, cuts: bool = True
) -> list[list[Split]]:
    """Deals the bytes into at most so many blocks of about equal size, in their order."""
    total, done = sum(split.size for split in whole_files), 0
    partitioned: list[list[Split]] = [[] for _ in range(blocks)]
    for file in whole_files:
        light = replace(file.format, names={})  # only the driver needs these, and the copy
        split = replace(file, location=engine.share(file.location), format=light, copy=None)
        start = split.start
        while start < split.stop:
            block = done * blocks // total
            room = -(-(block + 1) * total // blocks) - done
            stop = min(start + room, split.stop) if cuts and split.is_splittable else split.stop
            partitioned[block].append(replace(split, start=start, stop=stop))
            done, start = done + stop - start, stop
    return [pieces for pieces in partitioned if pieces]


class Copy:
    """A file that tasks read in the place of one that they cannot. It lasts as long as this."""

    def __init__(self) -> None:
        self.file = tempfile.NamedTemporaryFile(prefix="apriori-kit-")  # noqa: SIM115
        weakref.finalize(self, failures.discard, self.file)

    def in_place_of(self, split: Split) -> Split:
        with failures.spilling():
            self.file.flush()
        plain = replace(split, compression=None, encoding="utf-8")
        return replace(plain, location=self.file.name, stop=self.file.tell(), copy=self)


def seekable(binary: Split) -> Split:
    split = replace(binary, encoding="utf-8")
    if not split.compression:
        return split
    copy = Copy()
    with reading(split.name), split.open() as stream, failures.spilling():
        shutil.copyfileobj(stream, copy.file)
    return copy.in_place_of(split)


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{name} is not in the given encoding: {error}.") from error
    except OSError as error:
        if type(error).__module__.startswith("requests"):
            raise  # HDFS may answer a retry
        raise InputError(f"Cannot read {name}: {_first_line(failures.describe(error))}.") from error
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
        raise InputError(f"Cannot read {name}: {_first_line(str(error))}.") from error


def not_utf8(name: str) -> InputError:
    return InputError(
        f"{name} is not UTF-8 text. Name its encoding, such as {option(encoding='cp1252')}."
    )


def _first_line(text: str) -> str:
    return text.partition("\n")[0][:200].rstrip(". ")
