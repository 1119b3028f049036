"""Reads tables in JSON Lines, where each line is an object or a list of items."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import json

from apriori_kit.errors import InputError
from apriori_kit.inputs.detect.text_format import TextFormat
from apriori_kit.inputs.files.file_table import FileTable, SplitReader
from apriori_kit.inputs.files.lines import read_head, read_texts
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.options.reading import Reading

_LIST_COLUMN = "items"
_SAMPLE_FILES = 4
_EXACT_FLOATS = 2**53  # From this size on, two different integers may be the same float.
_WHOLE_ARRAY = re.compile(rb"\s*\[\s*[\[{]")


class JsonTable(FileTable):
    """The first lines settle the fields and their types, so that all tasks agree on them."""

    def __init__(self, found: InputFiles, reading: Reading) -> None:
        name, files = found.name, found.files
        heads = [read_head(file) for file in files]
        starts = [len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8) for head in heads]
        self._is_lists = heads[0][starts[0] :].lstrip().startswith(b"[")
        if _WHOLE_ARRAY.match(heads[0], starts[0]):
            raise InputError(f"{name} is one JSON array. Save it as JSON Lines: an element a line.")
        files = [
            replace(file, format=TextFormat(header_bytes=start))
            for file, start in zip(files, starts, strict=True)
        ]
        text = b"".join(next(_texts(file), b"") for file in files[:_SAMPLE_FILES])
        if not text.strip():
            raise InputError(f"{name} has no baskets.")
        guessed = _parse(name, text, self._is_lists, json.ParseOptions()).schema
        self._schema = pa.schema([field.with_type(_as_written(field.type)) for field in guessed])
        sample = _parse(name, text, self._is_lists, json.ParseOptions(explicit_schema=self._schema))
        columns = tuple(self._schema.names)
        # If every field holds items, a field that first appears after the sample is an error.
        has_list = any(pa.types.is_list(field.type) for field in self._schema)
        self._takes_all = reading.item is None and not has_list
        files = [replace(file, format=replace(file.format, columns=columns)) for file in files]
        head = [column.combine_chunks() for column in sample.columns]
        super().__init__(replace(found, files=files), head)

    def _reader(self) -> SplitReader:
        return partial(_read_split, self._schema, self._is_lists, self._takes_all)


def _as_written(kind: pa.DataType) -> pa.DataType:
    """Undoes Arrow's guess that text which looks like a date is a timestamp."""
    if pa.types.is_list(kind):
        return pa.list_(_as_written(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) or pa.types.is_null(kind) else kind


def _texts(split: Split) -> Iterator[bytes]:
    return (text for text in read_texts(split) if text and not text.isspace())


def _read_split(
    schema: pa.Schema, is_lists: bool, takes_all: bool, split: Split, labels: Sequence[str]
) -> Iterator[list[pa.Array]]:
    parsing = json.ParseOptions(
        explicit_schema=schema if takes_all else pa.schema(map(schema.field, labels)),
        unexpected_field_behavior="error" if takes_all else "ignore",
    )
    for text in _texts(split):
        for batch in _parse(split.name, text, is_lists, parsing).to_batches():
            columns = batch.select(labels).columns
            for label, column in zip(labels, columns, strict=True):
                _refuse_rounded(split.name, label, column)
            yield columns


def _refuse_rounded(name: str, label: str, column: pa.Array) -> None:
    """Arrow reads an integer beyond int64 as a float, which could merge two keys or items."""
    values = column.flatten() if pa.types.is_list(column.type) else column
    if pa.types.is_floating(values.type) and (pc.max(pc.abs(values)).as_py() or 0) >= _EXACT_FLOATS:
        raise InputError(
            f"{name} has a number in the field {label!r} that is too large to read exactly. "
            "Put that field's values in quotes."
        )


def _parse(name: str, text: bytes, is_lists: bool, parsing: json.ParseOptions) -> pa.Table:
    if is_lists:  # Arrow reads only objects, so each list is wrapped in one.
        opening = b'{"%s":' % _LIST_COLUMN.encode()
        lines = [line for line in text.splitlines() if line.strip()]
        text = opening + (b"}\n" + opening).join(lines) + b"}\n"
    try:
        in_one_block = json.ReadOptions(use_threads=False, block_size=len(text) + 1)
        return json.read_json(pa.BufferReader(text), in_one_block, parsing)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        cause = re.sub(r"^JSON parse error: | in row \d+$", "", str(error)).rstrip(".")
        raise InputError(
            f"Cannot read {name} as JSON Lines: {cause}.\n"
            "Give it one object or list a line, with the fields and types of its first lines."
        ) from error
