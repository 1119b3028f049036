"""Drops the rows that fail a `where` condition, in the loading tasks.

A condition's value says whether cells are compared as numbers, as dates or as text. Cells of every
type are first written as text, so a frame and its CSV file give the same rows.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch
from apriori_kit.errors import InputError
from apriori_kit.inputs import cells
from apriori_kit.inputs.table import Reader, as_rows
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Condition

_FUNCTIONS = {
    "=": "equal",
    "!=": "equal",  # `_holds` negates the result.
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
}
_DATE = r"^\d{4}-\d\d(-\d\d( \d\d:\d\d.*)?)?$"
_SLASHED_DATE = re.compile(r"\d\d?[-/]\d\d?[-/]\d\d")
_CODE = re.compile(r"0\d+")
_FLOAT_DIGITS = 15  # A number with more digits is compared as a decimal, which is exact.


def matching_rows(
    read: Reader,
    name: str,
    conditions: Sequence[tuple[int, Condition]],
    kept: Sequence[int],
    part: int,
    batches: Iterator[Batch],
) -> Iterator[pa.RecordBatch]:
    """Yields the `kept` columns of the matching rows. Each condition comes with its column."""
    for rows in read(part, batches):
        columns = rows.columns
        matches = np.ones(len(rows), bool)
        for at, condition in conditions:
            # Rows that have failed are not looked at again, so their cells may hold anything.
            values = cells.plain(columns[at]).filter(cells.mask(matches))
            encoded = pc.dictionary_encode(values, null_encoding="encode")
            holds = _holds(name, condition, cells.as_text(encoded.dictionary))
            matches[matches.copy()] = holds[arrays.to_numpy(encoded.indices)]
        yield as_rows([cells.filtered(columns[at], cells.mask(matches)) for at in kept])


def _holds(name: str, condition: Condition, texts: pa.Array) -> Array:
    """An empty cell equals only an empty value, and is neither less nor greater than any."""
    is_equality = condition.operator in ("=", "!=")
    if condition.value:
        kind, left, right = _comparable(texts, condition.value, is_equality=is_equality)
        unread = texts.filter(pc.and_(pc.is_null(left), pc.invert(cells.is_missing(texts))))
        if kind and len(unread) and (kind != "a number" or not is_equality):
            raise InputError(
                f"{name} has {cells.shown(unread[0])!r} in the column {condition.column}, which "
                f"is not {kind}.\nCorrect such cells, or put a {option('where')} that drops "
                "their rows before this one."
            )
        holds = cells.flags(pc.call_function(_FUNCTIONS[condition.operator], [left, right]))
    else:
        holds = cells.flags(pc.is_null(texts))
    return ~holds if condition.operator == "!=" else holds


def _comparable(
    texts: pa.Array, value: str, *, is_equality: bool
) -> tuple[str, pa.Array, pa.Scalar]:
    """Returns the kind of value, the cells and the value. A cell of another kind becomes null."""
    given = arrays.texts([value])
    is_exact = sum(map(str.isdigit, value)) > _FLOAT_DIGITS
    kind = pa.decimal256(76, 30) if is_exact else pa.float64()
    number = cells.as_numbers(given, kind)[0]
    if number.is_valid and not (is_equality and _CODE.fullmatch(value)):
        return "a number", cells.as_numbers(texts, kind), number
    if (date := _as_dates(given)[0]).is_valid:
        # Cells are cut to the value's length, so `<=2024-01-31` includes the whole of that day.
        at_midnight = pc.replace_substring_regex(_as_dates(texts), r"^(.{10})$", r"\1 00:00:00")
        dates = pc.utf8_slice_codeunits(at_midnight, 0, len(date.as_py()))
        return "a date in the form 2024-01-31", dates, date
    if not is_equality and _SLASHED_DATE.match(value):
        raise InputError(f"The date {value} could be read in two ways. Write it as 2024-01-31.")
    return "", cells.with_plain_booleans(texts), cells.with_plain_booleans(given)[0]


def _as_dates(texts: pa.Array) -> pa.Array:
    """Dates as `2024-01-31 09:30`, which sorts in time. `1/2/2024` is ambiguous, and is null."""
    for pattern, replacement in (
        (r"^(\d\d?)\.(\d\d?)\.(\d{4})\b", r"\3-\2-\1"),
        (r"^(\d{4})/(\d\d?)/(\d\d?)", r"\1-\2-\3"),
        (r"(\d)T(\d)", r"\1 \2"),
        (r"([- ])(\d)\b", r"\10\2"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    is_date = pc.match_substring_regex(texts, _DATE)
    is_twelve_hours = pc.match_substring_regex(texts, "(?i)[ap]m$")
    return cells.without(texts, pc.or_(pc.invert(is_date), is_twelve_hours))
