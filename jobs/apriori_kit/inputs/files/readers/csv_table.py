"""Reads tables in delimited text. Arrow parses a few MiB of whole lines at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from apriori_kit import arrays
from apriori_kit.engines.contract import Engine
from apriori_kit.errors import InputError, MalformedRowError
from apriori_kit.inputs import dictionary
from apriori_kit.inputs.cells import BLANKS, not_utf8, without
from apriori_kit.inputs.detect.sample import TRUTHS, Cells
from apriori_kit.inputs.files.file_table import FileTable, SplitReader, positions
from apriori_kit.inputs.files.lines import LONGEST_LINE, read_texts
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.inputs.table import BlockCount, Scan
from apriori_kit.kernels.loading import parsing
from apriori_kit.kernels.loading.dictionary import SLACK
from apriori_kit.options.reading import Reading
from apriori_kit.options.sizes import MIB

# Each call to Arrow has a fixed cost for every column, so a wide table is read in larger chunks.
_READ_BYTES, _BYTES_A_COLUMN, _MOST_READ_BYTES = 4 * MIB, 1500, 32 * MIB
_MALFORMED = "Check its quotes and separators."


class CsvTable(FileTable):
    def __init__(self, found: InputFiles, rows: Sequence[Cells], reading: Reading) -> None:
        text = found.files[0].format
        self._rows = [row for row in rows if len(row) == len(text.columns)]
        super().__init__(found)
        self.written = text.to_record()
        # If a one-hot table leaves false cells empty, a row of empty cells is an empty basket.
        # With an item column, the layout's own code drops the empty rows.
        truths = {TRUTHS.get(cell.lower()) for cell in set().union(*self._rows) if cell}
        writes_no_false = reading.layout in (None, "one-hot") and truths == {True}
        self._keeps_empty_rows = writes_no_false or reading.item is not None
        # A row that has a key is a basket even if its other cells are all empty.
        keys = map(self.find, reading.basket) if reading.item is None else ()
        self._keys = [text.columns[at] for at in keys if at < len(text.columns)]

    def _first_rows(self, file: Split) -> list[pa.Array]:
        places = range(len(file.format.columns))
        return [arrays.texts([row[at] for row in self._rows]) for at in places]

    def scan(self, columns: Sequence[int], engine: Engine[Any], block_count: BlockCount) -> Scan:
        labels = [self.labels[at] for at in columns if at < len(self._files[0].format.columns)]
        for file in (file for file in self._files if file.bad_cells):
            file.refuse_bad_cells(set(range(len(file.format.columns))) - {*positions(file, labels)})
        return super().scan(columns, engine, block_count)

    def interpret(self, items: pa.Array) -> pa.Array:
        for item in items.filter(pc.match_substring_regex(items, "[\r\n]"))[:1].to_pylist():
            raise InputError(f"{self.name} has a line break in the item {item!r:.60}. {_MALFORMED}")
        if self._files[0].extension == ".data":  # UCI writes a missing attribute as `?`.
            items = without(items, pc.ends_with(items, "=?"))
        return dictionary.interpret(items, (), {})

    def recovers_from(self, error: InputError) -> bool:
        """A split may have started at a line break inside quotes, so whole files are read next."""
        was_cut, self._may_cut = self._may_cut, False
        return was_cut and isinstance(error, MalformedRowError)

    def _reader(self) -> SplitReader:
        return partial(_read_split, self._keeps_empty_rows, self._keys)


def _read_split(
    keeps_empty_rows: bool, keys: Sequence[str], split: Split, labels: Sequence[str]
) -> Iterator[list[pa.Array]]:
    """The `keys` columns are read only to tell which rows are empty."""
    wanted = positions(split, [*labels, *(key for key in keys if key not in labels)])
    parser, unfinished = _Parser(split, wanted), b""
    names = [*arrays.texts([split.format.columns[at] for at in wanted]).cast(pa.string())]
    empty = [arrays.text("").cast(pa.string())] * len(wanted)
    size = min(max(_READ_BYTES, len(wanted) * _BYTES_A_COLUMN), _MOST_READ_BYTES)
    for text in read_texts(split, size):
        rows = parser.parse(unfinished + text)
        unfinished = unfinished + text if rows is None else b""
        if len(unfinished) > LONGEST_LINE:
            break
        for columns in (batch.columns for batch in rows or () if len(batch)):
            if split.format.has_header:  # Files that were concatenated repeat their header.
                columns = _without_rows(columns, names)
            if not keeps_empty_rows:
                columns = _without_rows(columns, empty)
            yield columns[: len(labels)]
    if unfinished:
        raise MalformedRowError(f"{split.name} has a quote that never closes. {_MALFORMED}")


def _without_rows(columns: list[pa.Array], unwanted: Sequence[pa.Scalar]) -> list[pa.Array]:
    matches = pc.equal(columns[0], unwanted[0])
    for column, cell in zip(columns[1:], unwanted[1:], strict=True):
        if not matches.true_count:
            break
        matches = pc.and_(matches, pc.equal(column, cell))
    if not matches.true_count:
        return columns
    return [column.filter(pc.invert(matches)) for column in columns]


def _single_spaced(text: bytes) -> bytes:
    text = text.translate(bytes.maketrans(b"\t\r", b" \n"))
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b" \n", b"\n").replace(b"\n ", b"\n").lstrip(b" ")


class _Parser:
    def __init__(self, split: Split, wanted: Sequence[int]) -> None:
        self._split = split
        self._separator = split.format.separator or " "
        self._names = [str(at) for at in range(len(split.format.columns))]
        self._is_wanted = np.isin(np.arange(len(self._names)), wanted).view(np.uint8)
        # Cells are read as text, because `007` is not `7`. The driver checks the items for UTF-8.
        self._conversion = csv.ConvertOptions(
            check_utf8=False,
            include_columns=[str(at) for at in wanted],
            column_types={str(at): pa.string() for at in wanted},
        )

    def parse(self, text: bytes) -> list[pa.RecordBatch] | None:
        """The text's rows, or None if the text ends inside quotes."""
        if self._split.format.separator is None:
            text = _single_spaced(text)
        if b'"' in text and self._ends_in_quotes(text):
            return None
        try:
            return list(self._read(text, None).to_batches())
        except pa.ArrowInvalid:
            return list(self._read_uneven(text).to_batches())

    def _ends_in_quotes(self, text: bytes) -> bool:
        """Also refuses any quote that Arrow would misread without an error."""
        padded = np.frombuffer(text + b"\n" * SLACK, np.uint8)
        stray = parsing.find_stray_quote(padded, len(text), ord(self._separator), self._is_wanted)
        if stray >= 0:
            cell = text[stray : stray + 60].splitlines()[0].decode(errors="replace")
            raise MalformedRowError(
                f"{self._split.name} has a quote that does not close at its cell's end, at "
                f"{cell!r}. {_MALFORMED}"
            )
        return stray == parsing.LEFT_OPEN

    def _read(self, text: bytes, on_odd_row: Callable[[Any], str] | None) -> pa.Table:
        in_one_block = csv.ReadOptions(
            use_threads=False, block_size=len(text) + 1, column_names=self._names
        )
        splitting = csv.ParseOptions(
            delimiter=self._separator, newlines_in_values=True, invalid_row_handler=on_odd_row
        )
        return csv.read_csv(
            pa.BufferReader(text or b"\n"), in_one_block, splitting, self._conversion
        )

    def _read_uneven(self, text: bytes) -> pa.Table:
        """Skips empty rows that have the wrong number of cells, and refuses any other such row."""
        causes = []

        def on_odd_row(row: csv.InvalidRow) -> str:
            if not row.text.strip(f'{self._separator}{BLANKS}"'):
                return "skip"
            widths = f"{row.expected_columns} columns, but {row.actual_columns}"
            causes.append(f"{widths} in the row {row.text[:60]!r}")
            return "error"

        try:
            text.decode()  # Arrow prints a traceback if a row for `on_odd_row` is not UTF-8.
            return self._read(text, on_odd_row)
        except UnicodeDecodeError:
            raise not_utf8(self._split.name) from None
        except pa.ArrowInvalid as error:
            cause = causes[0] if causes else f"a row that cannot be read ({str(error)[:80]})"
            raise MalformedRowError(f"{self._split.name} has {cause}. {_MALFORMED}") from error
