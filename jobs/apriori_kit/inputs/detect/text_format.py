"""Decides from a text file's first lines how it is written, or says which options would tell."""

import codecs
import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, NamedTuple

from apriori_kit.errors import InputError
from apriori_kit.inputs.cells import BLANKS, MISSING
from apriori_kit.inputs.detect import header, readings, separator
from apriori_kit.inputs.detect.readings import BASKETS, Fit, Options, UnclearError
from apriori_kit.inputs.detect.sample import (
    LIST,
    SAMPLE_ROWS,
    SEPARATORS,
    TOTALS,
    TRUTHS,
    Cells,
    Sample,
    are_flags,
    are_measures,
    usual_width,
)
from apriori_kit.inputs.table import listed, loosely
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.written import Notation, in_brackets

_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# Long lines of words or numbers give as much evidence in fewer rows, and cost more to judge.
_ENOUGH_WORDS, _FEWEST_ROWS = 800, 40
_PREAMBLE = re.compile(
    rb'(?:%s)?(?:"?sep=(.)"?[,;]*\r?\n)?((?:\s*(?:"?[#%%] [^\r\n]*|[#%%](?=[\r\n])'
    rb"|@(?:CONVERTED_FROM_|ITEM=|FILETYPE=|SOURCE=)[^\r\n]*)(?:\r\n?|\n|$))*)" % codecs.BOM_UTF8
)
_SPMF_MARKS = ("-1", "-2")
_UTILITIES = r"\d+( +\d+)* *: *-?[\d.]+ *:( *-?[\d.]+)+(:\d+)?"
_KEY_BEFORE_LIST = r"^[\w#-]*\d\w*[ :,]+([\[{])"
_OTHER_FORMATS = {
    r"```": "a Markdown fence. Remove the fences around the data",
    r"""\[?\s*\{\s*"[^"]*"\s*:|\[\s*\[""": "JSON. Give it a name that ends in .json",
    r"(?i)@relation\b": "ARFF. Give it a name that ends in .arff",
}


class TextFile(NamedTuple):
    name: str
    extension: str
    head: bytes  # These are the file's first lines, as UTF-8.
    separator: str | None  # The separator is known in advance only for a converted workbook.


class Row(NamedTuple):
    cells: list[str]
    start: int  # `start` and `end` are byte offsets in the file.
    end: int


@dataclass(frozen=True)
class TextFormat:
    """How a file is written. A file that is not text uses only `columns`."""

    separator: str | None = None  # None is any white space, and ' ' has quoted cells.
    header_bytes: int = 0  # The first row or basket starts at this byte.
    totals_byte: int | None = None  # A last row of totals starts at this byte.
    marks: tuple[str, ...] = ()  # These tokens are not items.
    names: dict[str, str] = field(default_factory=dict)  # SPMF's @ITEM lines name tokens.
    columns: tuple[str, ...] = ()
    has_header: bool = False
    padding: str = ""  # This word fills up the rows that have few items.
    notation: Notation | None = None  # Lines in a notation, such as `{a, b}`, have no columns.

    def to_record(self) -> dict[str, Any]:
        record = {"separator": self.separator or " ", "header": self.has_header}
        more = {"padding": self.padding, "totals": self.totals_byte is not None}
        return record | {name: value for name, value in more.items() if value}


class Sniffed(NamedTuple):
    format: TextFormat
    sample: Sample
    options: Options  # The file shows these, and the user did not have to give them.


