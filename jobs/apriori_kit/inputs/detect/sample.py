"""Splits a text file's first rows into cells, and judges whether they look like a table."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from apriori_kit.inputs.cells import BLANKS

SEPARATORS = ",;\t|"
SAMPLE_ROWS = 200
TRUTHS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n", "nan"), False),
}
KEY_NAME = r"basket|order|transaction|trans|txn|invoice|receipt|bill|cart|session|t?id"
ITEM_NAME = r"item|product|description|article|sku|stock ?code"

_TITLE_ROWS = 20
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_NUMBER = re.compile(r"-?\d+")
_MEASURE = re.compile(r"-?\d+([-/.:, T]\d+)*|true|false", re.IGNORECASE)
_NUMBERED = re.compile(r"(item|product|col(umn)?|v|x)[ _.]?\d+", re.IGNORECASE)
_COLUMN_NAME = re.compile(
    rf"({KEY_NAME}|{ITEM_NAME}|customer|member|user|col(umn)?|v|x)s?"
    r"(\(s\))?[ _.]?(id|no|number|name|description|\d+)?|date|time|quantity|price",
    re.IGNORECASE,
)


class Row(NamedTuple):
    cells: list[str]
    start: int  # `start` and `end` are byte offsets in the file.
    end: int


def first_rows(head: bytes, start: int, separator: str | None) -> list[Row]:
    """The first rows that are not blank, from the byte `start` on."""
    ends = [start]

    def lines() -> Iterator[str]:
        for line in _LINE.finditer(head, start):
            ends.append(line.end())
            yield line[0].decode(errors="replace")

    rows: list[Row] = []
    split = (
        csv.reader(lines(), delimiter=separator, skipinitialspace=True)
        if separator
        else map(str.split, lines())
    )
    with suppress(csv.Error):  # A cell that is too long for the csv module ends the sample.
        for cells in split:
            if any(cells := [cell.strip(BLANKS) for cell in cells] if separator else cells):
                rows.append(Row(cells, start, ends[-1]))
            start = ends[-1]
            if len(rows) == SAMPLE_ROWS:
                break
    return rows


def usual_width(rows: Sequence[Row]) -> tuple[int, float]:
    """The commonest number of cells, and the share of the rows that have it."""
    widths = Counter(len(row.cells) for row in rows)
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    return width, widths[width] / max(len(rows), 1)


def below_title(rows: Sequence[Row]) -> Sequence[Row]:
    """The rows from the header on.

    A title fills a few cells on the left, while a header fills the last column or most columns.
    """
    rows = list(itertools.dropwhile(_is_comment, rows))
    width = usual_width(rows)[0]
    used = {at for row in rows for at, cell in enumerate(row.cells[:width]) if cell}
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        filled = {at for at, cell in enumerate(row.cells) if cell}
        fills_most = len(filled) > max(2, len(used) // 2)
        if used and len(row.cells) >= width - 1 and (max(used) in filled or fills_most):
            return rows[at:]
    return rows


def is_numbers(cells: Sequence[str]) -> bool:
    return all(_NUMBER.fullmatch(cell) for cell in cells if cell)


def has_numbered_names(rows: Sequence[Row]) -> bool:
    """Whether the first row is like `Item 1, Item 2`, and no basket has such an item."""
    names = rows[0].cells
    numbers = [re.sub(r"\D", "", name) for name in names]
    counts_up = any(numbers == [str(first + n) for n in range(len(names))] for first in (0, 1))
    below = cells_below_first(rows)
    return (
        len(names) > 1
        and counts_up
        and bool(below)
        and all(map(_NUMBERED.fullmatch, names))
        and len(names) >= max(len(row.cells) for row in rows)
        and not any(map(_NUMBERED.fullmatch, below))
    )


def has_column_names(rows: Sequence[Row]) -> bool:
    """Whether the first row is like `TID, Items`, and no basket has such an item."""
    names = {*filter(None, rows[0].cells)}
    is_named = _share_of_column_names(names) == 1 and all(len(name) > 1 for name in names)
    return is_named and len(names) > 1 and len(rows) > 1 and is_first_row_new(rows)


def cells_below_first(rows: Sequence[Row]) -> set[str]:
    return {cell for row in rows[1:] for cell in row.cells}


def is_first_row_new(rows: Sequence[Row]) -> bool:
    """Whether none of the first row's values occurs in a later row."""
    return cells_below_first(rows).isdisjoint(filter(None, rows[0].cells))


def _share_of_column_names(names: Collection[str]) -> float:
    """The share of the names that are usual for columns, such as `order id` or `price`."""
    return sum(bool(_COLUMN_NAME.fullmatch(name)) for name in names) / max(len(names), 1)


def has_header(rows: Sequence[Row]) -> bool:
    """Whether the first row names columns. A table mined as baskets would give a wrong answer."""
    header = rows[0].cells
    names = [cell for cell in header if cell]
    without_repeats = [rows[0], *(row for row in rows if row.cells != header)]
    below = [row.cells for row in without_repeats[1:]]
    if not below:
        return False
    even = [cells for cells in below if len(cells) == len(header)]
    columns = list(zip(*even, strict=True)) if len(even) * 10 >= len(below) * 9 else []
    is_new, is_named = is_first_row_new(without_repeats), _share_of_column_names(names) > 1 / 2
    if is_named and (is_new or columns) and len({re.sub(r"\d", "", n) for n in names}) > 1:
        return True
    if len(columns) < 2:
        return is_named and is_new and is_numbers(below[0])
    if any(
        name and not _MEASURE.fullmatch(name) and _is_measures(column)
        for name, column in zip(header, columns, strict=True)
    ):
        return is_new or len(below) > 3
    is_categorical = (
        len(below) > 3
        and len(below) + 1 == len(rows)
        and not is_numbers(names)
        and any(len(set(column)) < len(column) for column in columns)
    )
    return (is_new and is_categorical) or (_is_flags(even) and not _is_flags([header, *even]))


def is_headless_table(rows: Sequence[Row]) -> bool:
    """Whether the rows are one-hot flags, or have a basket's number in front of each item."""
    cells = [row.cells for row in rows]
    width, share = usual_width(rows)
    if share < 1 or width < 2 or len(rows) < 4:
        return False
    keys, *others = zip(*cells, strict=True)
    if not _is_measures(keys) or len(set(keys)) < 2:
        return _is_flags(cells)
    has_words = any(not any(map(_MEASURE.fullmatch, column)) for column in others if any(column))
    groups = sum(1 for _ in itertools.groupby(keys))
    is_grouped = width == 2 and 10 <= groups == len(set(keys)) <= len(keys) * 2 // 3
    return has_words or is_grouped or _is_flags(cells)


def _is_measures(column: Sequence[str]) -> bool:
    return any(column) and all(_MEASURE.fullmatch(cell) for cell in column if cell)


def _is_flags(rows: Sequence[list[str]]) -> bool:
    """Whether all columns but one hold flags, and some row repeats a value, as no basket would."""
    if not any(len({*filter(None, row)}) < sum(map(bool, row)) for row in rows):
        return False
    columns = [{TRUTHS.get(cell.lower()) for cell in c if cell} for c in zip(*rows, strict=True)]
    flags = [truths for truths in columns if None not in truths]
    return len(flags) >= len(columns) - 1 > 1 and {True, False} == set().union(*flags)


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith("# ")
