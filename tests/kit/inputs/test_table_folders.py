"""Folders whose files are not simply their rows are read rightly, or refused by name."""

import datetime
import json
import shutil
import sys

import pyarrow as pa
import pytest

from support.saving import (
    FLAGS,
    around_loading,
    as_table,
    counted,
    mined,
    refusal,
    some_baskets,
    write_delta,
    written,
)

LONG = FLAGS["long"]
ROWS = pa.table(
    {"order": [1, 1, 1, 2], "product": ["a", "b", "c", "a"], "shop": ["n", "n", "n", "s"]}
)


def edit_first_commit(folder, action, **fields):
    """Changes every action of one kind, to make a table that `deltalake` does not write."""
    path = folder / "_delta_log" / f"{0:020}.json"
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for line in lines:
        if action in line:
            line[action] |= {k: v(line[action]) if callable(v) else v for k, v in fields.items()}
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize("layout", FLAGS)
def test_overwritten_rows_are_gone(tmp_path, layout):
    write_delta(tmp_path, as_table(layout, some_baskets(seed=2))[0])
    table, baskets = as_table(layout, some_baskets())
    write_delta(tmp_path, table, mode="overwrite")
    assert mined(tmp_path, maps=3, **FLAGS[layout]) == counted(baskets)


def test_deleted_rows_are_gone_after_a_checkpoint_and_without_the_early_log(tmp_path):
    table = write_delta(tmp_path, ROWS, partition_by="shop")
    table.delete("product = 'b'")
    table.create_checkpoint()
    table.update(new_values={"product": "d"}, predicate="product = 'c'")
    assert mined(tmp_path, **LONG) == counted(["ad", "a"])
    (tmp_path / "_delta_log" / f"{0:020}.json").unlink()
    (tmp_path / "_delta_log" / "_last_checkpoint").write_text("{")
    assert mined(tmp_path, **LONG) == counted(["ad", "a"])


@pytest.mark.parametrize(
    "values", [[7, 10], ["a b/%20é", "007"], [datetime.date(2024, 1, 2), datetime.date(1999, 3, 4)]]
)
def test_partition_columns_keep_their_type(tmp_path, values):
    rows = pa.table({"order": [1, 1, 2], "product": [*values, None]})
    write_delta(tmp_path / "my #1 100%", rows, partition_by="product")
    assert mined(tmp_path / "my #1 100%", **LONG) == counted([values, []])


def test_a_column_that_was_added_later_is_empty_in_the_earlier_rows(tmp_path):
    write_delta(tmp_path, pa.table({"x": ["a", "b"]}))
    write_delta(tmp_path, pa.table({"y": ["c"], "x": ["a"]}), mode="append", schema_mode="merge")
    assert mined(tmp_path, layout="attributes") == counted([["x=a"], ["x=b"], ["x=a", "y=c"]])
    assert mined(tmp_path, layout="attributes", basket="x") == counted([[], [], ["y=c"]])


def test_column_mapping_by_name_is_read(tmp_path):
    mapping = {"delta.columnMapping.mode": "name"}
    write_delta(tmp_path, ROWS, partition_by="shop", configuration=mapping)
    assert mined(tmp_path, basket="shop", item="product") == counted(["abc", "a"])
    inside = next(tmp_path.glob("[!_]*/*.parquet")).parent
    assert "inside the Delta table" in refusal(inside, **LONG)
    edit_first_commit(
        tmp_path,
        "metaData",
        configuration=lambda old: old["configuration"] | dict.fromkeys(mapping, "id"),
    )
    assert "column mapping by id" in refusal(tmp_path, **LONG)


def test_deletion_vectors_are_refused_only_where_a_file_has_one(tmp_path):
    write_delta(tmp_path, ROWS, configuration={"delta.enableDeletionVectors": "true"})
    assert mined(tmp_path, **LONG) == counted(["abc", "a"])
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1, "sizeInBytes": 34}
    edit_first_commit(tmp_path, "add", deletionVector=vector | {"cardinality": 1})
    assert "deletion vectors" in refusal(tmp_path, **LONG)


def test_an_unknown_reader_feature_is_refused_by_name(tmp_path):
    write_delta(tmp_path, ROWS)
    features = dict.fromkeys(["readerFeatures", "writerFeatures"], ("timeWarp",))
    edit_first_commit(tmp_path, "protocol", minReaderVersion=3, minWriterVersion=7, **features)
    assert "timeWarp" in refusal(tmp_path, **LONG)


