"""A workbook's errors and unsaved formulas are refused wherever they would be read."""

import zipfile

import openpyxl
import pytest

from support.saving import FLAGS, counted, mined, refusal

LONG = FLAGS["long"]
CAUSES = {"#N/A": "the error #N/A", "=1+1": "a formula with no saved value"}


def workbook(path, rows):
    """Saves the rows from the cell Z3 of the second sheet on, with formulas as formulas."""
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Orders")
    for row, values in enumerate(rows, 3):
        for column, value in enumerate(values, 26):
            sheet.cell(row, column, value)
    book.save(path)
    return path


@pytest.mark.parametrize("bad", CAUSES)
@pytest.mark.parametrize(
    ("rows", "flags", "cell"),
    [
        ([["order", "product"], [1, None], [1, "a"]], LONG, "AA4"),
        ([["order", "product"], [1, "a"], [None, None]], LONG, "Z5"),
        ([["a", "b"], [1, 0], [None, 1], [0, 1]], FLAGS["one-hot"], "Z5"),
        ([["a", None], [1, 0], [1, 1]], FLAGS["one-hot"], "AA3"),
        ([["a", "b"], ["c", None]], FLAGS["baskets"], "AA4"),
    ],
)
def test_a_bad_cell_that_is_read_is_refused(tmp_path, rows, flags, cell, bad):
    path = workbook(tmp_path / "a.xlsx", [[bad if v is None else v for v in row] for row in rows])
    assert f"{CAUSES[bad]} in the cell {cell}." in refusal(path, **flags)


@pytest.mark.parametrize("bad", CAUSES)
def test_a_bad_cell_in_a_title_or_another_column_does_no_harm(tmp_path, bad):
    rows = [["Sales", bad], ["order", "product", "price"], [1, "a", bad], [1, "b", 2]]
    assert mined(workbook(tmp_path / "a.xlsx", rows), **LONG) == counted(["ab"])


def test_a_formula_is_read_as_its_saved_value(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["order", "product"], [1, "=1+1"], [1, '=""'], [1, 3]])
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b"1+1</f><v />", b"1+1</f><v>2</v>")
            new.writestr(name, content.replace(b'><f>""</f>', b' t="str"><f>""</f>'))
    assert mined(tmp_path / "saved.xlsx", **LONG) == counted([[2, 3]])
