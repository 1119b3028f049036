"""Writes a result as an Excel workbook for people to read."""

import math
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from apriori_kit import arrays
from apriori_kit.answers.decoder import Columns, Decoder, Facts
from apriori_kit.concurrency import progress, progress_bar
from apriori_kit.errors import BudgetError, ErrorKind, InputError
from apriori_kit.options.naming import option
from apriori_kit.output import explanations, labelled
from apriori_kit.output.text import as_listed
from apriori_kit.output.writer import Writer
from apriori_kit.storage.failures import discard, spilling

MOST_ROWS = 2**20 - 1  # Excel's limit, less the header
LONGEST_CELL = 32_767  # Excel's limit, in UTF-16 units

_BETWEEN = ", "
_WIDEST_COLUMN = 60
_ROWS_A_STEP = 1 << 15
_ROWS_A_REPORT = 1 << 9  # Progress is reported, and Python objects are made, for this many rows.
_ABOUT_CHARACTERS = 1_000  # A longer text on the second sheet goes on in the next row.

_STYLES: dict[str, dict[str, Any]] = {
    # The quote prefix keeps an item as text even after someone has edited its cell.
    "items": {"text_wrap": True, "quote_prefix": True},
    "count": {"num_format": "#,##0"},
    "ratio": {"num_format": "#,##0.00", "align": "right"},
    "probability": {"num_format": "[<0.001]0.0E+00;0.000"},
    "heading": {"bold": True, "bg_color": "#E4EAF3", "bottom": 1},
    "title": {"bold": True},
}


@contextmanager
def writing_workbook(stream: Any, decoder: Decoder) -> Iterator[Writer]:
    """Gathers the rows in a temporary file, and then writes the workbook.

    Gathering is far quicker than writing cells, so an answer that does not fit is refused early.
    """
    with ExitStack() as stack:
        with spilling():
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="apriori-kit-")))
        sheet = stack.enter_context(_gathering(decoder, folder / "rows.arrow"))
        yield Writer(sheet.measure, sheet.add)
        with spilling(), progress_bar.showing("workbook"):
            _write_workbook(folder / "workbook.xlsx", sheet)
        with (folder / "workbook.xlsx").open("rb") as workbook:
            shutil.copyfileobj(workbook, stream)