def test_a_shallow_clone_reads_the_other_tables_files(tmp_path):
    write_delta(tmp_path / "first", ROWS)
    shutil.copytree(tmp_path / "first" / "_delta_log", tmp_path / "clone" / "_delta_log")
    edit_first_commit(
        tmp_path / "clone", "add", path=lambda add: f"file:{tmp_path}/first/{add['path']}"
    )
    assert mined(tmp_path / "clone", **LONG) == counted(["abc", "a"])


def test_a_partition_folder_gives_its_current_rows(tmp_path):
    table = write_delta(tmp_path / "table", ROWS, partition_by=["shop", "order"])
    table.delete("product = 'b' or shop = 's'")
    (tmp_path / "link").symlink_to(north := tmp_path / "table" / "shop=n")
    assert mined(north, **LONG) == mined(tmp_path / "link", **LONG) == counted(["ac"])
    assert mined(north / "order=1", layout="attributes") == counted([["product=a"], ["product=c"]])
    assert "no current file" in refusal(tmp_path / "table" / "shop=s", **LONG)


def test_a_commit_during_the_run_leaves_the_version_that_was_opened(tmp_path):
    table = write_delta(tmp_path, ROWS)
    with around_loading(before=lambda: table.delete("product = 'b'")):
        assert mined(tmp_path, **LONG) == counted(["abc", "a"])


def test_a_broken_delta_table_is_refused(tmp_path):
    write_delta(folder := tmp_path / "year=1", ROWS)
    assert "year=1 is a Delta table. Give its folder" in refusal(tmp_path, **LONG)
    assert "Leave out sheet" in refusal(folder, sheet="May", **LONG)
    (data := next(folder.glob("*.parquet"))).write_bytes(b"PAR1")
    assert "the size that the Delta log gives" in refusal(folder, **LONG)
    data.unlink()
    assert f"{data} does not exist" in refusal(folder, **LONG)
    written(folder, f"_delta_log/{1:020}.json", "{")
    assert "as a Delta table" in refusal(folder, **LONG)
    shutil.rmtree(folder / "_delta_log")
    (folder / "_delta_log").mkdir()
    assert "as a Delta table" in refusal(folder, **LONG)


def test_a_missing_deltalake_is_named(tmp_path, monkeypatch):
    write_delta(tmp_path, ROWS)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    assert "pip install 'apriori-kit[delta]'" in refusal(tmp_path, **LONG)


@pytest.mark.parametrize("given", ["", "year=1"])
@pytest.mark.parametrize(
    ("marker", "cause"),
    [
        (".hoodie/hoodie.properties", "a Hudi table"),
        ("year=1/.hoodie_partition_metadata", "a Hudi table"),
        ("metadata/v1.metadata.json", "an Iceberg table"),
        ("_spark_metadata/0", "_spark_metadata"),
        ("_temporary/0/part-1", "still being written: it holds _temporary"),
        (".spark-staging-1/part-1", "still being written"),
        ("year=1/b.csv._COPYING_", "still being written"),
    ],
)
def test_other_managed_folders_are_refused_by_name(tmp_path, marker, cause, given):
    written(tmp_path, "year=1/a.csv", "order,product\n1,a\n")
    written(tmp_path, marker, "order,product\n")
    assert cause in refusal(tmp_path / given, **LONG)


@pytest.mark.parametrize("given", ["data", "data/year=1"])
def test_an_iceberg_tables_data_folder_is_refused(tmp_path, given):
    written(tmp_path, "data/year=1/a.csv", "order,product\n1,a\n1,b\n")
    written(tmp_path, "metadata/notes.json", "{}")
    assert mined(tmp_path / given, **LONG) == counted(["ab"])
    written(tmp_path, "metadata/00001-abc.metadata.json", "{}")
    assert "an Iceberg table" in refusal(tmp_path / given, **LONG)


def test_a_partition_column_may_start_with_an_underscore(tmp_path):
    written(tmp_path, "a.csv", "order,product\n1,a\n")
    written(tmp_path, "_day=2/a.csv", "order,product\n1,b\n")
    assert "has the column _day" in refusal(tmp_path, **LONG)
    (tmp_path / "a.csv").unlink()
    assert mined(tmp_path, basket="_day", item="product") == counted(["b"])
