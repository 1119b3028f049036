"""Converts a workbook's sheet to a temporary CSV file, which the tasks read as any other."""

import codecs
import csv
import io
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from apriori_kit.errors import InputError
from apriori_kit.inputs.detect.text_format import TextFormat
from apriori_kit.inputs.files.copies import Copy, seekable
from apriori_kit.inputs.files.readers.text import TextSource, open_text
from apriori_kit.inputs.files.splits import BadCell, InputFiles, Split, reading_errors
from apriori_kit.inputs.table import Table, listed, loosely
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
from apriori_kit.storage.failures import spilling

_UNSAVED = "a formula with no saved value"
_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[ />]")
_RELATION_ID = "}id"  # The namespace before it differs between strict and transitional files.


def open_workbooks(found: InputFiles, reading: Reading) -> Table | TextSource:
    converted = [_as_csv(file, reading.sheet) for file in found.files]
    return open_text(replace(found, files=converted), reading)


def _as_csv(file: Split, wanted: str | None) -> Split:
    file = seekable(file)
    with reading_errors(file.name), file.open() as stream:
        content = stream.read()
    copy = Copy()
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = _choose_sheet(file.name, workbook, wanted)
        if not sheet.height:
            raise InputError(f"The sheet {sheet.name!r} of {file.name} is empty.")
        formulas = _unsaved_formulas(content, sheet.name)
        with spilling():
            bad_cells = _write_rows(sheet, formulas, copy)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise InputError(f"Cannot read {file.name} as a workbook: {error}.") from error
    as_text = replace(copy.in_place_of(file), extension=".csv", format=TextFormat(","))
    return replace(as_text, bad_cells=bad_cells)


def _choose_sheet(name: str, workbook: CalamineWorkbook, wanted: str | None) -> CalamineSheet:
    names = workbook.sheet_names
    if wanted is not None:
        for each in names:
            if loosely(each) == loosely(wanted):
                return workbook.get_sheet_by_name(each, load_merged_cells=False)
        raise InputError(f"{name} has no sheet {wanted!r}. Its sheets are {listed(names)}.")
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = [workbook.get_sheet_by_name(each, load_merged_cells=False) for each in shown]
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise InputError(f"{name} is empty: it has no baskets.")
    if len(filled) > 1:
        choices = listed([sheet.name for sheet in filled])
        raise InputError(f"{name} has the sheets {choices}. Name one with {option('sheet')}.")
    return filled[0]


def _write_rows(
    sheet: CalamineSheet, formulas: Iterable[tuple[int, int]], copy: Copy
) -> tuple[BadCell, ...]:
    """Writes the sheet as CSV, and returns the last bad cell of each column that has one.

    `formulas` gives the row and column of each formula with no saved value. A bad cell is written
    as text, so that it cannot make a header look like a title or leave a column without a name.
    """
    writer = csv.writer(codecs.getwriter("utf-8")(copy.file))
    # Calamine starts at the sheet's first row, but at its first filled column.
    first_column = sheet.start[1] if sheet.start else 0
    unsaved = defaultdict(list)
    for row, column in formulas:
        unsaved[row].append(column - first_column)
    bad_cells = {}

    def note(row: int, at: int, row_end: int, cause: str) -> None:
        bad_cells[at] = BadCell(at, row_end, cause, _address(row, first_column + at))

    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for row, values in enumerate(rows):
        causes = dict.fromkeys(unsaved.pop(row, ()), _UNSAVED)
        if causes or CellError in map(type, values):
            values = ["=?" if at in causes else value for at, value in enumerate(values)]
            errors = {at: v.value for at, v in enumerate(values) if isinstance(v, CellError)}
            causes |= {at: f"the error {error}" for at, error in errors.items()}
        writer.writerow(map(_spell, values))
        for at, cause in causes.items():
            note(row, at, copy.file.tell(), cause)
    for row, columns in unsaved.items():  # Calamine leaves out last rows that seem empty.
        for at in columns:
            note(row, at, sys.maxsize, _UNSAVED)
    return tuple(bad_cells.values())


def _spell(cell: object) -> object:
    """Writes a whole number without its `.0`, and wrapped text on one line."""
    if isinstance(cell, str):
        return " ".join(cell.splitlines()) if "\n" in cell or "\r" in cell else cell
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    return cell.value if isinstance(cell, CellError) else cell


def _unsaved_formulas(content: bytes, sheet: str) -> Iterator[tuple[int, int]]:
    """Yields the row and column, from 0, of each formula that an `.xlsx` sheet has no value for.

    Libraries such as openpyxl write such formulas, and calamine reads them as empty cells.
    """
    xml = _sheet_xml(content, sheet)
    if not _FORMULA_TAG.search(xml):
        return
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.rpartition("}")[2] != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element.iterfind("{*}c"):
            column = _column_of(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            value = cell.findtext("{*}v", cell.findtext("{*}is"))
            is_saved = value or (value is not None and cell.get("t") in ("str", "inlineStr"))
            if not is_saved and cell.find("{*}f") is not None:
                yield row, column
        element.clear()


def _sheet_xml(content: bytes, sheet: str) -> bytes:
    """The sheet's XML in an `.xlsx` or `.xlsm` file. Any other workbook gives no bytes."""
    if not content.startswith(b"PK"):
        return b""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name.lower(): name for name in archive.namelist()}

        def read(path: str) -> bytes:
            return archive.read(members[path.lower()]) if path.lower() in members else b""

        workbook, relations = read("xl/workbook.xml"), read("xl/_rels/workbook.xml.rels")
        if not (workbook and relations):
            return b""
        targets = {r.get("Id"): r.get("Target", "") for r in ElementTree.fromstring(relations)}
        for entry in ElementTree.fromstring(workbook).iterfind("{*}sheets/{*}sheet"):
            for key, relation in entry.items():
                if entry.get("name") == sheet and key.endswith(_RELATION_ID):
                    return read("xl/" + targets[relation].lstrip("/").removeprefix("xl/"))
    return b""


def _column_of(address: str) -> int:
    number = 0
    for letter in filter(str.isalpha, address.upper()):
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _address(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"
