"""`where`, `exclude`, `label` and `bins`, and what a run says of how it read its input."""

import datetime
import json
import logging

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import apriori_kit as ak
from support.saving import FLAGS, counted, mined, refusal, save, written

LONG = FLAGS["long"]
SALES = pa.table(
    {
        "order": [1, 1, 2, 3, 4],
        "product": ["a", "b", "c", "d", "e"],
        "Unit Price": [10.0, 9.5, -2.0, None, 0.0],
        "day": [
            datetime.datetime(2024, *at) for at in [(1, 5), (1, 31, 9), (2, 1), (3, 1), (3, 2)]
        ],
        "shop": ["Oslo", "Bern", None, "Oslo", "007"],
        "paid": [True, False, True, False, None],
    }
)
NAMED = (
    "order,product,name\n1,10,mug\n1,20,plate\n2,10,MUG?\n2,21,plate\n3,10,mug\n3,30,\n4,99,post\n"
)


@pytest.mark.parametrize("holder", ["csv", "parquet", "polars"])
@pytest.mark.parametrize(
    ("where", "baskets"),
    [
        ("unit price > 9.6", ["a"]),
        ("Unit Price<=0", ["c", "e"]),
        ("Unit Price!=10", ["b", "c", "d", "e"]),
        ("day<=2024-01-31", ["ab"]),
        ("day>2024-1-31 8:00", ["b", "c", "d", "e"]),
        ("day=2024-03", ["d", "e"]),
        ("shop='Oslo'", ["a", "d"]),
        ("shop=007", ["e"]),
        ("shop=", ["c"]),
        ("shop>=C", ["a", "d"]),
        ("paid=True", ["a", "c"]),
        (["product!=a", "order<3"], ["b", "c"]),
    ],
)
def test_where_keeps_the_matching_rows(tmp_path, holder, where, baskets):
    data = pl.from_arrow(SALES) if holder == "polars" else save(SALES, tmp_path / f"a.{holder}")
    assert mined(data, where=where, maps=2, **LONG) == counted(baskets)


def test_where_reads_cells_as_a_european_spreadsheet_writes_them(tmp_path):
    text = "order;product;price;day\n1;a;1,5;02.01.2024\n1;b;0,5;1.2.2024\n2;c;NA;03.01.2024\n"
    path = written(tmp_path, "a.csv", text)
    assert mined(path, where="price>1", **LONG) == counted(["a"])
    assert mined(path, where="day<2024-02-01", **LONG) == counted(["a", "c"])


def test_where_tells_large_numbers_apart():
    table = pa.table({"order": [2**60, 2**60 + 1], "product": ["a", "b"]})
    assert mined(table, where=f"order>{2**60}", **LONG) == counted(["b"])


def test_where_in_a_table_with_a_basket_a_row():
    frame = pd.DataFrame({"a": [1, 1, 0], "b": [1, 0, 1]})
    assert mined(frame, where="a=1") == counted(["ab", "a"])
    lists = pl.DataFrame({"shop": ["x", "y"], "items": [["a"], ["b"]]})
    assert mined(lists, where="shop=y") == counted(["b"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"where": "n"}, "takes a column, one of"),
        ({"where": "n=>1"}, "takes a column, one of"),
        ({"where": "n>0 and n<5"}, "Give each condition apart"),
        ({"where": "m>0"}, "no column 'm'"),
        ({"where": "n>0"}, "'1,200' in the column n, which is not a number"),
        ({"where": "day>2024-01-01"}, "'1/2/2024' in the column day, which is not a date"),
        ({"where": "day>1/2/2024"}, "could be read in two ways"),
        ({"where": "order=9"}, "no baskets that match"),
        ({"label": "product"}, "a column of its own"),
        ({"bins": 3}, "a table of attributes"),
    ],
)
def test_what_is_refused(tmp_path, flags, cause):
    path = written(tmp_path, "a.csv", 'order,product,n,day\n1,a,"1,200",1/2/2024\n')
    assert cause in refusal(path, **LONG, **flags)


def test_a_basket_that_exclude_empties_still_counts(tmp_path, caplog):
    path = written(tmp_path, "a.dat", "1 2\n2\n3 1\n")
    assert mined(path, exclude=["2", 3, *"vwxyz"]) == counted([[1], [], [1]])
    assert caplog.messages[-1].endswith("'v', 'w', 'x' and 2 more.")


def test_label_shows_the_commonest_name_and_keeps_codes_apart(tmp_path):
    path = written(tmp_path, "a.csv", NAMED)
    baskets = [["mug", "plate (20)"], ["mug", "plate (21)"], ["mug", "30"], ["post"]]
    assert mined(path, label="name", maps=3, **LONG) == counted(baskets)