def sniff(file: TextFile, given: Reading) -> Sniffed:
    if not (file.separator or given.separator) and _has_only_spaced_numbers(file.head):
        return _as_rows(file, first_rows(file.head, 0, None), None, given)
    preamble = _PREAMBLE.match(file.head)
    assert preamble
    start = preamble.end()
    if given.columns and not any(map(str.isdigit, map(str, given.columns))):
        comment = loosely(preamble[2].decode(errors="replace").strip().rpartition("\n")[2])
        if all(loosely(name) in comment for name in given.columns):  # It is a header like `# of`.
            start = preamble.start(2)
    whole_lines = first_rows(file.head, start, "\n")
    lines = [row.cells[0] for row in whole_lines]
    for pattern, cause in _OTHER_FORMATS.items():
        if re.match(pattern, "\n".join(lines[:2])):
            raise InputError(f"{file.name} starts with {cause}.")
    stated = file.separator or given.separator or (preamble[1] or b"").decode("latin-1")
    if given.layout in (None, "baskets") and given.item is None and not given.where:
        names = dict(re.findall(r"@ITEM=([^=]+)=(.*\S)", preamble[2].decode(errors="replace")))
        if found := _in_a_notation(file, whole_lines, stated, given, names):
            return Sniffed(replace(found, names=names), Sample([]), BASKETS | {"basket": ()})
    split_at = cache(partial(first_rows, file.head, start))
    choices = (
        [stated]
        if stated
        else separator.fitting(
            lines,
            lambda mark: [row.cells for row in split_at(mark)],
            file.extension,
            given,
            ends_in_tabs=b"\t" in file.head,
        )
    )
    if len(choices) > 1:
        cause = f"The lines of {file.name} could be split at {choices[0]!r} or at {choices[1]!r}."
        raise UnclearError(cause, [{"separator": choice} for choice in choices])
    is_white_space = choices == [" "] and not separator.has_spaced_quotes("\n".join(lines))
    mark = None if is_white_space else choices[0]
    if not (rows := split_at(mark)):
        return Sniffed(TextFormat(mark, start), Sample([]), BASKETS)
    return _as_rows(file, rows, mark, given)


def _has_only_spaced_numbers(head: bytes) -> bool:
    """Such a file can have no preamble, notation or other separator, so those need no search."""
    return b" " in head and not head.translate(None, b"0123456789 \r\n") and not head.isspace()


def first_rows(head: bytes, start: int, separator: str | None) -> list[Row]:
    """The first rows that are not blank. With a line feed as separator, each is one cell."""
    ends = [start]

    def lines() -> Iterator[str]:
        for line in _LINE.finditer(head, start):
            ends.append(line.end())
            yield line[0].decode(errors="replace")

    rows: list[Row] = []
    words = 0
    split: Iterator[list[str]] = ([line] if separator else line.split() for line in lines())
    if separator not in (None, "\n"):
        split = csv.reader(lines(), delimiter=separator or ",", skipinitialspace=True)
    with suppress(csv.Error):  # A cell that is too long for the csv module ends the sample.
        for cells in split:
            if any(cells := [cell.strip(BLANKS) for cell in cells] if separator else cells):
                rows.append(Row(cells, start, ends[-1]))
            start = ends[-1]
            words += 0 if separator else len(cells)
            if len(rows) >= (_FEWEST_ROWS if words > _ENOUGH_WORDS else SAMPLE_ROWS):
                break
    return rows


def _in_a_notation(
    file: TextFile, rows: Sequence[Row], stated: str, given: Reading, names: dict[str, str]
) -> TextFormat | None:
    """The format of a file whose lines are baskets in SPMF's, Orange's or a language's notation."""
    lines = [line for row in rows if (line := row.cells[0].rstrip(SEPARATORS))]
    if not lines:
        return None
    start = rows[0].end if given.header else rows[0].start
    if all(re.fullmatch(_UTILITIES, line) for line in lines):
        return TextFormat(None, start, notation=Notation(" ", rewrites=((":.*", ""),)))
    if names or any(line.endswith(" -1 -2") for line in lines):
        has_marks = any(line.endswith(" -1 -2") for line in lines)
        parts = (part for line in lines for part in line.split(" -1"))
        if has_marks and not given.layout and any(len(part.split()) > 1 for part in parts):
            cause = f"{file.name} holds SPMF sequences with several items between two marks."
            raise UnclearError(
                f"{cause} Mining a whole sequence as one basket ignores them.", [BASKETS]
            )
        return TextFormat(stated.strip(" ") or None, start, marks=_SPMF_MARKS * has_marks)
    if file.extension == ".basket" and any("," in line or "=" in line for line in lines):
        quantities = (r"(^|,)[^,=]*=\s*0(\.0*)?\s*(,|$)", r"\1"), (r"=\s*[\d.]+\s*(,|$)", r"\1")
        return TextFormat(",", start, notation=Notation(rewrites=(quantities[0], *quantities)))
    lists = (re.sub(_KEY_BEFORE_LIST, r"\1", line) for line in lines[len(lines) > 1 :])
    if all(
        re.fullmatch(LIST, text) and not re.search(r"[\]}][\s,;]*[\[{]", text) for text in lists
    ):
        lists_below = [re.sub(_KEY_BEFORE_LIST, r"\1", line) for line in lines]
        has_header = given.header or not re.fullmatch(LIST, lists_below[0])
        if has_header and given.header is False:
            return None
        names_line = re.split(r"[,;\s]+", lines[0])
        if has_header and not (given.header or header.is_header([names_line, lines[1:]])):
            cause = f"{file.name} starts with {lines[0][:60]}, which may be a header."
            raise UnclearError(cause, [{"header": True}])
        notation = in_brackets(
            lists_below[has_header:], ((r"[\s,;]+$", ""), (_KEY_BEFORE_LIST, r"\1"))
        )
        start = rows[0].end if has_header else start
        return TextFormat(notation.separator, start, has_header=has_header, notation=notation)
    return None


