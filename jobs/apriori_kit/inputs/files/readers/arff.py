"""Reads Weka's ARFF files, whose rows may be dense, sparse or both."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.errors import InputError
from apriori_kit.inputs import cells
from apriori_kit.inputs.detect import layout
from apriori_kit.inputs.detect.sample import TRUTHS, are_flags
from apriori_kit.inputs.detect.text_format import TextFormat
from apriori_kit.inputs.files.file_table import SplitReader, positions
from apriori_kit.inputs.files.lines import read_head, read_texts
from apriori_kit.inputs.files.readers.line_table import REST, Cells, LineTable, lines_of
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.inputs.layouts.one_hot import as_items, truths_of
from apriori_kit.inputs.written import CODE_QUOTES, Notation
from apriori_kit.options.reading import Reading

_DATA = re.compile(rb"(?i)(?:^|[\r\n])[ \t]*@data\b[^\r\n]*")
_ATTRIBUTE = rf"(?im)^[ \t]*@attribute\s+({CODE_QUOTES}|[^\s{{]+)\s*(\{{.*\}}|\w+)"
_COMMENT = (rf"""^((?:{CODE_QUOTES}|[^%])*)%.*""", r"\1")
_DENSE = Notation(",", CODE_QUOTES, gaps=("?",))
# These rewrites turn `{0 a, 3 b}` into `0,a,3,b`.
_SPARSE = replace(_DENSE, rewrites=((r"(^\{|,)\s*(\d+)\s+", r"\1\2,"), (r"^\{(.*)\}$", r"\1")))


class Attribute(NamedTuple):
    name: str
    values: list[str] | None  # Only a nominal attribute lists its values.

    @property
    def omitted(self) -> str:
        """The value that a sparse row leaves out. One that can only be `t` is then not set."""
        return "0" if self.values is None else self.values[0] if len(self.values) > 1 else ""

    @property
    def is_flag(self) -> bool:
        values = self.values or []
        return are_flags(values) or (len(values) == 1 and bool(TRUTHS.get(values[0].lower())))


class ArffTable(LineTable):
    def __init__(self, found: InputFiles, reading: Reading) -> None:
        files, declared = zip(*map(_described, found.files), strict=True)
        self._attributes = attributes = declared[0]
        if any(others != attributes for others in declared):
            raise InputError(f"The parts of {found.name} declare different attributes.")
        self._read = partial(_read_columns, attributes)
        is_open = reading.layout is None and reading.item is None
        are_declared_flags = all(each.values and each.is_flag for each in attributes)
        leaves_out_unset = not any(TRUTHS.get(each.omitted.lower()) for each in attributes)
        is_whole = not reading.columns and (is_open or reading.layout == "one-hot")
        if is_whole and are_declared_flags and leaves_out_unset:
            # Each row is read as the list of its set cells, so a sparse file never becomes dense.
            self._read = partial(_read_set_cells, attributes)
            files = tuple(replace(f, format=replace(f.format, columns=(REST,))) for f in files)
            super().__init__(replace(found, files=files))
            self.options = {"layout": "baskets", "item": REST}
            return
        super().__init__(replace(found, files=files))
        if is_open:
            keys, columns = {*map(self.find, reading.basket)}, layout.sample_of(self).columns
            pairs = enumerate(zip(attributes, columns, strict=False))
            is_one_hot = all(
                each.is_flag if each.values else are_flags(column)
                for at, (each, column) in pairs
                if at not in keys
            )
            self.options = {"layout": "one-hot" if is_one_hot else "attributes"}

    def _reader(self) -> SplitReader:
        return self._read


def _described(file: Split) -> tuple[Split, list[Attribute]]:
    file, header = read_head(file)[0], b""
    for text in read_texts(file):
        header += text
        if data := _DATA.search(header, len(header) - len(text) - 1):
            break
    else:
        raise InputError(f"{file.name} has no @data line, which an ARFF file needs.")
    declarations = header[: data.start()].decode(errors="replace").replace("\r", "\n")
    found = re.findall(_ATTRIBUTE, declarations)
    if not found or any(kind.lower() == "relational" for _, kind in found):
        raise InputError(f"{file.name} must declare attributes, and none may be relational.")
    names = _DENSE.split(file.name, arrays.texts([name for name, _ in found])).to_pylist()
    values = _DENSE.split(file.name, arrays.texts([kind[1:-1] for _, kind in found])).to_pylist()
    attributes = [
        Attribute(name[0] or "?", [v or "" for v in listed] if kind.startswith("{") else None)
        for name, listed, (_, kind) in zip(names, values, found, strict=True)
    ]
    columns = tuple(each.name for each in attributes)
    text_format = TextFormat(",", data.end(), columns=columns, has_header=True)
    return replace(file, format=text_format), attributes


def _read_columns(
    attributes: Sequence[Attribute], split: Split, labels: Sequence[str]
) -> Iterator[list[pa.Array]]:
    omitted = arrays.texts([each.omitted for each in attributes])
    for found in _cells(split, len(attributes)):
        yield from found.in_columns(positions(split, labels), omitted)


def _read_set_cells(
    attributes: Sequence[Attribute], split: Split, labels: Sequence[str]
) -> Iterator[list[pa.Array]]:
    items = as_items(split.name, [each.name for each in attributes])
    for found in _cells(split, len(attributes)):
        truths = truths_of(found.values)
        for at in np.flatnonzero(truths > 1)[:1]:
            name, value = attributes[found.columns[at]].name, found.values[int(at)].as_py()
            raise InputError(f"{split.name} has {value!r} for {name}, which does not declare it.")
        yield [found.lists(truths == 1, items.take(arrays.to_arrow(found.columns)))]


def _cells(split: Split, width: int) -> Iterator[Cells]:
    for lines in lines_of(split):
        if pc.match_substring(lines, "%").true_count:
            lines = pc.replace_substring_regex(lines, *_COMMENT)
        lines = cells.as_text(lines).drop_null()
        is_sparse = pc.starts_with(lines, "{")
        if len(dense := lines.filter(pc.invert(is_sparse))):
            found = Cells.of(_DENSE.split(split.name, dense))
            _refuse_any(split.name, dense, np.diff(found.offsets) != width, width)
            yield found
        if len(sparse := lines.filter(is_sparse)):
            yield _sparse_cells(split.name, sparse, width)


def _sparse_cells(name: str, lines: pa.Array, width: int) -> Cells:
    offsets, places, values = Cells.of(_SPARSE.split(name, lines))
    is_empty = cells.flags(pc.match_substring_regex(lines, r"^\{\s*\}$"))
    lengths = np.diff(offsets)
    _refuse_any(name, lines, (lengths % 2 == 1) & ~is_empty, width)
    firsts = np.flatnonzero((places % 2 == 0) & ~np.repeat(is_empty, lengths))
    numbers = cells.as_numbers(values.take(arrays.to_arrow(firsts)), pa.float64())
    columns = np.where(cells.flags(pc.is_valid(numbers)), arrays.to_numpy(numbers), -1).astype(int)
    rows = np.repeat(np.arange(len(lines)), lengths // 2)
    is_odd = np.bincount(rows, (columns < 0) | (columns >= width), len(lines)) > 0
    _refuse_any(name, lines, is_odd, width)
    pairs = np.append(0, np.cumsum(lengths // 2))
    return Cells(pairs, columns, values.take(arrays.to_arrow(firsts + 1)))


def _refuse_any(name: str, lines: pa.Array, is_odd: np.ndarray, width: int) -> None:
    for at in np.flatnonzero(is_odd)[:1]:
        raise InputError(
            f"{name} has the row {cells.shown(lines[int(at)])!r}, which does not fit its {width} "
            "attributes. Correct it, and remove any weight."
        )
