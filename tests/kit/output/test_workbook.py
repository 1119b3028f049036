import math
import tempfile

import openpyxl
import pytest

import apriori_kit as ak
from apriori_kit.output import explanations, workbook
from support.oracle import letters
from support.shop import write_sorted

DATA = letters("abc*3 ab*2 ac bd*4 cd d*2")


@pytest.fixture(autouse=True)
def leaves_no_temporary_file(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    yield
    assert list((tmp_path / "scratch").iterdir()) == []


def cells_of(rows, names):
    def cell(value):
        if isinstance(value, list):
            return ", ".join(value)
        return "∞" if value == math.inf else pytest.approx(value, rel=1e-14)

    return [tuple(cell(row[name]) for name in names) for row in rows]


def test_rules_have_every_measure_formatted_and_the_best_first(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_ROWS_A_STEP", 5)
    rules = ak.itemsets(DATA, min_count=1).rules(0)
    rules.save(tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Rules"]
    header, *rows = sheet.values
    assert header[:7] == ("If", "Then", "Count", "Support", "Confidence", "Lift", "Leverage")
    names = [name for name in explanations.COLUMNS if name != "items"]
    assert {*names} == {*rules.to_arrow().column_names}
    keys = [(name, "descending") for name in ("leverage", "confidence", "count")]
    assert rows == cells_of(rules.to_arrow().sort_by(keys).to_pylist(), names)
    assert "∞" in [row[header.index("Conviction")] for row in rows]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", f"A1:Q{len(rules) + 1}")
    assert ["%" in cell.number_format for cell in sheet[2][2:6]] == [False, True, True, False]


def test_a_sorted_result_keeps_its_order_and_says_what_was_mined(tmp_path):
    notes = {"source": "=orders.csv", "reading": {"exclude": ["POST", "DOT"], "sheet": None}}
    notes["filters"] = {"min_confidence": 0.25, "prune_redundant": True, "distinct": False}
    rules = ak.itemsets(DATA, min_count=1).rules(0.25)
    expected = write_sorted(rules, "jaccard", tmp_path / "out.xlsx", **notes)
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    sides = [row[:2] for row in book["Rules"].values][1:]
    assert sides == cells_of(expected, ["antecedent", "consequent"])
    about = dict(book["About"].values)
    assert about.items() >= {
        ("Data", "=orders.csv"),
        ("Items left out", "POST; DOT"),
        ("Baskets", "13"),
        ("Minimum count", "1, which is 7.69% of the baskets"),
        ("Minimum confidence", "0.25"),
        ("Prune redundant", "yes"),
        ("Sorted by", "Jaccard"),
        ("Lift", explanations.COLUMNS["lift"].meaning),
    }
    assert not {"Sheet", "Distinct"} & {*about}
    assert book["About"]["B2"].data_type == "s"


def test_says_how_a_file_was_read(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("order,code,name,n\n1,7,tea,1\n1,8,jam,1\n2,7,tea,1\n3,8,jam,1\n3,7,tea,-1\n")
    reading = {"basket": "order", "item": "code", "label": "name", "where": "n>0"}
    ak.itemsets(path, min_count=1, output=tmp_path / "out.xlsx", **reading)
    about = dict(openpyxl.load_workbook(tmp_path / "out.xlsx")["About"].values)
    assert about.items() >= {
        ("Data", "orders.csv"),
        ("Basket column", "order"),
        ("Input rows kept", "n>0"),
        ("Items named by", "name"),
        ("Mean basket size", "1.33333"),
    }
    assert "Labels" not in about


def test_items_stay_text(tmp_path):
    plain = ["=1+1", "{=SUM(A1)}", "+1", "@x", "007", "https://example.org", "<r>&</r>", '6" pot']
    baskets = [[item] for item in plain] + [["nuts, salted"], ["nuts", "salted"], ['"a'], ["a\1b"]]
    ak.itemsets(baskets, min_count=1, output=tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx")["Itemsets"]["A"][1:]
    quoted = ['"nuts, salted"', r'"\"a"', r'"a\u0001b"']
    assert {cell.value for cell in cells} == {*plain, *quoted, "nuts", "salted", "nuts, salted"}
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_a_rare_itemset_does_not_read_as_zero_percent(tmp_path):
    ak.itemsets([["rare"]] + [["tea"]] * 39_999, min_count=1, output=tmp_path / "out.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx")["Itemsets"]["C3"]
    assert (cell.value, cell.number_format) == (0.000_025, "0.0000%")


def test_an_empty_answer_has_its_header(tmp_path):
    ak.itemsets(letters("a b"), min_count=2, output=tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["Itemsets"]
    assert [*sheet.values] == [("Items", "Count", "Support")]


def test_one_row_too_many_is_refused_before_any_cell_is_written(tmp_path, monkeypatch):
    monkeypatch.delattr(workbook.xlsxwriter, "Workbook")
    (tmp_path / "out.xlsx").write_text("earlier")
    with pytest.raises(ak.BudgetError, match="more than the 1,048,575 itemsets") as refusal:
        ak.itemsets([list(range(20)), [20]], min_count=1, output=tmp_path / "out.xlsx")
    assert refusal.value.kind == "too-many-results"
    assert (tmp_path / "out.xlsx").read_text() == "earlier"


def test_a_cell_is_whole_or_refused(tmp_path):
    path, emoji = tmp_path / "out.xlsx", "🍵" * 16_000  # Excel counts each of these twice.
    ak.itemsets([[emoji, "x" * 765]], min_count=1, min_length=2, output=path)
    assert openpyxl.load_workbook(path)["Itemsets"]["A2"].value == f"{'x' * 765}, {emoji}"
    with pytest.raises(ak.InputError, match="take 32,768 characters"):
        ak.itemsets([[emoji, "x" * 766]], min_count=1, output=path)


def test_an_interrupted_workbook_leaves_nothing(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(workbook, "_fill_about", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ak.itemsets(DATA, min_count=1).save(tmp_path / "out.xlsx")
    assert [each.name for each in tmp_path.iterdir()] == ["scratch"]
