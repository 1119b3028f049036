"""Tables in Parquet files. A task reads the row groups that start in its split."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa
from pyarrow import parquet

from apriori_kit.errors import InputError
from apriori_kit.inputs.detect.sample import SAMPLE_ROWS
from apriori_kit.inputs.files.file_table import FileTable, SplitReader, places
from apriori_kit.inputs.files.splits import Split, TextFormat, reading, seekable
from apriori_kit.inputs.table import rows_at_once

_BYTES_A_VALUE = 6  # as text would take, which is what blocks are sized by
_BUFFER_BYTES = 1 << 16


class ParquetTable(FileTable):
    def __init__(self, name: str, files: Sequence[Split]) -> None:
        self._values = 0
        described, schemas = [], []
        for file in map(_seekable, files):
            with reading(file.name), file.open() as stream:
                opened = parquet.ParquetFile(stream)
                schemas.append(opened.schema_arrow.remove_metadata())
                groups = range(opened.num_row_groups)
                self._values += sum(_values_in(opened.metadata, group) for group in groups)
            described.append(replace(file, format=TextFormat(columns=tuple(schemas[-1].names))))
        try:
            self._schema = pa.unify_schemas(schemas, promote_options="permissive")
        except pa.ArrowException as error:
            raise InputError(f"The parts of {name} do not fit together: {error}.") from error
        super().__init__(name, described, [])

    def head(self) -> list[pa.Array]:
        """Read only when it is asked for, because it takes a page of every column."""
        first = self._files[0]
        labels = first.format.columns
        if len(self._head) < len(self.labels):
            empty = [pa.nulls(0, self._schema.field(label).type) for label in labels]
            rows = _read_split(self._schema, first, labels, rows=SAMPLE_ROWS)
            self._head[:0] = next(rows, empty)
        return self._head

    def _reader(self) -> SplitReader:
        return partial(_read_split, self._schema)

    def _bytes_to_read(self, columns: Sequence[int]) -> int:
        return self._values * _BYTES_A_VALUE * len(columns) // max(len(self.labels), 1)


def _seekable(file: Split) -> Split:
    """`.parquet.gz` is most often Parquet that is compressed inside."""
    as_it_is = replace(file, compression=None, encoding="utf-8")
    with reading(file.name), as_it_is.open() as stream:
        return as_it_is if stream.read(4) == b"PAR1" else seekable(file)


def _values_in(metadata: parquet.FileMetaData, number: int) -> int:
    group = metadata.row_group(number)
    return sum(group.column(at).num_values for at in range(group.num_columns))


def _read_split(
    schema: pa.Schema, split: Split, labels: Sequence[str], rows: int | None = None
) -> Iterator[list[pa.Array]]:
    names = [split.format.columns[at] for at in places(split, labels)]
    kinds = [schema.field(label).type for label in labels]
    with reading(split.name), split.open() as stream:
        file = parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        metadata, size, total = file.metadata, stream.size(), file.metadata.num_rows
        # The groups are laid over the file's bytes by their rows, so each is in just one split.
        sizes = [metadata.row_group(at).num_rows for at in range(metadata.num_row_groups)]
        groups = [
            at
            for at, (count, end) in enumerate(zip(sizes, itertools.accumulate(sizes), strict=True))
            if count and split.start <= (end - count // 2 - 1) * size // total < split.stop
        ]
        if not groups:
            return
        rows = rows or rows_at_once(kinds, sizes[groups[0]], _values_in(metadata, groups[0]))
        for batch in file.iter_batches(rows, groups, names, False):
            by_name = dict(zip(batch.schema.names, batch.columns, strict=True))
            columns = zip(map(by_name.__getitem__, names), kinds, strict=True)
            yield [each if each.type == kind else each.cast(kind) for each, kind in columns]
