"""Every layout in every format gives the baskets that were saved."""

import subprocess
import sys

import pyarrow as pa
import pytest
from pyarrow import parquet

import apriori_kit as ak
from support.saving import (
    FLAGS,
    NUMBERS,
    as_table,
    counted,
    mined,
    refusal,
    save,
    save_parts,
    save_workbook,
    some_baskets,
    write_delta,
    written,
)

FORMATS = ["csv", "tsv", "parquet", "jsonl", "xlsx"]


@pytest.mark.parametrize("layout", FLAGS)
@pytest.mark.parametrize("extension", [*FORMATS, *(f"{each}.gz" for each in FORMATS)])
def test_a_file_and_a_folder_of_parts(tmp_path, layout, extension):
    table, baskets = as_table(layout, some_baskets())
    file = save(table, tmp_path / f"orders.{extension}")
    assert mined(file, maps=3, **FLAGS[layout]) == counted(baskets)
    assert mined(save_parts(table, tmp_path / "parts", extension), **FLAGS[layout]) == counted(
        baskets
    )


@pytest.mark.parametrize("layout", ["baskets", "long"])
@pytest.mark.parametrize("extension", FORMATS)
def test_integers_stay_integers(tmp_path, layout, extension):
    table, baskets = as_table(layout, some_baskets(NUMBERS))
    assert mined(save(table, tmp_path / f"ids.{extension}"), **FLAGS[layout]) == counted(baskets)


@pytest.mark.parametrize("layout", ["baskets", "one-hot"])
@pytest.mark.parametrize("extension", FORMATS)
def test_an_evident_layout_needs_no_flag(tmp_path, layout, extension):
    table, baskets = as_table(layout, some_baskets())
    assert mined(save(table, tmp_path / f"orders.{extension}")) == counted(baskets)


@pytest.mark.parametrize("layout", ["long", "attributes"])
@pytest.mark.parametrize("extension", FORMATS)
def test_any_other_table_gets_its_columns_and_the_flags(tmp_path, layout, extension):
    table, _ = as_table(layout, some_baskets())
    message = refusal(save(table, tmp_path / f"orders.{extension}"))
    assert ", ".join(table.column_names) in message
    assert ("basket='order', item='product'" if layout == "long" else "attributes") in message


def test_a_long_table_cut_across_files_with_their_own_column_order(tmp_path):
    written(tmp_path, "a.csv", "id,item\n1,a\n2,a\n1,b\n")
    written(tmp_path, "b.csv", "Item;ID\na;1\nb;2\nc;3\n")
    written(tmp_path, "c.csv", "id,item\n")
    assert mined(tmp_path, basket="id", item="item") == counted(["ab", "ab", "c"])


def test_keys_of_several_columns_never_run_together(tmp_path):
    path = written(tmp_path, "k.csv", "x,y,item\n1,23,a\n12,3,b\n1:,2,c\n1,:2,d\n 1 ,23,e\n")
    assert mined(path, basket=["x", "y"], item="item") == counted(["ae", "b", "c", "d"])


def test_a_partitioned_folder_gives_its_folders_as_columns(tmp_path):
    for shop, items in {"north": ["a", "b"], "south": ["a", "c"]}.items():
        (tmp_path / f"shop={shop}").mkdir()
        save(pa.table({"id": [1, 1], "item": items}), tmp_path / f"shop={shop}" / "0.parquet")
    assert mined(tmp_path, basket=["shop", "id"], item="item") == counted(["ab", "ac"])


def test_parquet_parts_of_narrower_and_wider_integers(tmp_path):
    for at, kind in enumerate([pa.int16(), pa.int64()]):
        columns = {"id": pa.array([1, 2], kind), "item": pa.array([at, 5], kind)}
        parquet.write_table(pa.table(columns), tmp_path / f"{at}.parquet")
    assert mined(tmp_path, basket="id", item="item", maps=2) == counted([[0, 1], [5]])


def test_parquet_that_is_only_named_as_gzipped(tmp_path):
    parquet.write_table(pa.table({"items": [["a"]]}), tmp_path / "a.parquet.gzip")
    assert mined(tmp_path / "a.parquet.gzip") == counted(["a"])


