"""Reads tables in Parquet files. A task reads the row groups that fall in its split."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pyarrow as pa
from pyarrow import parquet

from apriori_kit.errors import InputError
from apriori_kit.inputs.cells import without_views
from apriori_kit.inputs.detect.sample import SAMPLE_ROWS
from apriori_kit.inputs.detect.text_format import TextFormat
from apriori_kit.inputs.files.copies import seekable
from apriori_kit.inputs.files.file_table import FileTable, SplitReader, positions
from apriori_kit.inputs.files.splits import InputFiles, Split, reading_errors
from apriori_kit.inputs.table import rows_at_once

_BYTES_A_VALUE = 6  # Blocks are sized in bytes of text, where a value takes about this many.
_BUFFER_BYTES = 1 << 16


class DeclaredColumns(NamedTuple):
    """The columns of a table that has its own schema. A column that a file lacks is null there."""

    schema: pa.Schema
    stored_as: Mapping[str, str]  # This gives each column's name in the files.


class ParquetTable(FileTable):
    def __init__(self, found: InputFiles, declared: DeclaredColumns | None = None) -> None:
        self._values = 0
        described, schemas = [], []
        for file in map(_seekable, found.files):
            with reading_errors(file.name), file.open() as stream:
                opened = parquet.ParquetFile(stream)
                fields = declared.schema if declared else opened.schema_arrow
                schemas.append(pa.schema([f.with_type(without_views(f.type)) for f in fields]))
                groups = range(opened.num_row_groups)
                self._values += sum(_values_in(opened.metadata, group) for group in groups)
            described.append(replace(file, format=TextFormat(columns=tuple(schemas[-1].names))))
        try:
            self._schema = pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise InputError(f"The parts of {found.name} do not fit together: {error}.") from error
        self._read = partial(_read_split, self._schema, declared.stored_as if declared else None)
        super().__init__(replace(found, files=described))

    def _first_rows(self, file: Split) -> list[pa.Array]:
        labels = file.format.columns
        empty = [pa.nulls(0, self._schema.field(label).type) for label in labels]
        return next(self._read(file, labels, rows=SAMPLE_ROWS), empty)

    def _reader(self) -> SplitReader:
        return self._read

    def _bytes_to_read(self, columns: Sequence[int]) -> int:
        return self._values * _BYTES_A_VALUE * len(columns) // max(len(self.labels), 1)


def _seekable(file: Split) -> Split:
    """A `.parquet.gz` file is usually plain Parquet with gzipped pages, and then needs no copy."""
    as_it_is = replace(file, compression=None, encoding="utf-8")
    with reading_errors(file.name), as_it_is.open() as stream:
        return as_it_is if stream.read(4) == b"PAR1" else seekable(file)


def _values_in(metadata: parquet.FileMetaData, number: int) -> int:
    group = metadata.row_group(number)
    return sum(group.column(at).num_values for at in range(group.num_columns))


def _read_split(
    schema: pa.Schema,
    stored_as: Mapping[str, str] | None,
    split: Split,
    labels: Sequence[str],
    rows: int | None = None,
) -> Iterator[list[pa.Array]]:
    kinds = [schema.field(label).type for label in labels]
    with reading_errors(split.name), split.open() as stream:
        file = parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        names: list[str | None]
        if stored_as is None:
            names = [split.format.columns[at] for at in positions(split, labels)]
        else:
            present = {name.casefold(): name for name in file.schema_arrow.names}
            names = [present.get(stored_as[label].casefold()) for label in labels]
        metadata, size, total = file.metadata, stream.size(), file.metadata.num_rows
        # A group belongs to the split that holds its middle row, if rows were spread evenly over
        # the file's bytes. So each group belongs to exactly one split.
        sizes = [metadata.row_group(at).num_rows for at in range(metadata.num_row_groups)]
        groups = [
            at
            for at, (count, end) in enumerate(zip(sizes, itertools.accumulate(sizes), strict=True))
            if count and split.start <= (end - count // 2 - 1) * size // total < split.stop
        ]
        if not groups:
            return
        rows = rows or rows_at_once(kinds, sizes[groups[0]], _values_in(metadata, groups[0]))
        stored = [name for name in names if name is not None]
        for batch in file.iter_batches(rows, groups, stored, use_threads=False):
            by_name = dict(zip(batch.schema.names, batch.columns, strict=True))
            columns = [
                pa.nulls(len(batch), kind) if name is None else by_name[name]
                for name, kind in zip(names, kinds, strict=True)
            ]
            pairs = zip(columns, kinds, strict=True)
            yield [column if column.type == kind else column.cast(kind) for column, kind in pairs]
