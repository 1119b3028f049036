"""A workbook's sheet becomes a CSV file, which tasks can share and which is read as any other."""

import codecs
import csv
import io
from dataclasses import replace
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from apriori_kit.errors import InputError
from apriori_kit.inputs.files.splits import Copy, Split, TextFormat, reading, seekable
from apriori_kit.inputs.table import listed, loosely
from apriori_kit.options.naming import option
from apriori_kit.storage.failures import spilling


def as_csv(file: Split, wanted: str | None) -> Split:
    file = seekable(file)
    with reading(file.name), file.open() as stream:
        content = io.BytesIO(stream.read())
    copy = Copy()
    writer = csv.writer(codecs.getwriter("utf-8")(copy.file))
    try:
        sheet = _choose_sheet(file.name, CalamineWorkbook.from_filelike(content), wanted)
        if sheet.height:
            with spilling():
                writer.writerows(map(_spell, row) for row in sheet.iter_rows())
    except CalamineError as error:
        raise InputError(f"Cannot read {file.name} as a workbook: {error}.") from error
    if not copy.file.tell():
        raise InputError(f"The sheet {sheet.name!r} of {file.name} is empty.")
    return replace(copy.in_place_of(file), extension=".csv", format=TextFormat(","))


def _choose_sheet(name: str, workbook: CalamineWorkbook, wanted: str | None) -> Any:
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


def _spell(cell: object) -> object:
    """A sheet keeps every number as a float, and may wrap text in a cell."""
    if isinstance(cell, str):
        return " ".join(cell.splitlines()) if "\n" in cell or "\r" in cell else cell
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
