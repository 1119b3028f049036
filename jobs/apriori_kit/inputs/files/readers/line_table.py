"""Reads tables that a CSV parser cannot: rows of different lengths, or rows in a notation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array, Lists
from apriori_kit.errors import InputError
from apriori_kit.inputs import cells, dictionary
from apriori_kit.inputs.detect.sample import INDEX_NAME, SAMPLE_ROWS
from apriori_kit.inputs.files.file_table import FileTable, SplitReader, positions
from apriori_kit.inputs.files.lines import read_texts
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.inputs.table import CELLS_AT_ONCE, find_column
from apriori_kit.inputs.written import CSV_QUOTES, Notation
from apriori_kit.options.reading import Reading

REST = "the other cells"  # A last column of this name has a list of the row's remaining cells.


class Cells(NamedTuple):
    """Row i has the values from `offsets[i]` to `offsets[i + 1]`, each in its own column."""

    offsets: Array
    columns: Array
    values: pa.Array

    @classmethod
    def of(cls, rows: pa.Array) -> Cells:
        offsets = arrays.to_numpy(rows.offsets)
        columns = np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
        return cls(offsets, columns, rows.values)

    def lists(self, is_kept: Array, values: pa.Array) -> pa.Array:
        """Each row's list of those `values` that are kept."""
        offsets = np.append(0, np.cumsum(is_kept))[self.offsets].astype(np.int32)
        return arrays.to_arrow(Lists(offsets, values.filter(cells.mask(is_kept))))

    def in_columns(self, wanted: Sequence[int], omitted: pa.Array) -> Iterator[list[pa.Array]]:
        """Yields the wanted columns in batches. `omitted` has the cells that a row may lack."""
        places = np.full(len(omitted) + 1, -1)
        places[list(wanted)] = np.arange(len(wanted))
        values, rows = pa.concat_arrays([omitted, self.values]), len(self.offsets) - 1
        step = max(CELLS_AT_ONCE * 4 // max(len(wanted), 1), 1)
        for first in range(0, rows, step):
            offsets = self.offsets[first : first + step + 1]
            row = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
            place = places.take(self.columns[offsets[0] : offsets[-1]], mode="clip")
            picks = np.repeat(np.array(wanted, np.int64)[:, None], len(offsets) - 1, axis=1)
            found = np.flatnonzero(place >= 0)
            picks[place[found], row[found]] = len(omitted) + offsets[0] + found
            yield [values.take(arrays.to_arrow(column)) for column in picks]


class LineTable(FileTable):
    """A table with a row on each line. A row may lack its last cells."""

    def __init__(self, found: InputFiles) -> None:
        for file in found.files:
            file.refuse_bad_cells()
        first = found.files[0]
        super().__init__(found)
        self.written = first.format.to_record()

    def _first_rows(self, file: Split) -> list[pa.Array]:
        labels = file.format.columns
        columns = next(self._reader()(file, labels), [arrays.texts([])] * len(labels))
        return [column[:SAMPLE_ROWS] for column in columns]

    def interpret(self, items: pa.Array) -> pa.Array:
        return dictionary.interpret(items, (), self._files[0].format.names)

    def _reader(self) -> SplitReader:
        return _read_split


def open_rows_of_items(found: InputFiles, reading: Reading) -> LineTable:
    """The columns up to the last one that an option names stay columns, and the rest are a list."""
    header = found.files[0].format.columns
    stored = {*reading.columns} - {label for label, _ in found.files[0].partition}
    named = [find_column(found.name, header, label, counts_from=1) for label in stored]
    has_index = bool(header) and bool(re.fullmatch(INDEX_NAME, header[0]))
    leading = max([has_index, *(at + 1 for at in named)])
    files = [
        replace(file, format=replace(file.format, columns=(*file.format.columns[:leading], REST)))
        for file in found.files
    ]
    table = LineTable(replace(found, files=files))
    keys = {*map(table.find, reading.basket)}
    items = [header[at] for at in range(has_index, leading) if at not in keys]
    table.options = {"layout": "baskets", "item": [*items, REST]}
    return table


def lines_of(split: Split) -> Iterator[pa.Array]:
    """Yields a split's lines in batches. A blank line is left out."""
    for text in read_texts(split):
        whole = arrays.binaries(np.array([0, len(text)]), text.replace(b"\r", b"\n"))
        cells.check_utf8(split.name, whole := whole.view(pa.large_string()))
        lines = pc.ascii_trim(pc.split_pattern(whole, "\n").values, " \0")
        yield lines.filter(pc.not_equal(lines, arrays.text("")))


def _read_split(split: Split, labels: Sequence[str]) -> Iterator[list[pa.Array]]:
    text, wanted = split.format, positions(split, labels)
    has_rest, separator = text.columns[-1] == REST, text.separator or " "
    width = len(text.columns) - has_rest
    mark = rf"\x{ord(separator):02x}" if text.separator else r"\s"
    padding = ((rf"((^|{mark}) *{re.escape(text.padding)} *)+$", ""),) * bool(text.padding)
    notation = text.notation or Notation(separator, CSV_QUOTES, padding)
    for lines in lines_of(split):
        if has_rest:  # In a one-hot table, a row of empty cells is an empty basket.
            is_empty = pc.equal(pc.ascii_trim(lines, f'{separator}\t ,;"'), arrays.text(""))
            lines = lines.filter(pc.invert(is_empty))
        rows = notation.split(split.name, lines)
        if text.has_header and width:
            rows = _without_header(rows, text.columns[:width])
        found = Cells.of(rows)
        beyond = found.columns >= width
        if not has_rest and len(
            extra := cells.as_text(found.values.filter(cells.mask(beyond))).drop_null()
        ):
            raise InputError(
                f"{split.name} has {cells.shown(extra[0])!r} beyond its {width} columns. "
                "Check its quotes and separators."
            )
        plain, done = [at for at in wanted if at < width], 0
        rest = found.lists(beyond, found.values)
        for columns in found.in_columns(plain, pa.nulls(width, pa.large_string())):
            size = len(columns[0]) if columns else len(rest) - done
            by_place = dict(zip(plain, columns, strict=True)) | {width: rest[done : done + size]}
            yield [by_place[at] for at in wanted]
            done += size


def _without_header(rows: pa.Array, names: Sequence[str]) -> pa.Array:
    """Files that were concatenated repeat their header."""
    starts = pc.binary_join(pc.list_slice(rows, 0, len(names)), arrays.text("\n"))
    is_header = cells.flags(pc.equal(starts, arrays.text("\n".join(names))))
    is_named = any(name and not name.isdigit() for name in names)
    return rows.filter(cells.mask(~is_header)) if is_named and is_header.any() else rows
