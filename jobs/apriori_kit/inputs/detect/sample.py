"""An input's first rows, and the facts about them that speak for one reading or another."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

SEPARATORS = ",;\t|"
SAMPLE_ROWS = 200
TRUTHS = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y", "x"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n", "nan", "na", "?"), False),
}
KEY_NAME = r"basket|order|transaction|trans|txn|invoice|receipt|bill|cart|session|t?id"
ITEM_NAME = r"item|product|description|article|sku|stock ?code"
INDEX_NAME = r"|Unnamed: \d+|__index_level_\d+__"
TOTALS = r"(?i)(grand )?totals?:?|sum:?|summe|gesamt"
LIST = r"(?s)(?:(?:frozenset|set|array|list|c)\(.*\)|\[.*\]|\{.*\}|\((?:[^()]|'.*')*\))"

# A `yes` or an `f` may be an attribute's value, so only these show that a table is one-hot.
_PLAIN_FLAGS = {"", "1", "1.0", "1,0", "0", "0.0", "0,0", "true", "false", "x", "na", "nan"}
_MEASURE = re.compile(r"-?\d+([-/.:, T]\d+)*|true|false", re.IGNORECASE)
_DIGIT = re.compile(r"\d")

type Cells = Sequence[str]


@dataclass(frozen=True)
class Sample:
    rows: Sequence[Cells]  # These are the rows below the header.
    header: Cells | None = None
    extension: str = ""

    @cached_property
    def width(self) -> int:
        return usual_width(self.rows)[0] or len(self.header or ())

    @cached_property
    def is_even(self) -> bool:
        return self.width > 1 and usual_width(self.rows)[1] >= 0.9

    @cached_property
    def columns(self) -> list[Cells]:
        return [*itertools.zip_longest(*self.rows, fillvalue="")]

    @cached_property
    def names(self) -> list[str]:
        """What an option calls each column: its name, or else its number."""
        given = [*(self.header or ()), *[""] * len(self.columns)][: len(self.columns)]
        return [name or str(at + 1) for at, name in enumerate(given)]

    @cached_property
    def indexes(self) -> set[int]:
        """The columns that a header leaves unnamed, as it does a saved index."""
        return {at for at, name in enumerate(self.header or ()) if re.fullmatch(INDEX_NAME, name)}

    @cached_property
    def is_ragged(self) -> bool:
        """Whether the rows differ in length, or would without the empty cells at their ends."""
        lengths = Counter(len(row) - row.count("") for row in self.rows)
        has_gaps = any("" in row[: len(row) - row.count("")] for row in self.rows)
        is_padded = not has_gaps and max(lengths.values(), default=0) < len(self.rows) * 0.9
        return is_padded or not self.is_even

    @cached_property
    def has_columns(self) -> bool:
        """Whether a cell's place in its row matters, as it does in a table and in no basket."""
        rows = self.rows
        if not self.is_even or len(rows) < 2:
            return False
        skipped = self.indexes & {0}
        full = [{*c} for at, c in enumerate(self.columns) if all(c) and at not in skipped]
        if len({kind_of(column) for column in full} - {"mixed"}) > 1 and len(rows) > 2:
            return True
        repeating = sum(len({*filter(None, row)}) < len(row) - row.count("") for row in rows)
        if len(rows) < 4 or self.is_ragged:
            return bool(repeating) and are_flags(itertools.chain(*rows))
        return repeating * 4 > len(rows) or self.grouping_column is not None

    @cached_property
    def grouping_column(self) -> int | None:
        """The column whose values could be the keys of a long table with no header."""
        rows, is_narrow = self.rows, self.width <= 4
        distinct_rows = len({*map(tuple, rows)})
        for at, column in enumerate(self.columns[:3]):
            keys = {*column}
            if not all(keys) or distinct_rows <= max(len(keys) - 1, len(rows) // 2):
                continue
            others = {cell for row in rows for cell in row[-1 if at < self.width - 1 else 0 :][:1]}
            is_apart, is_numbered = keys.isdisjoint(others), all(map(_DIGIT.search, keys))
            is_grouped = len(keys) == len([*itertools.groupby(column)]) < distinct_rows
            if is_narrow:
                fewest = 2 if is_apart else 3 if is_numbered and len(rows) > 5 else len(rows)
            else:
                fewest = max(3, len(rows) // 20) if is_numbered else len(rows)
            is_many = is_narrow and len(rows) >= 20 and len(others) > 1
            is_many = is_many and (len(keys) > 1 or (is_numbered and self.width > 2))
            if (is_grouped and len(keys) >= fewest) or (
                is_many and (self.width == 2 or len(keys & others) * 4 < len(keys | others))
            ):
                return at
        return None

    def is_key(self, at: int) -> bool:
        """Whether each row has a value of its own in that column, which is unlike an item."""
        column = self.columns[at]
        if len({*filter(None, column)}) < len(column) or len(self.columns) <= at + 1:
            return False
        if self.header and re.fullmatch(rf"(?i)#|({KEY_NAME})s?|.*(id|no|number)", self.names[at]):
            return True
        rest = [cell for row in self.rows for cell in row[at + 1 :] if cell]
        parts = [re.fullmatch(r"(\D*)(\d{1,30})\D?", cell) for cell in column]
        numbers = [int(part[2]) for part in parts if part]
        is_counting = all(parts) and len({part[1] for part in parts if part}) == 1
        is_counting = is_counting and numbers == sorted(numbers) and len(column) >= 4
        is_apart = {*column}.isdisjoint(rest) and len(column) >= (4 if all(parts) else 8)
        is_unlike = all(map(_DIGIT.search, column)) and not any(map(_DIGIT.search, rest))
        recurs = 1 < len({*rest}) < len(rest)
        return (is_unlike and len(column) > 1 and len({*rest}) > 1) or (
            recurs and (is_counting or is_apart)
        )


def usual_width(rows: Sequence[Cells]) -> tuple[int, float]:
    """The commonest number of cells, and the share of the rows that have it."""
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    return width, widths[width] / max(len(rows), 1)


def kind_of(cells: Iterable[str]) -> str:
    """`integers`, other `measures` such as prices and dates, `words`, or `mixed`."""
    filled = {*cells} - {""}
    if filled and all(map(str.isdigit, filled)):
        return "integers"
    measures = sum(map(bool, map(_MEASURE.fullmatch, filled)))
    return (
        "mixed"
        if not filled or 0 < measures < len(filled)
        else "measures" * bool(measures) or "words"
    )


def are_measures(cells: Iterable[str]) -> bool:
    return kind_of(cells) in ("integers", "measures")


def are_words(cells: Iterable[str]) -> bool:
    filled = filter(None, cells)
    first = next(filled, "0")
    return not (_MEASURE.fullmatch(first) or any(map(_MEASURE.fullmatch, filled)))


def are_flags(cells: Iterable[str]) -> bool:
    return all(cell.lower() in _PLAIN_FLAGS for cell in {*cells})


def recurring_share(texts: Collection[str], separator: str | None) -> float:
    """The share of the texts' parts that are in several different texts, as items would be."""
    parts = Counter(part for text in {*texts} for part in {*map(str.strip, text.split(separator))})
    return sum(count > 1 for count in parts.values()) / max(len(parts), 1)