class _SheetRows:
    """The rows of the first sheet, in a temporary file. `measure` is thread-safe; `add` is not."""

    def __init__(self, decoder: Decoder, path: Path) -> None:
        self.decoder, self.columns = decoder, explanations.columns_of(decoder.form)
        self.total, self.widths = 0, dict.fromkeys(decoder.form.lists, 0)
        self._path = path
        self._file: Any = None
        self._items = [as_listed(item) for item in decoder.spellings]
        self._item_widths = np.array([len(each.encode("utf-16-le")) // 2 for each in self._items])

    def measure(self, columns: Columns) -> tuple[pa.RecordBatch, dict[str, int]]:
        """Some rows, and the length of the longest cell in each column of items."""
        rows, widths = labelled.as_batch(columns, self.columns), {}
        for name in self.widths:
            lists = labelled.labels_of(rows[name])
            cells = labelled.sum_by_row(lists, self._item_widths[lists.values] + len(_BETWEEN))
            widths[name] = int(cells.max(initial=0)) - len(_BETWEEN)
            if widths[name] > LONGEST_CELL:
                first = self._items[lists.values[lists.offsets[cells.argmax()]]]
                raise InputError(
                    f"The items that start with {first[:30]!r} take {widths[name]:,} characters, "
                    f"and a workbook's cell holds {LONGEST_CELL:,}. "
                    "Write .csv or .parquet, or shorten the items."
                )
        return rows, widths

    def add(self, measured: tuple[pa.RecordBatch, dict[str, int]]) -> None:
        rows, widths = measured
        self.total += len(rows)
        self.widths = {name: max(self.widths[name], widths[name]) for name in widths}
        if self.total > MOST_ROWS:
            raise BudgetError(
                f"The answer has more than the {MOST_ROWS:,} {self.decoder.form.noun} "
                "that a workbook's sheet holds",
                f"Write .csv or .parquet, or ask for less with {option('top')} or a higher support",
                ErrorKind.TOO_MANY_RESULTS,
            )
        with spilling():
            self._file = self._file or pa.ipc.new_stream(str(self._path), rows.schema)
            self._file.write_batch(rows)

    def close(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            file.close()

    def cells(self) -> Iterator[tuple[Any, ...]]:
        """The cells of each row. An answer that has no order gets its best rows first."""
        self.close()
        if not self.total:
            return
        with pa.memory_map(str(self._path)) as file:
            table, order = pa.ipc.open_stream(file).read_all(), np.arange(self.total)
            if self.decoder.notes.order is None:
                keys = [(name, "descending") for name in self.decoder.form.ranked_by]
                order = arrays.to_numpy(pc.sort_indices(table, keys))
            for start in range(0, self.total, _ROWS_A_STEP):
                step = table.take(arrays.to_arrow(order[start : start + _ROWS_A_STEP]))
                for rows in step.to_batches(_ROWS_A_REPORT):
                    yield from zip(
                        *(self._column(rows, name) for name in self.columns), strict=True
                    )
                    progress.advance(len(rows) / self.total)

    def _column(self, rows: pa.RecordBatch, name: str) -> list[Any]:
        values: list[Any] = rows[name].to_pylist()
        if name in self.decoder.form.lists:
            return [_BETWEEN.join(self._items[label] for label in labels) for labels in values]
        return ["∞" if value == math.inf else value for value in values]


@contextmanager
def _gathering(decoder: Decoder, path: Path) -> Iterator[_SheetRows]:
    rows = _SheetRows(decoder, path)
    try:
        yield rows
    finally:
        # On a full disk, closing would repeat the failed write and hide its message.
        with suppress(OSError):
            rows.close()


def _write_workbook(path: Path, rows: _SheetRows) -> None:
    options = {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}
    book = xlsxwriter.Workbook(path, options)
    looks = _STYLES | {"share": {"num_format": _percent_format(rows.decoder.facts)}}
    styles = {name: book.add_format(look | {"valign": "top"}) for name, look in looks.items()}
    try:
        _fill_rows(book.add_worksheet(rows.decoder.form.noun.capitalize()), rows, styles)
        _fill_about(book.add_worksheet("About"), rows, styles)
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # xlsxwriter has wrapped an OSError.
    finally:
        # xlsxwriter closes its temporary files only when it succeeds.
        for sheet in book.worksheets():
            discard(sheet.row_data_fh)


def _percent_format(facts: Facts) -> str:
    """A format with enough decimals to show two digits of the lowest possible support."""
    decimals = math.ceil(math.log10(max(facts.baskets / facts.min_count, 1))) - 1
    return f"0.{'0' * max(decimals, 2)}%"


def _fill_rows(sheet: Any, rows: _SheetRows, styles: dict[str, Any]) -> None:
    for place, (name, column) in enumerate(rows.columns.items()):
        # A heading needs room for its filter button.
        width = max(rows.widths.get(name, 0) + 2, len(column.title) + 4, 11)
        sheet.set_column(place, place, min(width, _WIDEST_COLUMN))
        sheet.write_string(0, place, column.title, styles["heading"])
    formats = [styles[column.kind] for column in rows.columns.values()]
    for number, cells in enumerate(rows.cells(), 1):
        for place, cell in enumerate(cells):
            # The general `write` would take some items for formulas or links.
            write = sheet.write_string if isinstance(cell, str) else sheet.write_number
            write(number, place, cell, formats[place])
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, rows.total, len(formats) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:B1048576"})
    sheet.set_landscape()
    sheet.repeat_rows(0)


def _fill_about(sheet: Any, rows: _SheetRows, styles: dict[str, Any]) -> None:
    sections = {
        "What was mined": explanations.what_was_mined(rows.decoder, rows.total),
        "What the columns mean": [(each.title, each.meaning) for each in rows.columns.values()],
    }
    sheet.set_column(0, 0, 28)
    sheet.set_column(1, 1, 100)
    number = 0
    for heading, lines in sections.items():
        sheet.write_string(number, 0, heading, styles["heading"])
        sheet.write_blank(number, 1, None, styles["heading"])
        number += 1
        for title, text in lines:
            sheet.write_string(number, 0, title, styles["title"])
            for start in range(0, len(text), _ABOUT_CHARACTERS):
                sheet.write_string(number, 1, text[start:][:_ABOUT_CHARACTERS], styles["items"])
                number += 1
        number += 1
