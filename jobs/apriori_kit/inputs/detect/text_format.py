"""Decides from a text file's first lines how it is written, or says why it cannot."""

import codecs
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from apriori_kit.errors import InputError
from apriori_kit.inputs.cells import not_utf8
from apriori_kit.inputs.detect import sample
from apriori_kit.inputs.detect.sample import SAMPLE_ROWS, SEPARATORS, Row
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading

_SPMF_MARKS = ("-1", "-2")
_QUOTED = re.compile(r'"[^"]*"')
_PREAMBLE = re.compile(
    rb'(?:%s)?(?:"?sep=(.)"?\r?\n)?((?:@(?:CONVERTED_FROM_\w+|ITEM=.*|FILETYPE=.*|SOURCE=.*)\s+)*)'
    % codecs.BOM_UTF8
)


class TextFile(NamedTuple):
    name: str
    extension: str
    head: bytes  # These are the file's first lines, as UTF-8.
    separator: str | None  # The separator is known in advance only for a converted workbook.


@dataclass(frozen=True)
class TextFormat:
    """How a file is written. A file that is not text uses only `columns`."""

    separator: str | None = None  # None stands for any white space.
    header_bytes: int = 0  # The first row or basket starts at this byte.
    marks: tuple[str, ...] = ()  # These tokens are not items.
    names: dict[str, str] = field(default_factory=dict)  # SPMF's @ITEM lines name tokens.
    columns: tuple[str, ...] = ()  # Only a table has columns.
    has_header: bool = False

    def to_record(self) -> dict[str, Any]:
        return {"separator": self.separator or " ", "header": self.has_header}


def sniff(file: TextFile, reading: Reading, *, is_table: bool) -> tuple[TextFormat, list[Row]]:
    """The file's format, and its first rows if it is a table. `is_table` rules out baskets."""
    head = file.head
    preamble = _PREAMBLE.match(head)
    assert preamble
    start = preamble.end()
    stated = file.separator or reading.separator or (preamble[1] or b"").decode("latin-1")
    is_table |= bool(reading.basket) or reading.item is not None or bool(reading.where)
    is_table |= reading.layout not in (None, "baskets")
    if not (is_table or stated) and _is_fimi(head):
        return TextFormat(), []
    if is_table or reading.layout is None:
        separator, rows = _as_table(head, start, stated)
        if table := _find_columns(file, rows, separator, reading, is_table=is_table):
            _check_table(file.name, head, table[0])
            return table

    body = head[start : start + (1 << 16)].decode(errors="replace")
    lines = [line.strip(" ") for line in re.split(r"[\r\n]+", body, maxsplit=SAMPLE_ROWS)]
    lines = [line for line in lines[:-1] or lines if line.strip(SEPARATORS)]
    separator = stated or _find_separator(file.name, file.extension, lines)
    separator = None if separator == " " else separator
    rows = sample.first_rows(head, start, separator)
    if rows and separator and sample.has_numbered_names(rows):
        start = rows[0].end
    elif rows and reading.layout is None:
        _refuse_title(file.name, head, rows)
    elif rows and sample.has_column_names(rows):
        raise InputError(
            f"{file.name} starts with the header {', '.join(rows[0].cells)[:60]}, not a basket.\n"
            f"Name a column that holds no items with {option('basket')}, "
            f"or one that lists them with {option('item')}. "
            "If the rows differ in length, remove the header and any such column."
        )
    has_marks = separator is None and any(row.cells[-2:] == list(_SPMF_MARKS) for row in rows)
    names = dict(re.findall(r"@ITEM=([^=]+)=(.*\S)", preamble[2].decode(errors="replace")))
    marks = _SPMF_MARKS if has_marks else ()
    return TextFormat(separator, start, marks, names), []


def _is_fimi(head: bytes) -> bool:
    """Whether the text is whole numbers between spaces, and not just a matrix of 0 and 1."""
    others = head.partition(b"\n")[2].translate(None, b"01 \r\n")
    return others.isdigit() and not head.translate(None, b"0123456789 \r\n")


def _as_table(head: bytes, start: int, stated: str) -> tuple[str | None, list[Row]]:
    """The separator that gives the most rows an equal number of cells, and the rows it gives."""

    def evenness(choice: tuple[str | None, list[Row]]) -> tuple[bool, float, int]:
        width, share = sample.usual_width(choice[1])
        return width > 1, share, width

    marks = [stated] if stated else [mark for mark in SEPARATORS if mark.encode() in head]
    choices = [(mark, sample.first_rows(head, start, mark)) for mark in marks if mark != " "]
    best = max(choices, key=evenness, default=None)
    if best and (stated or evenness(best)[0]):
        return best
    return None, sample.first_rows(head, start, None)


