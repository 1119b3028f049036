"""Reads JSON Lines, where each line is an object or a list of items, and one array of such."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json

from apriori_kit import arrays
from apriori_kit.errors import InputError, LargeIntegerError
from apriori_kit.inputs import dictionary
from apriori_kit.inputs.cells import is_text
from apriori_kit.inputs.detect.sample import SAMPLE_ROWS
from apriori_kit.inputs.detect.text_format import TextFormat
from apriori_kit.inputs.files.file_table import FileTable, SplitReader
from apriori_kit.inputs.files.lines import read_head, read_texts
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.inputs.table import Table
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.frames.memory_tables import ArrowTable

_LIST_COLUMN = "items"
_SAMPLE_FILES = 4
_EXACT_FLOATS = 2**53  # From this size on, two different integers may be the same float.
_UP_TO_A_NUMBER = r'((?:"(?:[^"\\]|\\.)*"|[^"\d-])*)(-?\d[\d.eE+-]*)'
_LARGEST_ARRAY = 2**31 - 2**10
_WHOLE_ARRAY = re.compile(rb"\s*\[\s*[\[{]")


class _Syntax(NamedTuple):
    is_lists: bool = False
    quotes_numbers: bool = False  # If one number is beyond 64 bits, all are read as text.


def open_json(found: InputFiles, reading: Reading) -> Table:
    files, heads = [], []
    for file, head in map(read_head, found.files):
        start = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
        files.append(replace(file, format=TextFormat(header_bytes=start)))
        heads.append(head[start:])
    if not _WHOLE_ARRAY.match(heads[0]):
        is_lists = heads[0].lstrip().startswith(b"[")
        return JsonTable(replace(found, files=files), reading, is_lists=is_lists)
    # An array cannot be cut at its lines, so the driver reads it whole.
    if len(files) > 1 or files[0].size >= _LARGEST_ARRAY:
        raise InputError(
            f"{found.name} is too large, or in too many parts, to read as one JSON array. "
            "Save it as JSON Lines: an element a line."
        )
    text = b'{"%s":%s}' % (_LIST_COLUMN.encode(), b"".join(read_texts(files[0])))
    found.check_unchanged()
    try:
        labels, columns = _array_columns(found.name, text, _Syntax())
    except LargeIntegerError:
        labels, columns = _array_columns(found.name, text, _Syntax(quotes_numbers=True))
    table = ArrowTable(labels, columns)
    table.name, table.counts_from = found.name, 1
    return table


class JsonTable(FileTable):
    """The first lines settle the fields and their types, so that all tasks agree on them."""

    def __init__(self, found: InputFiles, reading: Reading, *, is_lists: bool) -> None:
        self.name, self._syntax = found.name, _Syntax(is_lists)
        self._sample = b"".join(next(_texts(file), b"") for file in found.files[:_SAMPLE_FILES])
        if not self._sample.strip():
            raise InputError(f"{self.name} has no baskets.")
        try:
            sample = _as_written(self.name, self._sample, self._syntax)
            # Any field may be a key or an item until both are named.
            for column in sample.columns if not reading.basket or reading.item is None else ():
                _exact(self.name, column.combine_chunks())
        except LargeIntegerError:
            sample = self._quote_numbers()
        self._schema, columns = sample.schema, tuple(sample.schema.names)
        # If every field holds items, a field that first appears after the sample is an error.
        has_list = any(pa.types.is_list(field.type) for field in self._schema)
        self._takes_all = reading.item is None and not has_list
        files = [replace(f, format=replace(f.format, columns=columns)) for f in found.files]
        self._rows = [column[:SAMPLE_ROWS].combine_chunks() for column in sample.columns]
        super().__init__(replace(found, files=files))

    def _first_rows(self, file: Split) -> list[pa.Array]:
        return self._rows

    def recovers_from(self, error: InputError) -> bool:
        if self._syntax.quotes_numbers or not isinstance(error, LargeIntegerError):
            return False
        self._schema = self._quote_numbers().schema
        return True

    def interpret(self, items: pa.Array) -> pa.Array:
        """Numbers that were read as text become integers again, if they all fit."""
        is_quoted = self._syntax.quotes_numbers and is_text(items.type)
        return dictionary.interpret(items, (), {}) if is_quoted else items

    def _quote_numbers(self) -> pa.Table:
        self._syntax = self._syntax._replace(quotes_numbers=True)
        return _as_written(self.name, self._sample, self._syntax)

    def _reader(self) -> SplitReader:
        return partial(_read_split, self._schema, self._syntax, self._takes_all)


def _array_columns(name: str, text: bytes, syntax: _Syntax) -> tuple[list[str], list[pa.Array]]:
    rows = _as_written(name, text, syntax).column(0).combine_chunks().flatten()
    is_objects = pa.types.is_struct(rows.type)
    labels = [field.name for field in rows.type] if is_objects else [_LIST_COLUMN]
    return labels, [_exact(name, column) for column in (rows.flatten() if is_objects else [rows])]


def _as_written(name: str, text: bytes, syntax: _Syntax) -> pa.Table:
    """Parses the text, and undoes Arrow's guess that text like a date is a timestamp."""

    def retyped(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_struct(kind):
            return pa.struct([field.with_type(retyped(field.type)) for field in kind])
        if pa.types.is_list(kind):
            return pa.list_(retyped(kind.value_type))
        return pa.string() if pa.types.is_timestamp(kind) or pa.types.is_null(kind) else kind

    guessed = _parse(name, text, syntax)
    schema = pa.schema([field.with_type(retyped(field.type)) for field in guessed.schema])
    if schema == guessed.schema:
        return guessed
    return _parse(name, text, syntax, explicit_schema=schema)


def _texts(split: Split) -> Iterator[bytes]:
    return (text for text in read_texts(split) if text and not text.isspace())


def _read_split(
    schema: pa.Schema, syntax: _Syntax, takes_all: bool, split: Split, labels: Sequence[str]
) -> Iterator[list[pa.Array]]:
    parsing = {
        "explicit_schema": schema if takes_all else pa.schema(map(schema.field, labels)),
        "unexpected_field_behavior": "error" if takes_all else "ignore",
    }
    for text in _texts(split):
        for batch in _parse(split.name, text, syntax, **parsing).to_batches():
            yield [_exact(split.name, column) for column in batch.select(labels).columns]


def _exact(name: str, column: pa.Array) -> pa.Array:
    """Arrow reads an integer beyond int64 as a float, which could merge two keys or items."""
    values = column.flatten() if pa.types.is_list(column.type) else column
    if pa.types.is_floating(values.type) and (pc.max(pc.abs(values)).as_py() or 0) >= _EXACT_FLOATS:
        raise LargeIntegerError(f"{name} has a number that is too large to read exactly.")
    return column


def _with_quoted_numbers(text: bytes) -> bytes:
    # The added number ends the last match. Without it, a search could start inside a string.
    whole = arrays.binaries(np.array([0, len(text) + 2]), text + b" 0")
    quoted = pc.replace_substring_regex(whole, _UP_TO_A_NUMBER, r'\1"\2"')
    return bytes(quoted[0].as_py()).removesuffix(b' "0"')


def _parse(name: str, text: bytes, syntax: _Syntax, **parsing: Any) -> pa.Table:
    if syntax.is_lists:  # Arrow reads only objects, so each list is wrapped in one.
        opening = b'{"%s":' % _LIST_COLUMN.encode()
        lines = [line for line in text.splitlines() if line.strip()]
        text = opening + (b"}\n" + opening).join(lines) + b"}\n"
    if syntax.quotes_numbers:
        text = _with_quoted_numbers(text)
    try:
        in_one_block = json.ReadOptions(use_threads=False, block_size=len(text) + 1)
        return json.read_json(pa.BufferReader(text), in_one_block, json.ParseOptions(**parsing))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        cause = re.sub(r"^JSON parse error: | in row \d+$", "", str(error)).rstrip(".")
        kind = LargeIntegerError if re.search(r"BIGINT|int64.*\d{19}", cause) else InputError
        raise kind(
            f"Cannot read {name} as JSON Lines: {cause}.\n"
            "Give it one object or list a line, with the fields and types of its first lines."
        ) from error
