"""Reads a Delta table's latest version: `deltalake` reads the log, and tasks read the Parquet."""

import json
import posixpath
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import fs
lazy from deltalake import DeltaTable
lazy from deltalake.exceptions import DeltaError

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.errors import InputError
from apriori_kit.inputs import cells
from apriori_kit.inputs.files import changes
from apriori_kit.inputs.files.folders import DELTA_LOG, DeltaFolder, name_inside, whole_file
from apriori_kit.inputs.files.readers.parquet_table import DeclaredColumns, ParquetTable
from apriori_kit.inputs.files.splits import InputFiles, Split, first_line, reading_errors
from apriori_kit.storage import files
from apriori_kit.storage.failures import spilling

# A table that needs any other feature of its readers is refused.
_KNOWN_FEATURES = {
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
}
_USE_SPARK = "Read it with Spark, and pass the DataFrame."


def open_delta(name: str, folder: DeltaFolder) -> ParquetTable:
    """A commit during the run does no harm, because it changes none of the listed files."""
    if not find_spec("deltalake"):
        raise InputError(
            f"{name} is a Delta table, which needs the package deltalake. "
            "Install it with: pip install 'apriori-kit[delta]'"
        )
    filesystem, _ = files.resolve(name)
    with spilling():
        scratch = tempfile.TemporaryDirectory(prefix="apriori-kit-")
    with scratch, reading_errors(name):
        _copy_log(filesystem, posixpath.join(folder.root, DELTA_LOG), Path(scratch.name, DELTA_LOG))
        try:
            table = DeltaTable(scratch.name)
            _refuse_features(name, table)
            stored_as, schema = _stored_names(table), pa.schema(table.schema().to_arrow())
            partition_columns = table.metadata().partition_columns
            actions = pa.RecordBatchReader.from_stream(table.get_add_actions()).read_all()
        except DeltaError as error:
            cause = first_line(str(error).replace(scratch.name, folder.root))
            raise InputError(f"Cannot read {name} as a Delta table: {cause}.") from error
        rows = _rows_of_input(name, folder, actions, partition_columns)
        _refuse_deletion_vectors(name, actions.take(arrays.to_arrow(rows)))
        # As in any partitioned folder, the folders above the input give no columns.
        columns = partition_columns[len(folder.partitions) :]
        found = [_data_file(name, folder, filesystem, actions.slice(at, 1), columns) for at in rows]
    stored = pa.schema([field for field in schema if field.name not in partition_columns])
    listed = InputFiles(name, found, partial(changes.check_files, found))
    return ParquetTable(listed, DeclaredColumns(stored, stored_as))


def _copy_log(filesystem: fs.FileSystem, log: str, target: Path) -> None:
    """Copies the log from its last checkpoint on, so that `deltalake` reads only local files.

    Its own clients would need other settings than ours for S3, and another protocol for HDFS.
    """
    pointer, first = posixpath.join(log, "_last_checkpoint"), 0
    # Without a usable pointer the whole log is copied, which gives the same table.
    with (
        suppress(FileNotFoundError, ValueError, LookupError),
        filesystem.open_input_file(pointer) as stream,
    ):
        first = int(json.loads(stream.read())["version"])
    for entry in filesystem.get_file_info(fs.FileSelector(log, recursive=True)):
        inner = posixpath.relpath(entry.path, log)
        version = inner.partition(".")[0]
        is_needed = int(version) >= first if version.isdigit() else inner.startswith("_sidecars/")
        if entry.is_file and is_needed:
            with filesystem.open_input_file(entry.path) as stream:
                content = stream.read()
            with spilling():
                (target / inner).parent.mkdir(parents=True, exist_ok=True)
                (target / inner).write_bytes(content)


def _refuse_features(name: str, table: DeltaTable) -> None:
    if unknown := sorted({*(table.protocol().reader_features or ())} - _KNOWN_FEATURES):
        raise InputError(f"{name} is a Delta table with the feature {unknown[0]}. {_USE_SPARK}")
    if _mapping_mode(table) not in ("none", "name"):
        raise InputError(f"{name} is a Delta table with column mapping by id. {_USE_SPARK}")


def _mapping_mode(table: DeltaTable) -> str:
    return table.metadata().configuration.get("delta.columnMapping.mode", "none").lower()


def _stored_names(table: DeltaTable) -> dict[str, str]:
    """Each column's name in the data files, which differs if the table has column mapping."""
    is_mapped = _mapping_mode(table) == "name"
    return {
        field.name: field.metadata["delta.columnMapping.physicalName"] if is_mapped else field.name
        for field in table.schema().fields
    }


def _rows_of_input(
    name: str, folder: DeltaFolder, actions: pa.Table, partition_columns: Sequence[str]
) -> Array:
    """The rows of `actions`, one for each data file, that belong to the input.

    A partition's files need not all be in its folder, so they are picked by their values.
    """
    paths = [unquote(path) for path in actions["path"].to_pylist()]
    prefix = "".join(f"{each}/" for each in folder.partitions)
    example = next((at for at, path in enumerate(paths) if path.startswith(prefix)), None)
    if example is None:
        raise InputError(f"{name} has no baskets: the Delta log lists no current file in it.")
    is_wanted = np.ones(len(paths), bool)
    named = [unquote(each.partition("=")[0]) for each in folder.partitions]
    if named != partition_columns[: len(named)]:
        raise InputError(f"{name} is not a partition of the Delta table {folder.root}. Give that.")
    for column in named:
        values = _partition_values(actions, column)
        is_wanted &= cells.flags(pc.is_in(values, values.slice(example, 1)))
    return np.array(sorted(np.flatnonzero(is_wanted), key=paths.__getitem__))


def _refuse_deletion_vectors(name: str, actions: pa.Table) -> None:
    if "deletion_vector" in actions.schema.names and any(actions["deletion_vector"].to_pylist()):
        raise InputError(
            f"{name} is a Delta table with deletion vectors, so its files still hold deleted rows. "
            f"{_USE_SPARK}\nOr rewrite the files first, with REORG TABLE ... APPLY (PURGE)."
        )


def _partition_values(actions: pa.Table, column: str) -> pa.Array:
    return pc.struct_field(actions["partition"].combine_chunks(), [column])


def _data_file(
    name: str,
    folder: DeltaFolder,
    filesystem: fs.FileSystem,
    action: pa.Table,
    partition_columns: Sequence[str],
) -> Split:
    """The file that a row of the log adds. A shallow clone lists another table's files by URI."""
    listed = action["path"][0].as_py()
    if files.is_local(listed):
        path = posixpath.join(folder.root, unquote(listed))
        location = files.locate(path, beside=name)
        shown = name_inside(
            name, posixpath.relpath(path, posixpath.join(folder.root, *folder.partitions))
        )
    else:
        shown = unquote(listed) if listed.startswith("hdfs:") else listed
        filesystem, path = files.resolve(shown)
        location = files.locate(path, beside=shown)
    file = whole_file(shown, location, filesystem, filesystem.get_file_info(path))
    if file.size != action["size_bytes"][0].as_py():
        raise InputError(f"{shown} does not have the size that the Delta log gives. Restore it.")
    # A slice would carry the values of all the files to each task, and a copy does not.
    values = [pa.concat_arrays([_partition_values(action, each)]) for each in partition_columns]
    return replace(file, partition=tuple(zip(partition_columns, values, strict=True)))
