"""Lists an input's files, and recognises the folders whose files are not simply their rows."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import fs

from apriori_kit import arrays
from apriori_kit.errors import InputError
from apriori_kit.inputs.files import changes
from apriori_kit.inputs.files.splits import InputFiles, Split, reading_errors
from apriori_kit.inputs.table import listed
from apriori_kit.storage import files
from apriori_kit.storage.versions import version_of, wait_for_next_tick

DELTA_LOG = "_delta_log"

_COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".zst": "zstd", ".xz": "xz"}
_NOTES = (
    r"(?i)(read_?me|licen[cs]e|notice|changelog|notes?|info|about)([-_. ].*)?|.*\.(md|rst|names)"
)
_BACKUP = r"(?i)(~|\.(bak|backup|old|orig|save|swp|tmp)\d*)$"
_COPY_MARK = r"(?i)([-_. ]+(copy|backup|bak|old|orig)( ?\d+)?| ?\(\d+\))+(?=(\.\w+)*$)|Copy of "
_USE_SPARK = "Read it with Spark and pass the DataFrame, or export its rows to plain Parquet."
_HUDI = f"a Hudi table, whose files also hold old rows. {_USE_SPARK}"
_ICEBERG = f"an Iceberg table, whose files also hold old rows. {_USE_SPARK}"
_STREAM = f"a stream's output (_spark_metadata), which may hold uncommitted files. {_USE_SPARK}"
_UNFINISHED = "still being written: it holds {}. Wait for the writer, or remove that if it failed."


class DeltaFolder(NamedTuple):
    """A Delta table's folder, or one of the partition folders in it."""

    root: str  # This is the table's path on its file system.
    partitions: tuple[str, ...]  # These folders lead from the root to the input.


def find_delta_table(name: str) -> DeltaFolder | None:
    """Looks at a folder and at the table that it is part of. Refuses other table formats."""
    filesystem, path = files.resolve(name)
    with reading_errors(name):
        if filesystem.get_file_info(path).type != fs.FileType.Directory:
            return None
        folder, below = files.follow_links(filesystem, path), tuple[str, ...]()
        while True:
            entries = _entries(filesystem, folder)
            _refuse_managed(filesystem, entries, _subject(name, folder, is_inside=bool(below)))
            if any(entry.base_name == DELTA_LOG for entry in entries):
                return DeltaFolder(folder, below)
            folder, base_name = posixpath.split(folder)
            if "=" not in base_name:
                break
            below = (base_name, *below)
        with suppress(OSError):  # A user may have access to a table's folder and not to its parent.
            _refuse_data_folder(filesystem, name, folder, base_name)
    return None


def list_files(name: str, encoding: str) -> InputFiles:
    """The file that `name` is, or the parts in the folder that it is."""
    found = _list(name, encoding)
    wait_for_next_tick(file.version for file in found if file.version)
    if not any(file.size for file in found):
        raise InputError(f"{name} is empty: it has no baskets.")
    filled = [file for file in found if file.size]
    if len(filled) > 1:
        _refuse_strangers(name, filled)
    return InputFiles(name, filled, partial(_check_unchanged, name, found))


def whole_file(
    name: str, location: str, filesystem: fs.FileSystem, entry: fs.FileInfo, encoding: str = "utf-8"
) -> Split:
    if entry.type not in (fs.FileType.File, fs.FileType.NotFound):
        raise InputError(f"{name} is not a plain file. Give a file, or a folder of files.")
    if not (version := version_of(filesystem, entry)):
        raise InputError(f"{name} does not exist.")
    stem, extension = posixpath.splitext(entry.base_name.lower())
    compression = _COMPRESSIONS.get(extension)
    extension = posixpath.splitext(stem)[1] if compression else extension
    return Split(name, location, version, extension, compression, encoding, 0, version.size)


def name_inside(folder: str, *names: str) -> str:
    """What a message calls a file in the folder that the user gave."""
    join = os.path.join if files.is_local(folder) else posixpath.join
    return join(folder, *names)


def _list(name: str, encoding: str) -> list[Split]:
    filesystem, path = files.resolve(name)
    found = []
    with reading_errors(name):
        for entry, below in _walk(filesystem, name, filesystem.get_file_info(path), ()):
            location = files.locate(entry.path, beside=name)
            file = whole_file(name_inside(name, *below), location, filesystem, entry, encoding)
            found.append(replace(file, partition=tuple(map(_column_and_value, below[:-1]))))
    return found


