"""Reads Orange's `.tab` files, whose header has three lines: names, types and roles."""

import re
from dataclasses import replace

from apriori_kit.inputs.detect import layout
from apriori_kit.inputs.detect.sample import are_flags
from apriori_kit.inputs.detect.text_format import TextFormat
from apriori_kit.inputs.files.lines import read_head
from apriori_kit.inputs.files.readers.line_table import LineTable
from apriori_kit.inputs.files.readers.text import TextSource, open_text
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.inputs.table import Table
from apriori_kit.inputs.written import CSV_QUOTES, Notation
from apriori_kit.options.reading import Reading

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?" + rb"([^\r\n]*)(?:\r\n?|\n)" * 3)
_TYPE = r"d|discrete|c|continuous|s|string|text|t|time|"
_ROLE = r"((c|class|m|meta|i|ignore|w|weight|\S+=\S*) *)*"
_NO_ITEMS = {"m", "meta", "i", "ignore", "w", "weight"}


def open_tab(found: InputFiles, reading: Reading) -> Table | TextSource:
    """A `.tab` file with no such header is ordinary text."""
    described = [each for file in found.files if (each := _described(file))]
    if len(described) < len(found.files) or reading.header is False:
        return open_text(found, reading)
    table = LineTable(replace(found, files=[file for file, _ in described]))
    table.remarks = described[0][1]
    if reading.layout is None and reading.item is None:
        unread = {*table.remarks, *map(table.find, reading.basket)}
        columns = enumerate(layout.sample_of(table).columns)
        is_one_hot = all(are_flags(column) for at, column in columns if at not in unread)
        table.options = {"layout": "one-hot" if is_one_hot else "attributes"}
    return table


def _described(file: Split) -> tuple[Split, set[int]] | None:
    """The file with its format, and the columns whose role says that they hold no items."""
    file, head = read_head(file)
    if not (header := _HEADER.match(head)):
        return None
    lines = (line.decode(errors="replace").split("\t") for line in header.groups())
    names, types, roles = ([cell.strip() for cell in line] for line in lines)
    # A type may also list a column's values, with spaces between them.
    are_types = all(re.fullmatch(_TYPE, kind) or " " in kind for kind in types) and any(types)
    if not (are_types and len(types) == len(names) and all(re.fullmatch(_ROLE, r) for r in roles)):
        return None
    notation = Notation("\t", CSV_QUOTES, gaps=("?", "~"))
    text = TextFormat("\t", header.end(), columns=tuple(names), has_header=True, notation=notation)
    remarks = {at for at, role in enumerate(roles) if _NO_ITEMS & {*role.split()}}
    return replace(file, format=text), remarks