@pytest.mark.parametrize(
    ("exclude", "gone"),
    [(99, {"post"}), ("post", {"post"}), ("plate (20)", {"plate (20)"})],
)
def test_exclude_takes_a_code_or_a_label(tmp_path, exclude, gone):
    path = written(tmp_path, "a.csv", NAMED)
    every, left = (mined(path, label="name", exclude=each, **LONG) for each in (None, exclude))
    assert left == (4, {items: n for items, n in every[1].items() if not items & gone})


def test_a_rule_is_found_by_an_items_name_or_its_code(tmp_path):
    found = ak.itemsets(written(tmp_path, "a.csv", NAMED), min_count=1, label="name", **LONG)
    for item in ("plate (21)", 21):
        rules = found.rules(0.5, antecedent=item).to_arrow()
        assert rules["consequent"].to_pylist() == [["mug"]]


def test_bins_have_equal_frequency_and_leave_other_columns_alone():
    table = pa.table(
        {
            "age": [str(age) for age in range(20, 29)],
            "debt": ["0"] * 5 + ["1.5", "2", "3", "?"],
            "cars": ["1", "2", "3"] * 3,
        }
    )
    found = ak.itemsets(table, min_count=1, max_length=1, bins=3, maps=2)
    assert {row["items"][0]: row["count"] for row in found.to_arrow().to_pylist()} == {
        **dict.fromkeys(["age=[20, 23)", "age=[23, 26)", "age=[26, 28]"], 3),
        **{"debt=[0, 1.5)": 5, "debt=[1.5, 3)": 2, "debt=[3, 3]": 1, "debt=?": 1},
        **dict.fromkeys(["cars=1", "cars=2", "cars=3"], 3),
    }
    assert found.record["reading"]["bins"] == {"age": [20, 23, 26, 28], "debt": [0, 1.5, 3, 3]}
    rules = ak.itemsets(table, min_count=3, bins=3).rules(1, antecedent="age=18").to_arrow()
    assert rules["antecedent"].to_pylist() == [["age=[20, 23)"]]


def test_columns_of_many_numbers_are_pointed_out_once(caplog):
    mined(pa.table({"x": range(150), "y": range(150), "z": [1] * 150}), layout="attributes")
    (message,) = caplog.messages
    assert "'x', 'y'. Cut them into ranges with bins=5" in message


def test_items_from_two_columns_stay_apart(tmp_path):
    path = written(tmp_path, "a.csv", "order,product,aisle\n1,7,7\n1,8,7\n2,7,\n")
    baskets = [["product=7", "product=8", "aisle=7"], ["product=7"]]
    assert mined(path, basket="order", item=["product", "aisle"]) == counted(baskets)


def test_a_boolean_is_spelled_alike_from_a_frame_and_its_csv(tmp_path):
    frame = pd.DataFrame({"member": [True, False], "pet": ["cat", "dog"]})
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert mined(tmp_path / "a.csv", layout="attributes") == mined(frame, layout="attributes")


def test_the_reading_is_logged_recorded_and_saved(tmp_path, caplog):
    caplog.set_level(logging.INFO, "apriori_kit.inputs")
    path, output = written(tmp_path, "a.csv", NAMED), tmp_path / "saved.parquet"
    found = ak.itemsets(path, min_count=2, label="name", where="order<4", output=output, **LONG)
    assert caplog.messages == [
        f"{path} was read as a long table (split at ','; a header; key order; items in product; "
        "named by name; where order<4): 3 baskets, 4 items, mean basket size 2.0."
    ]
    notes = json.loads(pa.parquet.read_schema(output).metadata[b"apriori_kit.notes"])
    assert (notes["source"], notes["reading"]) == ("a.csv", found.record["reading"])
    assert notes["reading"] == {
        **{"layout": "long", "separator": ",", "header": True},
        **{"basket": ["order"], "item": ["product"], "where": ["order<4"]},
        **{"baskets": 3, "items": 4, "mean_basket_size": 2},
        **{"label": "name", "labels": {"10": "mug"}},
    }


def test_unknown_items_get_one_warning(caplog):
    found = ak.itemsets([["tea", "jam"]], min_count=1)
    found.rules(0.5, antecedent=["tea", *"uvwxy"])
    rules = found.rules(0.5)
    for _ in range(3):
        rules.recommend(["Tea", "Jam"])
    assert caplog.messages == [
        "'u' is not a frequent item. The same goes for 'v', 'w', 'x' and 1 more.",
        "'Tea' is not a frequent item. 'tea' is. The same goes for 'Jam'.",
    ]
