"""Cuts an input's files into splits, and assigns the splits to blocks."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
lazy import lzma

import pyarrow as pa

from apriori_kit.engines.contract import Engine
from apriori_kit.errors import InputError
from apriori_kit.inputs.detect.text_format import TextFormat
from apriori_kit.storage import files
from apriori_kit.storage.failures import describe
from apriori_kit.storage.versions import Version

_INFLATION = 6  # A compressed file is assumed to grow this many times when it is read.


class BadCell(NamedTuple):
    """A cell of a converted workbook that has no usable value."""

    column: int
    row_end: int  # The cell's row ends at this byte of the converted file.
    content: str  # A message says that the workbook "has" this.
    address: str


@dataclass(frozen=True)
class Split:
    """The lines, or the row groups, that start in a range of a file's bytes."""

    name: str  # Messages call the file by this name.
    location: str
    version: Version | None  # A run's private copy of a file has no version, as it cannot change.
    extension: str  # This is `.csv` for `orders.csv.gz`.
    compression: str | None
    encoding: str
    start: int
    stop: int
    format: TextFormat = field(default_factory=TextFormat)
    # A folder such as `year=2024` gives a column. Each array holds that column's one value.
    partition: tuple[tuple[str, pa.Array], ...] = ()
    copy: object = None  # A temporary copy at `location` exists as long as this is referenced.
    bad_cells: tuple[BadCell, ...] = ()

    @property
    def is_splittable(self) -> bool:
        return self.compression is None and self.encoding == "utf-8"

    @property
    def size(self) -> int:
        return self.stop - self.start

    def refuse_bad_cells(self, unread_columns: Container[int] = ()) -> None:
        """A bad cell does no harm in a column that is not read, or in a title above the header."""
        for column, row_end, content, address in self.bad_cells:
            if column not in unread_columns and row_end >= self.format.header_bytes:
                raise InputError(
                    f"{self.name} has {content} in the cell {address}. "
                    "Correct or clear such cells in a spreadsheet program, and save the workbook."
                )

    def open(self, position: int = 0) -> pa.NativeFile:
        """Opens the file at a position. The stream is decompressed, and text comes as UTF-8."""
        filesystem, path = files.resolve(self.location)
        if self.is_splittable:
            stream = filesystem.open_input_file(path)
            stream.seek(position)
            return stream
        if self.compression == "xz":  # Arrow has no codec for this one.
            packed = filesystem.open_input_stream(path, compression=None)
            stream = pa.PythonFile(lzma.LZMAFile(packed), "r")  # noqa: SIM115
        else:
            stream = filesystem.open_input_stream(path, compression=self.compression)
        stream = pa.transcoding_input_stream(stream, self.encoding, "utf-8")
        stream.read(position)
        return stream


@dataclass(frozen=True)
class InputFiles:
    """The files of one input, each as a split that covers the whole file."""

    name: str
    files: Sequence[Split]
    check_unchanged: Callable[[], None]  # Raises InputError if the input is no longer as listed.


def bytes_to_read(splits: Sequence[Split]) -> int:
    return sum(split.size * (_INFLATION if split.compression else 1) for split in splits)


def partition(
    whole_files: Sequence[Split], blocks: int, engine: Engine[Any], *, may_cut: bool = True
) -> list[list[Split]]:
    """The splits of each of at most `blocks` blocks. Blocks are of similar size, and in order."""
    total, done = sum(file.size for file in whole_files), 0
    splits_by_block: list[list[Split]] = [[] for _ in range(blocks)]
    for file in whole_files:
        split = _for_tasks(file, engine)
        start = split.start
        while start < split.stop:
            block = done * blocks // total
            room = -(-(block + 1) * total // blocks) - done
            stop = min(start + room, split.stop) if may_cut and split.is_splittable else split.stop
            splits_by_block[block].append(replace(split, start=start, stop=stop))
            done, start = done + stop - start, stop
    return [splits for splits in splits_by_block if splits]


def _for_tasks(file: Split, engine: Engine[Any]) -> Split:
    """The file where the tasks can read it, and without what only the driver needs."""
    location = engine.share(file.location)
    version = file.version if location == file.location else None
    without_names = replace(file.format, names={})
    return replace(file, location=location, version=version, format=without_names, copy=None)


@contextmanager
def reading_errors(name: str) -> Iterator[None]:
    """Turns a failure to read the named file into an InputError."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{name} is not in the given encoding: {error}.") from error
    except OSError as error:
        if type(error).__module__.startswith("requests"):
            raise  # The engine retries a task after an OSError, and HDFS may then answer.
        raise InputError(f"Cannot read {name}: {first_line(describe(error))}.") from error
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError) as error:
        raise InputError(f"Cannot read {name}: {first_line(str(error))}.") from error
    except (EOFError, lzma.LZMAError) as error:
        raise InputError(f"Cannot read {name}: {first_line(str(error))}.") from error


def first_line(text: str) -> str:
    return text.partition("\n")[0][:200].rstrip(". ")