def test_json_lines_of_lists_and_dates_that_stay_text(tmp_path):
    path = written(tmp_path, "a.jsonl", '\ufeff["2024-01-02"]\r\n\r\n[]\r\n["2024-01-02", null]')
    assert mined(path) == counted([["2024-01-02"], [], ["2024-01-02"]])


def test_a_json_field_that_shows_late_is_not_passed_over(tmp_path):
    path = written(tmp_path, "a.jsonl", '{"a": true}\n' * 100_000 + '{"b": true}\n')
    assert "fields and types of its first lines" in refusal(path)


def test_a_workbook_needs_its_sheet_named_only_if_several_are_filled(tmp_path):
    orders = [["Sales in May"], [], [None, "Order", "Item"], [None, 1, 7.0], [None, 1, 8]]
    flags = {"basket": "order", "item": "item"}
    one = save_workbook(tmp_path / "one.xlsx", Blank=[], Orders=orders)
    two = save_workbook(tmp_path / "two.xlsx", Notes=[["Read me"]], Orders=orders)
    assert mined(one, **flags) == mined(two, sheet="orders", **flags) == counted([[7, 8]])
    assert "sheets Notes, Orders. Name one with sheet" in refusal(two, **flags)
    assert "no sheet 'May'" in refusal(two, sheet="May", **flags)


def test_a_large_long_table_under_little_memory_is_one_job(tmp_path):
    baskets = some_baskets([f"product {n}" for n in range(6000)], size=20_000)
    path = save(as_table("long", baskets)[0], tmp_path / "orders.csv")
    assert mined(path, memory="32m", **FLAGS["long"]) == counted(baskets)
    record = ak.itemsets(path, min_count=50, algorithm="cpa", **FLAGS["long"]).record
    assert [job["name"] for job in record["loading"] + record["jobs"]].count("load") == 1


@pytest.mark.parametrize(
    ("name", "items", "flags", "baskets"),
    [
        ("retail.dat", 16_470, {}, 88_162),
        ("T10I4D100K.dat", 870, {}, 100_000),
        ("chess.dat", 75, {}, 3_196),
        ("mushroom.dat", 119, {}, 8_124),
        ("BMS-WebView-1.dat", 497, {}, 59_601),
        ("BMS1_spmf.txt", 497, {}, 59_601),
        ("BMS-WebView-2.dat", 3_340, {}, 77_512),
        ("groceries.csv", 169, {}, 9_835),
        ("store_data.csv", 119, {}, 7_501),
        ("store_data_padded.csv", 119, {}, 7_501),
        ("BreadBasket_DMS.csv", 95, {"basket": "Transaction", "item": "Item"}, 9_531),
        ("basket_analysis.csv", 16, {}, 999),
    ],
)
def test_public_files_have_their_published_sizes(shared_data, name, items, flags, baskets):
    found = ak.itemsets(shared_data / name, min_count=1, max_length=1, **flags)
    assert (found.record["baskets"], len(found)) == (baskets, items)


def test_the_bakery_is_never_mined_as_dates(shared_data):
    assert "basket='Transaction', item='Item'" in refusal(shared_data / "BreadBasket_DMS.csv")


def test_reading_a_file_never_imports_pandas(tmp_path):
    lines = written(tmp_path, "lines.txt", "1 -1 2 -1 -2\n")
    calls = [
        (str(save(as_table(layout, some_baskets())[0], tmp_path / f"{layout}.{each}")), flags)
        for layout, flags in FLAGS.items()
        for each in FORMATS
    ]
    rows = as_table("long", some_baskets())[0]
    write_delta(tmp_path / "delta", rows, partition_by=["price", "product"])
    calls.append((str(tmp_path / "delta" / "price=1.5"), FLAGS["long"]))
    script = f"""
import sys, apriori_kit as ak
ak.itemsets({str(lines)!r}, min_count=1)
assert not {{"pyarrow.csv", "pyarrow.json", "python_calamine", "deltalake"}} & set(sys.modules)
for path, flags in {calls!r}:
    ak.itemsets(path, min_count=1, **flags)
    assert "pandas" not in sys.modules, path
"""
    subprocess.run([sys.executable, "-c", script], check=True)
