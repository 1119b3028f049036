"""Tasks on Spark and Hadoop load each layout as those on this machine do."""

import pytest

from support.saving import (
    FLAGS,
    as_table,
    counted,
    mined,
    refusal,
    save_parts,
    some_baskets,
    written,
)

FORMATS = {"baskets": "jsonl", "long": "csv.gz", "one-hot": "parquet", "attributes": "xlsx"}


@pytest.fixture(scope="module")
def session(java):
    import sys

    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
        spark = builder.getOrCreate()
        yield spark
        spark.stop()


@pytest.mark.parametrize("layout", FLAGS)
@pytest.mark.parametrize("engine", ["spark", "hadoop"])
def test_files(request, tmp_path, engine, layout):
    if engine == "spark":
        request.getfixturevalue("session")
    table, baskets = as_table(layout, some_baskets())
    folder = save_parts(table, tmp_path / "parts", FORMATS[layout])
    assert mined(folder, engine=engine, maps=2, reduces=1, **FLAGS[layout]) == counted(baskets)


@pytest.mark.parametrize("layout", FLAGS)
def test_spark_frames(session, layout):
    table, baskets = as_table(layout, some_baskets())
    frame = session.createDataFrame(
        [[*row.values()] for row in table.to_pylist()], table.column_names
    )
    flags = {} if layout in ("baskets", "one-hot") else FLAGS[layout]
    assert mined(frame, **flags) == counted(baskets)


def test_an_empty_array_is_a_basket_and_a_null_is_not(session):
    rows = [(["p", "p", "q"],), (["q", "p"],), ([],), (None,)]
    frame = session.createDataFrame(rows, "`my.items` array<string>")
    assert mined(frame) == counted(["pq", "pq", ""])


def test_a_spark_frame_whose_layout_is_not_evident(session):
    frame = session.createDataFrame([(5, "a")], "order int, product string")
    assert "basket='order', item='product'" in refusal(frame)


def test_a_table_in_memory_goes_to_spark(session):
    table, baskets = as_table("long", some_baskets())
    assert mined(table.to_pandas(), engine="spark", maps=2, **FLAGS["long"]) == counted(baskets)


def test_a_cut_inside_quotes_is_recovered_from_on_spark(session, tmp_path):
    path = written(tmp_path, "a.csv", 'order,product,note\n1,a,"' + "2,x,y\n" * 50 + '"\n1,b,\n')
    assert mined(path, engine="spark", maps=2, **FLAGS["long"]) == counted(["ab"])
