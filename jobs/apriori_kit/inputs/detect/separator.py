"""Finds the character between a text file's cells."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from apriori_kit.inputs.detect import header
from apriori_kit.inputs.detect.sample import (
    SEPARATORS,
    Cells,
    are_measures,
    recurring_share,
    usual_width,
)
from apriori_kit.inputs.table import loosely
from apriori_kit.options.reading import Reading

SPACE = " "

type RowsAt = Callable[[str], Sequence[Cells]]
"""Gives the file's first rows as a separator would split them."""


def fitting(
    lines: Sequence[str], rows_at: RowsAt, extension: str, given: Reading, *, ends_in_tabs: bool
) -> list[str]:
    """The one or two separators that fit the lines."""
    text = "\n".join(lines)
    marks = [mark for mark in SEPARATORS if mark in text]
    if found := _between_columns(lines, marks, rows_at, extension, given):
        return [found]
    unquoted = re.sub(r'"[^"]*"', '""', text).splitlines()
    seen = Counter(mark for line in unquoted for mark in marks if mark in line)
    expected = {".csv": ",", ".tsv": "\t"}.get(extension)
    if seen:
        return _commonest(seen, expected) if expected else _mark_or_space(seen, lines)
    if has_spaced_quotes(text) or not (expected or marks or ends_in_tabs):
        return [SPACE]
    # Lines with no separator are either baskets of words, or have one item each.
    alone, share = expected or [*marks, "\t"][0], recurring_share(lines, None)
    if SPACE not in text or '"' in text:
        return [alone]
    if share > 1 / 2 or are_measures(text.split()):
        return [SPACE]
    return [SPACE, alone] if share else [alone]


def has_spaced_quotes(text: str) -> bool:
    """Whether spaces stand between quoted cells, as in `"green tea" jam`."""
    return '"' in text and bool(re.search(r'(?m)^"[^"\n]*" +\S|\S +"[^"\n]*"$', text))


def _between_columns(
    lines: Sequence[str], marks: Sequence[str], rows_at: RowsAt, extension: str, given: Reading
) -> str | None:
    """The separator of a table: it gives the named columns, or even rows under a header."""
    named, words = {*map(loosely, given.columns)}, [line.split() for line in lines[:20]]

    def has_names(rows: Sequence[Cells]) -> bool:
        return any(named <= {*map(loosely, row)} for row in rows)

    is_by_name = bool(named) and not any(map(str.isdigit, named))
    if is_by_name and has_names(words) and not any(has_names(rows_at(mark)) for mark in marks):
        return SPACE
    is_table = bool(named) or given.layout not in (None, "baskets")
    evenness = {mark: usual_width(rows_at(mark))[::-1] for mark in marks}
    if even := [mark for mark, (share, width) in evenness.items() if share >= 0.5 and width > 1]:
        best = max(even, key=evenness.__getitem__)
        if is_table and evenness[best][0] >= 0.9:
            return best
        shares = sorted(evenness[mark][0] for mark in marks if evenness[mark][1] > 1)
        if len(marks) > 1 and len(lines) > 2 and shares[-1] == 1 > max(shares[:-1], default=0):
            return best  # The other marks are inside cells.
        rows = rows_at(best)
        if header.is_header(rows[header.first_below_title(rows) :]):
            return best
    has_quotes = any('"' in line for line in lines)
    if [*marks] == ["\t"] and (has_quotes or any("" in row[:-1] for row in rows_at("\t"))):
        return "\t"  # White space has no quotes, and no empty cells.
    if is_table and {*marks} <= {"\t"} and extension != ".tsv" and not has_quotes:
        width, share = usual_width([line.split() for line in lines])
        return SPACE if width > 1 and share >= 0.9 else None
    return None


def _commonest(seen: Counter[str], expected: str) -> list[str]:
    """`seen` has the number of lines that hold each mark. The expected one wins most ties."""
    ranked = seen.most_common(2)
    most = ranked[0][1]
    if seen[expected] == most and (expected == "\t" or seen[";"] + seen["\t"] < most):
        return [expected]
    return [mark for mark, count in ranked if count * 2 > most]


def _mark_or_space(seen: Counter[str], lines: Sequence[str]) -> list[str]:
    """A mark wins if it leaves no spaces inside items, or far fewer items that occur only once."""

    def rare(separator: str | None) -> int:
        parts = Counter(part.strip() for line in lines for part in line.split(separator))
        return sum(count == 1 for count in parts.values())

    for mark, count in seen.most_common():
        parts = {part.strip() for line in lines for part in line.split(mark)}
        has_spaces = any(len(part.split()) > 1 for part in parts)
        if mark == "\t" and (not has_spaces or are_measures(" ".join(parts).split())):
            continue
        if not has_spaces or rare(mark) * 2 < rare(None):
            return _commonest(seen, mark)
        if mark == "\t" or count > len(lines) // 10:
            return [mark, SPACE]
    return [SPACE]