def _refuse_strangers(name: str, found: Sequence[Split]) -> None:
    """Refuses a folder that also holds notes or a backup."""
    names = {file.name for file in found}
    # Beside CSV files, any other text is likely a description. `formats.py` compares the formats.
    has_csv = any(file.extension in (".csv", ".tsv") for file in found)
    causes: dict[str, Callable[[Split], object]] = {
        "notes": lambda file: re.fullmatch(_NOTES, re.split(r"[/\\]", file.name)[-1]),
        "a backup": lambda file: (
            re.search(_BACKUP, file.name)
            or (file.compression and posixpath.splitext(file.name)[0] in names)
            or ((first := re.sub(_COPY_MARK, "", file.name)) != file.name and first in names)
        ),
        "no part of the table": lambda file: has_csv and file.extension in (".txt", ".log"),
    }
    for cause, applies in causes.items():
        if strangers := [file.name for file in found if applies(file)]:
            raise InputError(
                f"{name} holds what looks like {cause}: {listed(strangers, 3, longest=200)}.\n"
                "Move it out of the folder, or start its name with _ to have it skipped."
            )


def _check_unchanged(name: str, earlier: Sequence[Split]) -> None:
    """Compares a new listing with the first, so that added and removed parts are noticed too."""
    try:
        now = _list(name, "utf-8")
    except InputError as error:
        if isinstance(error.__cause__, OSError):
            raise
        raise changes.changed(name) from error
    before, after = ({(file.name, file.version) for file in each} for each in (earlier, now))
    if differing := {file_name for file_name, _ in before ^ after}:
        raise changes.changed(min(differing))


def _walk(
    filesystem: fs.FileSystem, name: str, entry: fs.FileInfo, below: tuple[str, ...]
) -> Iterator[tuple[fs.FileInfo, tuple[str, ...]]]:
    """Yields each entry with the names that lead to it. Only partition folders are entered."""
    if entry.type != fs.FileType.Directory or (below and "=" not in below[-1]):
        yield entry, below
        return
    entries, folder = _entries(filesystem, entry.path), name_inside(name, *below)
    _refuse_managed(filesystem, entries, f"{folder} is")
    for inner in entries:
        if inner.base_name == DELTA_LOG:
            raise InputError(f"{folder} is a Delta table. Give its folder alone as the input.")
        is_partition = inner.type == fs.FileType.Directory and "=" in inner.base_name
        if not inner.base_name.startswith("." if is_partition else (".", "_", "~$")):
            yield from _walk(filesystem, name, inner, (*below, inner.base_name))


def _entries(filesystem: fs.FileSystem, folder: str) -> list[fs.FileInfo]:
    return sorted(filesystem.get_file_info(fs.FileSelector(folder)), key=lambda entry: entry.path)


def _column_and_value(folder: str) -> tuple[str, pa.Array]:
    column, _, value = folder.partition("=")
    text = "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
    return unquote(column), arrays.texts([text])


def _subject(name: str, folder: str, *, is_inside: bool) -> str:
    return f"{name} is part of {folder}, which is" if is_inside else f"{name} is"


def _refuse_managed(
    filesystem: fs.FileSystem, entries: Sequence[fs.FileInfo], subject: str
) -> None:
    """Refuses a folder whose entries show that only a log or a writer knows which files count."""
    is_delta = any(entry.base_name == DELTA_LOG for entry in entries)
    for entry in entries:
        base_name = entry.base_name
        if base_name.startswith(".hoodie"):
            raise InputError(f"{subject} {_HUDI}")
        if is_delta:
            continue
        if base_name == "_spark_metadata":
            raise InputError(f"{subject} {_STREAM}")
        if base_name == "metadata" and _is_iceberg_metadata(filesystem, entry):
            raise InputError(f"{subject} {_ICEBERG}")
        if (
            base_name in ("_temporary", "__magic")
            or base_name.startswith((".spark-staging-", "__magic_job-"))
            or base_name.endswith("._COPYING_")
        ):
            raise InputError(f"{subject} {_UNFINISHED.format(base_name)}")


def _refuse_data_folder(filesystem: fs.FileSystem, name: str, parent: str, base_name: str) -> None:
    """Refuses a folder that is no partition, but in which the table `parent` keeps data files."""
    if not (parent and base_name):
        return
    log, metadata = filesystem.get_file_info(
        [posixpath.join(parent, each) for each in (DELTA_LOG, "metadata")]
    )
    if log.type == fs.FileType.Directory:
        raise InputError(f"{name} is inside the Delta table {parent}. Give the table's folder.")
    if base_name == "data" and _is_iceberg_metadata(filesystem, metadata):
        raise InputError(f"{_subject(name, parent, is_inside=True)} {_ICEBERG}")


def _is_iceberg_metadata(filesystem: fs.FileSystem, entry: fs.FileInfo) -> bool:
    return entry.type == fs.FileType.Directory and any(
        ".metadata.json" in inner.base_name for inner in _entries(filesystem, entry.path)
    )
