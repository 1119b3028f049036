"""Files as they are really saved give the clean file's answer, or a message with the cause."""

import gzip
import random

import pytest

from apriori_kit.inputs.files.readers import csv_table
from support.saving import (
    FLAGS,
    around_loading,
    as_table,
    counted,
    mined,
    refusal,
    save,
    some_baskets,
    written,
)

ITEMS = ["tea", "whole milk", "crème", "jam", "rye bread", "figs"]
LONG = {"basket": "order", "item": "product"}
CART = {"layout": "baskets", "item": "cart"}

HARMLESS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "pipes": lambda text: text.replace(",", "|"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "separator hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last line break": lambda text: text.rstrip(),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "empty rows": lambda text: text + "," * text.partition("\n")[0].count(",") + "\n,\n",
    "spaces": lambda text: text.replace(",", " , "),
    "trailing separators": lambda text: text.replace("\n", ",\n"),
    "quotes": lambda text: '"' + text.replace(",", '","').replace("\n", '"\n"')[:-1],
}
HARMLESS_IN_TABLES = {
    "title": lambda text: "Sales in May\n\n" + text,
    "padded title": lambda text: "Sales" + "," * text.partition("\n")[0].count(",") + "\n" + text,
    "comment": lambda text: "# exported, by the till, in May\n" + text,
    "repeated header": lambda text: text + text.partition("\n")[0] + "\n",
    "letter case": lambda text: text.replace("True", "TRUE").replace("order", " Order"),
}


@pytest.mark.parametrize(
    ("layout", "change"),
    [(layout, change) for layout in FLAGS for change in HARMLESS]
    + [(layout, change) for layout in [*FLAGS][1:] for change in HARMLESS_IN_TABLES],
)
def test_a_harmless_change_gives_the_same_baskets(tmp_path, layout, change):
    table, baskets = as_table(layout, some_baskets(ITEMS))
    text = save(table, tmp_path / "clean.csv").read_text("utf-8")
    path = written(tmp_path, "changed.csv", (HARMLESS | HARMLESS_IN_TABLES)[change](text))
    flags = {} if layout in ("baskets", "one-hot") else FLAGS[layout]
    assert mined(path, maps=3, **flags) == counted(baskets)


@pytest.mark.parametrize("layout", FLAGS)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_asked_for_and_then_read(tmp_path, layout, encoding):
    table, baskets = as_table(layout, some_baskets(ITEMS))
    text = save(table, tmp_path / "clean.csv").read_text("utf-8")
    path = written(tmp_path, "legacy.csv", text.encode(encoding))
    assert f"encoding={encoding.removesuffix('-le')!r}" in refusal(path, **FLAGS[layout])
    assert mined(path, encoding=encoding, **FLAGS[layout]) == counted(baskets)


@pytest.mark.parametrize(
    ("name", "text", "flags", "baskets"),
    [
        ("a.dat", "1  2\t3 \n\n2 2 1", {}, [[1, 2, 3], [1, 2]]),
        ("a.txt", "007 7 NA\n7\n", {}, [["007", "7", "NA"], ["7"]]),
        ("a.dat", "7 4000000000\n7\n", {}, [[7, 4_000_000_000], [7]]),
        ("a.txt", "@CONVERTED_FROM_TEXT\n@ITEM=1=a\n@ITEM=2=b\n1 -1 2 -1 -2\n", {}, ["ab"]),
        ("a.csv", "1 2 3\n2 3\n", {}, [[1, 2, 3], [2, 3]]),
        ("a.csv", "whole milk\nrye bread\n", {}, [["whole milk"], ["rye bread"]]),
        ("a.csv", '"a, b", "6"" pot",,\n', {}, [["a, b", '6" pot']]),
        ("a.csv", "Item 1,Item 2\na,b\nb,\n", {}, ["ab", "b"]),
        ("a.csv", "item1,item2\nitem2\n", {}, [["item1", "item2"], ["item2"]]),
        ("a.txt", "a;b\nb\n", {"separator": ";"}, ["ab", "b"]),
        ("a.csv", "id,x,y\n1,a,b\n2,b,\n", {"layout": "baskets", "basket": "id"}, ["ab", "b"]),
        ("a.csv", "id,x,y\n1,a,b\n2,,\n,,\n", {"layout": "baskets", "basket": "id"}, ["ab", ""]),
        ("a.csv", "id,a,b\n7,1,0\n8,,\n,,\n", {"layout": "one-hot", "basket": "id"}, ["a", ""]),
        ("a.csv", "order;product;price\n1;a;1,5\n1;b;2,5\n", LONG, ["ab"]),
        ("a.csv", "order,product\n1,a\n\x001,b\n2,\n,\n", LONG, ["ab", ""]),
        ("a.txt", "order  product\n1   a\n 1\tb\n", LONG, ["ab"]),
        ("a.csv", "1,a\n2,a\n1,b\n", {"basket": "1", "item": "2"}, ["ab", "a"]),
        ("a.csv", '"order","product"\n"1",5,"a"\n"2",5,"b"\n', LONG, ["ab"]),
        ("a.csv", ",a,b\n0,TRUE,false\n1,0,0\n2,1.0,True\n", {}, ["a", "", "ab"]),
        ("a.csv", "a,b\n1,1\n1,\n,1\n,\n", {}, ["ab", "a", "b", ""]),
        ("a.csv", "a,,b\nTRUE,0,FALSE\nTRUE,1,TRUE\n", {}, ["a", "ab"]),
        ("a.csv", "10,20,30\n0,1,1\n1,0,0\n", {}, [[20, 30], [10]]),
        ("a.csv", "id,a,b\n7,yes,No\n", {"layout": "one-hot", "basket": "id"}, ["a"]),
        ("a.csv", "order,product\n1,10.0\n1,-2.0\n2,\n", LONG, [[10, -2], []]),
        ("a.csv", "order,product\n1,1.0\n1,1.5\n", LONG, [["1.0", "1.5"]]),
        ("a.tsv", 'order\tproduct\tnote\n1\t12" box\t"Big" one\n', LONG, [['12" box']]),
        ("a.csv", 'order,product\n1,"a ""b""" \n1,""\n', LONG, [['a "b"']]),
        ("a.csv", 'id,cart\n1,"a, b"\n2,b\n3,\n', CART, ["ab", "b"]),
        ("a.csv", "id,cart\n1,7|8\n2,8\n", CART, [[7, 8], [8]]),
    ],
)
def test_what_is_read(tmp_path, name, text, flags, baskets):
    assert mined(written(tmp_path, name, text), **flags) == counted(baskets)