def _as_rows(file: TextFile, rows: Sequence[Row], mark: str | None, given: Reading) -> Sniffed:
    """Finds the header, and then the layout if the options leave it open."""
    layout = (
        "long" if given.basket and given.item is not None and not given.layout else given.layout
    )
    cells, padding = [row.cells for row in rows], ""
    if layout in (None, "baskets") and given.item is None and file.extension != ".data":
        padding = _padding(file.head, rows)
        cells = [_without_padding(row, padding) for row in cells] if padding else cells
    at, has_header = _find_header(rows, cells, layout, given)

    def sample_with(has_header: bool) -> Sample:
        if not has_header:
            return Sample(cells[at:], None, file.extension)
        below = [row for row in cells[at + 1 :] if row != cells[at]]
        if (
            len(below) > 1
            and re.fullmatch(TOTALS, below[-1][0])
            and are_measures(r[0] for r in below[:-1])
        ):
            below.pop()
        names, (width, share) = cells[at], usual_width(below)
        has_row_names = share >= 0.9 and (
            layout in ("long", "attributes")
            or (Sample(below).is_key(0) and not header.names_a_key(names))
            or (layout == "one-hot" and not are_flags(row[0] for row in below))
        )
        if len(names) + 1 == width and has_row_names and any(row[-1] for row in below):
            names = ["", *names]  # R writes no header cell for its column of row names.
        return Sample(below[_has_units(below) :], names, file.extension)

    sample, options = sample_with(bool(has_header)), dict[str, Any]()
    is_open = not readings.is_settled(given)
    if has_header is None:
        candidates = [
            fit.options | {"header": each}
            for each in (True, False)
            for fit in (_offered(sample_with(each), given) if is_open else [Fit({})])
        ]
        cause = f"{file.name} starts with {listed(cells[at], most=6)}, which may be a header."
        raise UnclearError(cause, candidates)
    if is_open or (layout == "baskets" and given.item is None):
        fits = readings.fitting(sample, given)
        if len(fits) == 1 and fits[0].is_evident:
            options = fits[0].options
        elif is_open or (has_header and given.header is None and _name_columns(fits)):
            offered = [fit.options for fit in _offered(sample, given)]
            settling = [BASKETS | {"header": True}] * (
                (has_header and sample.is_ragged) or not is_open
            )
            raise UnclearError(_unclear(file.name, sample), [*offered, *settling])
    if layout == "baskets" and _runs_past_header(sample, given):
        options = {"item": None, "basket": [*filter(None, cells[at][:-1])]}
    skipped = at + has_header + (has_header and _has_units(cells[at + 1 :]))
    start = rows[skipped - 1].end if skipped else rows[0].start
    padding *= options.get("layout", layout) == "baskets"
    text = TextFormat(mark, start, has_header=has_header, padding=padding)
    return Sniffed(text, sample, options)