def _find_columns(
    file: TextFile, rows: Sequence[Row], separator: str | None, reading: Reading, *, is_table: bool
) -> tuple[TextFormat, list[Row]] | None:
    if not rows:
        if is_table:
            raise InputError(f"{file.name} has no header and no rows.")
        return None
    named = [str(name).strip().casefold() for name in (*reading.basket, *reading.item_columns)]
    holds_names = (set(named) <= {cell.casefold() for cell in row.cells} for row in rows)
    by_number = bool(named) and all(name.isdigit() for name in named)
    at = next((at for at, holds in enumerate(holds_names) if holds), None)
    if named and at is not None and not (by_number and at):
        table = rows[at:]
    else:
        table = sample.below_title(rows) or rows
    if not is_table:
        # In a .csv file, spaces are more likely inside items than between columns.
        if separator is None and file.extension in (".csv", ".tsv"):
            return None
        if separator and sample.has_numbered_names(rows):
            return None
        if not (sample.has_header(table) or sample.is_headless_table(table)):
            return None
    is_headless = by_number if is_table else sample.is_headless_table(table)
    width = max(sample.usual_width(table)[0], 1)
    if is_headless and not sample.has_header(table):
        numbers = tuple(str(number + 1) for number in range(width))
        return TextFormat(separator, table[0].start, columns=numbers, has_header=False), [*table]
    header, below = table[0].cells, table[1:]
    if len(header) + 1 == width and any(row.cells[-1] for row in below):
        header = ["", *header]  # R writes no header cell for its column of row names.
    columns = (*header[:width], *[""] * (width - len(header)), *filter(None, header[width:]))
    return TextFormat(separator, table[0].end, columns=columns, has_header=True), [*below]


def _check_table(name: str, head: bytes, table: TextFormat) -> None:
    try:
        head[: table.header_bytes].decode()
    except UnicodeDecodeError:
        raise not_utf8(name) from None
    # Arrow reads a quote that follows a space as part of the item. Such quotes are the ones that
    # remain when the properly quoted cells are removed.
    if not table.separator or f"{table.separator} ".encode() not in head:
        return
    separator = re.escape(table.separator.encode())
    unquoted = re.sub(rb'(?m)(^|%s)"(?:[^"]|"")*"' % separator, rb"\1", head[table.header_bytes :])
    if re.search(rb'%s +"' % separator, unquoted):
        raise InputError(f"{name} has spaces between a separator and a quote. Remove them.")


def _find_separator(name: str, extension: str, lines: list[str]) -> str | None:
    unquoted = [_QUOTED.sub("", line) for line in lines]
    seen = Counter(mark for line in unquoted for mark in SEPARATORS if mark in line)
    if extension not in (".csv", ".tsv"):
        if "\t" in seen and any(
            " " in line and not sample.is_numbers(line.split()) for line in lines
        ):
            raise _ambiguous(name, "\t", " ")
        for mark, count in seen.most_common():
            if mark != "\t" and count > len(lines) // 10:
                raise _ambiguous(name, mark, " ")
        return None
    expected = "," if extension == ".csv" else "\t"
    if not seen:
        if any(" " in line for line in lines) and all(
            sample.is_numbers(line.split()) for line in lines
        ):
            return None
        return expected
    (commonest, most), *others = seen.most_common()
    if seen[expected] == most and (expected == "\t" or seen[";"] + seen["\t"] < most):
        return expected
    if others and others[0][1] * 2 > most:
        raise _ambiguous(name, commonest, others[0][0])
    return commonest


def _ambiguous(name: str, one: str, other: str) -> InputError:
    return InputError(
        f"The items of {name} could be split at {one!r} or at {other!r}. "
        f"Say which: {option(separator=one)} or {option(separator=other)}."
    )


def _refuse_title(name: str, head: bytes, rows: list[Row]) -> None:
    words_above_numbers = (
        len(rows) > 5
        and not sample.is_numbers(rows[0].cells)
        and all(sample.is_numbers(row.cells) for row in rows[4:])
    )
    gaps = [at for at in range(1, len(rows)) if rows[at].start > rows[at - 1].end]
    stands_apart = (
        len(rows) > 10 and len(gaps) == 1 and gaps[0] <= 4 and sample.is_first_row_new(rows)
    )
    line = head[rows[0].start : rows[0].end].decode(errors="replace").strip()
    if words_above_numbers or stands_apart or line.startswith("# "):
        raise InputError(
            f"{name} starts with {line[:60]!r}, which looks like a title and not a basket. "
            f"Remove it, or add {option(layout='baskets')} to mine it."
        )