@pytest.mark.parametrize(
    ("name", "content", "flags", "cause"),
    [
        ("a.dat", "", {}, "is empty"),
        ("a.dat", "\n \n", {}, "no baskets"),
        ("a.csv", "order,product\n", LONG, "no baskets"),
        ("a.txt", "a,b c\nb,c\n", {}, "separator=','"),
        ("a.dat", "My baskets\n" + "1 2\n" * 9, {}, "My"),
        ("a.csv", "Sales in May\n\n" + "a,b\nc\n" * 9, {}, "may be a header"),
        ("a.csv", 'a,"b\nc\n', {}, "quote that does not close"),
        ("a.csv", "1,a\n1,b\n2,a\n3,c\n", {}, "basket='1', item='2'"),
        ("a.txt", "0 1 1\n1 0 0\n0 0 1\n1 1 1\n", {}, "no header"),
        ("a.csv", "0,1,1\n1,0,0\n0,0,1\n1,1,1\n", {}, "no header"),
        ("a.csv", "id,a\n7,1\n", {"layout": "one-hot"}, "'7' in the column 'id'"),
        ("a.csv", "a,a,b\n0,1,1\n", {"layout": "one-hot"}, "two columns called"),
        ("a.csv", "a,b\n1,0\n1,1\n0,1\n1,1\n3,3\n", {"layout": "one-hot"}, "row of totals"),
        ("a.csv", "order,product\n1,a\n", {"basket": "1", "item": "3"}, "no column '3'"),
        ("a.csv", 'id,cart\n1,"[a, b]"\n2,"a, b"\n', CART, "all lists or none"),
        ("a.csv", "id,thing\n1,a\n", LONG, "no column 'order'. Its columns are id, thing"),
        ("a.csv", "order,product,product\n1,a,b\n", LONG, "2 columns called 'product'"),
        ("a.csv", "order,product\n1,a\n,b\n", LONG, "order is empty in a row with the item 'b'"),
        ("a.csv", "order,product\n1,a\n1,b\n2,c,d\n", LONG, "but 3 in the row '2,c,d'"),
        ("a.csv", "order,product\n1,a\n1,b\nEnd\n", LONG, "but 1 in the row 'End'"),
        ("a.csv", 'order,product\n1,"a\n1,b\n', LONG, "never closes"),
        ("a.csv", 'order,product\n1,"a\n1,b"\n', LONG, "line break in the item"),
        ("a.csv", 'order,product,note\n1,a,"x\n2,b,y\n3,c,"z"\n', LONG, "cell's end, at '\"x'"),
        ("a.tsv", 'order\tproduct\n1\t"Big" mug\n', LONG, "does not close at its cell's end"),
        ("a.csv", "TID,Items\nT1,a,b\nT2,a\n", {"layout": "baskets"}, "basket='TID'"),
        ("a.csv", 'id,cart\n1,"a,b;c"\n', CART, "how the column 'cart'"),
        ("a.csv", 'order,product\n1, "a"\n', LONG, "spaces between a separator and a quote"),
        ("a.csv", "order,product\n1,a\n", {"layout": "long"}, "basket='order', item='product'"),
        ("a.csv", "order,product\n1,a\n", {"item": "product"}, "basket='order'"),
        ("a.csv", "order,product\n1,a\n", {"basket": "order", "item": "Order"}, "both name"),
        ("a.csv", "a,b\n1,0\n", {"layout": "one-hot", "item": "a"}, "Leave out item"),
        ("a.csv", "a,b\n", {"sheet": "May"}, "Leave out sheet"),
        ("a.jsonl", '["a"]\n', {"separator": ";"}, "Leave out separator"),
        ("a.jsonl", '["a"]\n["b"\n', {}, "as JSON Lines"),
        ("a.jsonl", '["a"]\n[1]\n', {}, "as JSON Lines"),
        ("a.jsonl", '{"items": [{"a": 1}]}', {}, "must be text or a number"),
        ("a.parquet", "a,b\n", {}, "Cannot read"),
        ("a.xlsx", "a,b\n", {}, "as a workbook"),
        ("a.dat", gzip.compress(b"1 2\n"), {}, "ends in .gz"),
        ("a.dat", random.Random(1).randbytes(5000), {}, "zero bytes"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_is_refused(tmp_path, name, content, flags, cause):
    assert cause in refusal(written(tmp_path, name, content), **flags)


@pytest.mark.parametrize("note", ['"one\n2,two"', '"' + "9,x,y\n" * 5 + '"'])
@pytest.mark.parametrize("maps", [1, 7])
def test_line_breaks_inside_quotes_survive_any_cut(tmp_path, monkeypatch, note, maps):
    monkeypatch.setattr(csv_table, "_READ_BYTES", 1000)
    baskets = some_baskets(ITEMS, size=500)
    rows = (f"{at},{item},{note}\n" for at, basket in enumerate(baskets) for item in basket)
    path = written(tmp_path, "notes.csv", "order,product,note\n" + "".join(rows))
    assert mined(path, maps=maps, **LONG) == counted(baskets)


@pytest.mark.parametrize("layout", ["baskets", "long"])
@pytest.mark.parametrize("extension", ["csv.gz", "jsonl.gz", "parquet", "xlsx"])
def test_a_truncated_file_is_refused(tmp_path, layout, extension):
    path = save(as_table(layout, some_baskets(size=300))[0], tmp_path / f"cut.{extension}")
    path.write_bytes(path.read_bytes()[:-30])
    assert f"Cannot read {path}" in refusal(path, **FLAGS[layout])


@pytest.mark.parametrize("flags", [{}, LONG])
def test_one_enormous_line_is_refused(tmp_path, flags):
    path = written(tmp_path, "line.csv", b"order,product\n1,a\n" * bool(flags) + b"1," * (40 << 20))
    assert "a line of over 64 MiB" in refusal(path, **flags)


@pytest.mark.parametrize(
    ("rows", "warning"),
    [
        ("1,Tea\n2,TEA\n", "such as 'TEA' and 'Tea'"),
        ("1,a b\n2,a\xa0b\n", r"such as 'a b' and 'a\xa0b'"),
        ("1,caf\xe9\n2,cafe\u0301\n", "counted apart"),
        ("1,10\n2,10.0\n", "such as '10' and '10.0'"),
        ("1,a\n2,\n", "empty baskets: 1"),
        ('1,"tea, milk"\n2,jam\n', "no key with two items"),
    ],
)
def test_what_is_read_as_written_with_a_warning(tmp_path, caplog, rows, warning):
    assert mined(written(tmp_path, "a.csv", "order,product\n" + rows), **LONG)[0] == 2
    assert warning in caplog.text


def test_one_long_line_is_a_basket(tmp_path):
    path = written(tmp_path, "line.dat", "1 2 " * 1_000_000 + "3")
    assert mined(path, maps=4) == counted([[1, 2, 3]])


def test_only_a_malformed_row_makes_the_job_run_again(tmp_path):
    name, jobs = "Check its quotes and separators. ", []
    path = written(tmp_path, f"{name}.csv", "order,product\n1,a\n,b\n")
    with around_loading(before=lambda: jobs.append("load")):
        assert "order is empty" in refusal(path, **LONG)
    assert jobs == ["load"]


def test_a_folder_of_unlike_files_is_refused(tmp_path):
    assert "does not exist" in refusal(tmp_path / "absent.csv")
    written(tmp_path, "a.csv", "a,b\n1,0\n")
    written(tmp_path, "b.csv", "a,c\n1,0\n")
    assert "has the column b, c" in refusal(tmp_path)
    written(tmp_path, "c.parquet", "PAR1")
    assert "c.parquet is Parquet" in refusal(tmp_path)