def _runs_past_header(sample: Sample, given: Reading) -> bool:
    """Whether the item column is the header's last, and its lists were written without quotes."""
    names = [*(sample.header or ())]
    is_last = bool(names) and loosely(given.item) in (loosely(names[-1]), str(len(names)))
    return is_last and given.item is not None and any(any(row[len(names) :]) for row in sample.rows)


def _offered(sample: Sample, given: Reading) -> list[Fit]:
    fits = readings.fitting(sample, given)
    return fits + [Fit(BASKETS)] * (not given.layout and (sample.header is None or not fits))


def _name_columns(fits: Sequence[Fit]) -> bool:
    return any(fit.options.keys() & {"basket", "item"} for fit in fits)


def _unclear(name: str, sample: Sample) -> str:
    if sample.header:
        return f"{name} is a table with the columns {listed(sample.header)}."
    return f"{name} has no header, and its rows may not be baskets."


def _find_header(
    rows: Sequence[Row], cells: Sequence[Cells], layout: str | None, given: Reading
) -> tuple[int, bool | None]:
    """The first row below any title, and whether that row is a header."""
    width = max(map(len, cells))
    named = {*map(loosely, given.columns)} - {str(at + 1) for at in range(width)}
    is_table = layout not in (None, "baskets")
    if given.header is False:
        return header.first_below_title(cells) if is_table else 0, False
    if named:
        holding = (at for at, row in enumerate(cells) if named <= {*map(loosely, row)})
        return next(holding, header.first_below_title(cells) if is_table else 0), True
    at = header.first_below_title(cells)
    above, below = {*itertools.chain(*cells[:at])}, itertools.chain(*cells[at:])
    if is_table or (at and header.is_header(cells[at:]) and (above - {""}).isdisjoint(below)):
        return at, given.header or header.has_header(cells[at:], layout)
    gaps = [at for at in range(1, len(rows)) if rows[at].start > rows[at - 1].end]
    title = gaps[0] if len(rows) > 10 and len(gaps) == 1 and gaps[0] <= 4 else 0
    if title and not {*itertools.chain(*cells[title:])}.isdisjoint(filter(None, cells[0])):
        title = 0
    if given.header:  # The header takes in all lines of words that stand above numbers.
        words = [at for at, row in enumerate(cells) if not are_measures(row)]
        lines = len(words) if words == [*range(min(len(words), 4, len(cells) - 1))] else 0
        lines = max(lines, title + (0 < title < len(cells) - 1 and header.is_header(cells[title:])))
        return max(lines, 1) - 1, True
    found = header.has_header(cells, layout)
    return 0, None if title and not layout and not found else found


def _has_units(rows: Sequence[Cells]) -> bool:
    """Whether the first row is like `, EUR, kg`: it has words only above columns of numbers."""
    if len(rows) < 3 or not (below := Sample(rows[1:])).is_even or not any(rows[0]):
        return False
    return len(rows[0]) == below.width and all(
        not re.search(r"\d", cell)
        and cell not in MISSING
        and cell.lower() not in TRUTHS
        and are_measures(column)
        for cell, column in zip(rows[0], below.columns, strict=False)
        if cell
    )


def _padding(head: bytes, rows: Sequence[Row]) -> str:
    """The word, such as R's `NA`, that fills up even rows. A single one may be an item."""
    cells = [row.cells for row in rows]
    ends = Counter(row[-1] for row in cells if row[-1] in MISSING)
    if not ends or len({*map(len, cells[1:])}) != 1:
        return ""
    word = ends.most_common(1)[0][0]
    is_quoting = all(b'"' in head[row.start : row.end] for row in rows if {*row.cells} != {word})
    is_run = any(row[-2:] == [word, word] for row in cells)
    if not any(head[row.start : row.end].rstrip().endswith(word.encode()) for row in rows):
        return ""
    return (
        word
        if is_run or is_quoting or (header.names_items(cells[0]) and header.is_header(cells))
        else ""
    )


def _without_padding(cells: Cells, padding: str) -> list[str]:
    kept = [*itertools.dropwhile(padding.__eq__, reversed(cells))][::-1]
    return kept + [""] * (len(cells) - len(kept))
