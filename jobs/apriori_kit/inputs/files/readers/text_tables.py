"""Gives the parts of a table in text their columns, and picks the reader that suits their rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

from apriori_kit.errors import InputError
from apriori_kit.inputs.cells import not_utf8
from apriori_kit.inputs.detect.sample import TOTALS, Sample
from apriori_kit.inputs.detect.text_format import first_rows
from apriori_kit.inputs.files.lines import read_tail
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.inputs.table import Table
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.files.readers.csv_table import CsvTable
lazy from apriori_kit.inputs.files.readers.line_table import LineTable, open_rows_of_items
lazy from apriori_kit.inputs.files.readers.text import Part


def open_table(found: InputFiles, parts: Sequence[Part], reading: Reading) -> Table:
    samples = [part.sniffed.sample for part in parts]
    found = replace(found, files=[_described(part, reading) for part in parts])
    formats = [file.format for file in found.files]
    if reading.layout == "baskets" and reading.item is None:
        is_even = all(
            len(row) == len(text.columns) == len(formats[0].columns)
            for text, sample in zip(formats, samples, strict=True)
            for row in sample.rows
        )
        if not is_even or any(text.notation or text.padding for text in formats):
            return open_rows_of_items(found, reading)
    elif reading.layout == "one-hot" and any(map(_is_trimmed, samples)):
        return LineTable(found)
    for part in parts:
        _check_quotes(part)
    return CsvTable(found, samples[0].rows, reading)


def _described(part: Part, reading: Reading) -> Split:
    file, head, (text, sample, _) = part
    try:
        head[: text.header_bytes].decode()
    except UnicodeDecodeError:
        raise not_utf8(file.name) from None
    if not (sample.rows or sample.header or text.notation):
        raise InputError(f"{file.name} has no header and no rows.")
    header, width = [*(sample.header or ())], sample.width
    named = max((at + 1 for at, name in enumerate(header) if name), default=0)
    if reading.layout == "one-hot" and _is_trimmed(sample):
        width = named or len(sample.columns)
    elif reading.layout == "baskets" and reading.item is None:
        width = max(len(sample.columns), named)
    columns = [*header[:width], *[""] * (width - len(header)), *filter(None, header[width:])]
    numbered = {*map(str, reading.columns)}
    for at, name in enumerate(columns):
        is_read = not header or str(at + 1) in numbered or (at and reading.layout == "baskets")
        columns[at] = str(at + 1) if is_read and not name else name
    totals = _totals_byte(file, head, sample) if header else None
    return replace(file, format=replace(text, columns=tuple(columns), totals_byte=totals))


def _is_trimmed(sample: Sample) -> bool:
    """Whether rows lack their last cells, as they do where only the set cells are written."""
    width = len([*filter(None, sample.header)]) if sample.header else len(sample.columns)
    return any(len(row) < width + (0 in sample.indexes) for row in sample.rows)


def _totals_byte(file: Split, head: bytes, sample: Sample) -> int | None:
    """Where the file's last row starts, if it says `Total` in a column of keys or beside a gap."""
    start, tail = read_tail(file, head)
    last = re.search(rb"[\r\n]([^\r\n]*\w[^\r\n]*)[\s,;|]*\Z", tail[-(1 << 12) :])
    if not last or not re.search(rb"(?i)total|sum|gesamt", last[1]):
        return None
    for cells, _, _ in first_rows(last[1], 0, file.format.separator):
        at, label = next((at, cell) for at, cell in enumerate(cells) if cell)
        above = [row for row in sample.rows if row != cells and len(row) > at]
        is_numbered = all(re.search(r"\d", row[at]) for row in above)
        has_gap = "" in cells and all(map(all, above))
        if above and re.fullmatch(TOTALS, label) and (is_numbered or has_gap):
            return start + max(len(tail) - (1 << 12), 0) + last.start(1)
    return None


def _check_quotes(part: Part) -> None:
    """Arrow reads a quote that follows a space as part of the item, so such a file is refused."""
    file, head, (text, _, _) = part
    if text.separator in (None, " ") or f"{text.separator} ".encode() not in head:
        return
    separator = re.escape(f"{text.separator}".encode())
    unquoted = re.sub(rb'(?m)(^|%s)"(?:[^"]|"")*"' % separator, rb"\1", head[text.header_bytes :])
    if re.search(rb'%s +"' % separator, unquoted):
        raise InputError(f"{file.name} has spaces between a separator and a quote. Remove them.")
