"""Finds a text file's header, and tells it from a title above it and from a first basket."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from apriori_kit.inputs.cells import MISSING
from apriori_kit.inputs.detect.sample import (
    ITEM_NAME,
    KEY_NAME,
    TRUTHS,
    Cells,
    Sample,
    are_flags,
    are_measures,
    kind_of,
    usual_width,
)

_TITLE_ROWS = 20
_NUMBERED = r"(?i)(item|product|col(umn)?|v|x)[ _.]?\d+"
_ITEMS = rf"(?i)({ITEM_NAME}|{KEY_NAME})s?(\(s\))?[ _.]?(list|set|id|no|number|name|description)?s?"
_OTHERS = r"(?i)(customer|member|user)s?[ _.]?(id|no|number|name)?|date|time|quantity|price"


def first_below_title(rows: Sequence[Cells]) -> int:
    """A title fills a few cells on the left, while a header fills the last column or most."""
    width = usual_width(rows)[0]
    used = {at for row in rows for at, cell in enumerate(row[:width]) if cell}
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        filled = {at for at, cell in enumerate(row) if cell}
        fills_most = len(filled) > max(2, len(used) // 2)
        if used and len(row) >= width - 1 and (max(used) in filled or fills_most):
            is_fuller = len([*filter(None, rows[min(at + 1, len(rows) - 1)])]) > len(filled)
            # A row that names groups of columns may stand above the header.
            return at + (is_fuller and "" in row and is_header(rows[at + 1 :]))
        if are_measures(row) or are_flags(row):
            break
    return 0


def names_items(header: Cells) -> bool:
    """Whether the header is like `items`, `Item 1, Item 2` or `0, 1, 2`."""
    names = [*filter(None, header)]
    is_numbered = all(re.fullmatch(_NUMBERED, name) for name in names) or _counts_up(names)
    return is_numbered or (len(names) == 1 and bool(re.fullmatch(_ITEMS, names[0])))


def names_a_key(header: Cells) -> bool:
    """Whether the header is like `TID, Items`."""
    return len(header) == 2 and bool(re.fullmatch(_ITEMS, header[0])) and names_items(header[1:])


def is_header(rows: Sequence[Cells]) -> bool:
    """Whether the first row cannot well be anything but a header."""
    first, below = rows[0], Sample([row for row in rows[1:] if row != rows[0]])
    names, cells = [*filter(None, first)], {*itertools.chain(*below.rows)}
    if not (names and cells):
        return False
    is_new, pairs = cells.isdisjoint(names), [*zip(first, below.columns, strict=False)]
    is_widest = len(first) >= len(below.columns)
    if is_widest and _is_above_flags(first, below):
        return True
    if are_measures(names):
        has_words = any(name and kind_of(column) == "words" for name, column in pairs)
        return _counts_up(names) and is_widest and (has_words or not first[0])
    numbered = [name for name in names if re.fullmatch(_NUMBERED, name)]
    if numbered and any(re.fullmatch(_NUMBERED, cell) for cell in cells):
        numbered = []
    usual = [n for n in names if re.fullmatch(_ITEMS, n) or re.fullmatch(_OTHERS, n)] + numbered
    if len(usual) * 2 > len(names) and (is_new or (below.is_even and len(usual) > 1)):
        return len(names) > 1 or names_items(first)
    return any(
        not re.search(r"^$|\d{3}", name) and name not in MISSING and kind_of([name]) == "words"
        for name, column in (pairs if below.is_even else pairs[: not are_measures(cells)])
        if are_measures(column) and name not in cells and (is_new or len(column) > 3)
    ) and (len(first) >= below.width - 1 or not below.is_even)


def has_header(rows: Sequence[Cells], layout: str | None) -> bool | None:
    """Whether the first row is a header in that layout, or None if the rows do not show it."""
    if is_header(rows):
        return True
    first, below = rows[0], Sample([row for row in rows[1:] if row != rows[0]])
    names, cells = [*filter(None, first)], {*itertools.chain(*below.rows)}
    pairs = [(name, column) for name, column in zip(first, below.columns, strict=False) if name]
    recurring = sum(name in column for name, column in pairs)
    is_new, could_count = cells.isdisjoint(names), _counts_up(names) and names[0] == "0"
    if layout == "one-hot":
        if not all(name.lower() in TRUTHS or are_measures([name]) for name in names):
            return True
        if len({*names}) < len(names) or (are_flags(names) and not could_count):
            return False
        return True if is_new or (not are_flags(names) and are_flags(cells)) else None
    if layout in ("attributes", "long"):
        alike = sum(name in column or _is_like(name, column) for name, column in pairs)
        if not alike:
            return True if layout == "attributes" else None if pairs else False
        if could_count and not recurring:
            return None
        is_sure = alike * 2 > len(pairs) and (recurring or kind_of(names) != "integers")
        return False if is_sure or layout == "long" else None
    is_above_columns = below.is_even and len(first) == below.width
    if could_count and is_above_columns and ("" in cells or (not recurring and len(rows) > 3)):
        return None
    if not is_new or are_measures(names) or not 4 <= len(below.rows) == len(rows) - 1:
        return False
    if is_above_columns:
        is_categorical = any(len({*column}) < len(column) for column in below.columns)
        if is_categorical and all(first) and not any(_is_like(*pair) for pair in pairs):
            return None
    return None if layout is None and _is_title(first, below) else False


def _is_above_flags(first: Cells, below: Sample) -> bool:
    """Whether most columns hold only flags, which some row repeats or has after a gap."""
    spelled = {
        cell for cell in {*itertools.chain(*below.rows)} if not cell or cell.lower() in TRUTHS
    }
    places = [at for at, column in enumerate(below.columns) if spelled.issuperset(column)]
    names = {first[at] for at in places} - {""}
    if len(places) * 2 <= len(below.columns) or all(name.lower() in TRUTHS for name in names):
        return False
    if any(name in spelled and not name.isdigit() for name in names):
        return False
    rows = ([row[at] for at in places if at < len(row)] for row in below.rows)
    return any(
        len({*filter(None, row)}) < len(row) - row.count("") or (not row[0] and any(row))
        for row in filter(None, rows)
    )


def _is_title(first: Cells, below: Sample) -> bool:
    """Whether a first row of new words is unlike all the baskets below it."""
    counts = Counter(itertools.chain(*below.rows))
    is_only_new = all(any(counts[cell] > 1 for cell in row if cell) for row in below.rows[3:])
    has_digits = any(map(str.isdigit, "".join(first)))
    return (
        are_measures(itertools.chain(*below.rows[3:]))
        or ("" in first and "" not in counts)
        or (is_only_new and len(below.rows) >= 10 and not (has_digits and below.is_key(0)))
    )


def _is_like(name: str, column: Cells) -> bool:
    """Whether a value with digits is written as the column's values are, as `A7` and `A12` are."""
    shapes = {re.sub(r"\d+", "0", cell) for cell in column}
    has_same_length = len(name) >= 8 and {*map(len, column)} == {len(name)}
    return any(map(str.isdigit, name)) and (has_same_length or re.sub(r"\d+", "0", name) in shapes)


def _counts_up(names: Cells) -> bool:
    counted = ([str(first + n) for n in range(len(names))] for first in (0, 1))
    return len(names) > 1 and [*names] in counted
