"""Tasks on Spark and Hadoop load each layout as those on this machine do."""

import pyarrow as pa
import pytest

import apriori_kit as ak
from apriori_kit.inputs import sources
from support.saving import (
    FLAGS,
    around_loading,
    as_table,
    counted,
    mined,
    refusal,
    save_parts,
    some_baskets,
    write_delta,
    written,
)

FORMATS = {"baskets": "jsonl", "long": "csv.gz", "one-hot": "parquet", "attributes": "xlsx"}


@pytest.fixture(params=[pytest.param("spark", marks=pytest.mark.java), "hadoop"])
def engine(request):
    request.getfixturevalue("spark" if request.param == "spark" else "inline_mrjob")
    return request.param


@pytest.mark.parametrize("layout", FLAGS)
def test_files(tmp_path, engine, layout):
    table, baskets = as_table(layout, some_baskets())
    folder = save_parts(table, tmp_path / "parts", FORMATS[layout])
    assert mined(folder, engine=engine, maps=2, reduces=1, **FLAGS[layout]) == counted(baskets)


def test_an_export_is_prepared_by_the_tasks(tmp_path, engine):
    rows = "1,A,mug,2\n2,A,cup,1\n1,P,post,1\n3,B,pot,-1\n2,B,pot,4\n4,P,post,1\n5,A,mug,1\n"
    orders = written(tmp_path, "orders.csv", "order,product,name,n\n" + rows)
    ages = written(tmp_path, "ages.csv", "age\n10\n40\n20\n30\n")
    how = {"engine": engine, "maps": 2, "reduces": 1}
    found = mined(orders, where="n>0", exclude="post", label="name", **FLAGS["long"], **how)
    assert found == counted([["mug"], ["mug", "pot"], [], ["mug"]])
    assert mined(ages, bins=2, **how) == counted([["age=[10, 30)"], ["age=[30, 40]"]] * 2)


def test_a_delta_table(tmp_path, engine):
    rows = pa.table({"shop": [1, 1, 2], "products": [["a", "b"], ["c"], ["a"]], "n": [1, 2, 3]})
    write_delta(tmp_path, rows, partition_by="shop").delete("n = 2")
    assert mined(tmp_path, engine=engine, maps=2, reduces=1) == counted(["ab", "a"])


def test_an_input_that_is_rewritten_before_the_tasks_read_it(tmp_path, engine):
    path = written(tmp_path, "a.dat", "1 2\n1 3\n")
    with around_loading(before=lambda: path.write_text("4 5\n4 6\n")):
        assert "a.dat changed during the run" in refusal(path, engine=engine, maps=1)


@pytest.mark.parametrize("change", ["rewritten", "removed", "none"])
@pytest.mark.parametrize("flags", [{"layout": "baskets"}, FLAGS["long"]], ids=["lines", "long"])
def test_spark_reads_the_input_again_when_it_loses_the_baskets(
    spark, tmp_path, monkeypatch, flags, change
):
    header = "order,product\n" * ("item" in flags)
    path, load = written(tmp_path, "a.csv", header + "x,a\nx,b\ny,a\ny,b\n"), sources.load
    expected = counted(["ab", "ab"] if header else ["xa", "xb", "ya", "yb"])

    def load_and_lose(*arguments):
        blocks = load(*arguments)
        spark.catalog.clearCache()
        if change == "rewritten":
            path.write_text(header + "x,a\nx,a\ny,b\ny,b\n")
        if change == "removed":
            path.unlink()
        return blocks

    monkeypatch.setattr(sources, "load", load_and_lose)
    if change == "none":
        assert mined(path, engine="spark", maps=1, **flags) == expected
    else:
        with pytest.raises(ak.RunError, match=r"a\.csv changed during the run"):
            mined(path, engine="spark", maps=1, **flags)


@pytest.mark.parametrize("layout", FLAGS)
def test_spark_frames(spark, layout):
    table, baskets = as_table(layout, some_baskets())
    frame = spark.createDataFrame(
        [[*row.values()] for row in table.to_pylist()], table.column_names
    )
    flags = {} if layout in ("baskets", "one-hot") else FLAGS[layout]
    assert mined(frame, **flags) == counted(baskets)


def test_an_empty_array_is_a_basket_and_a_null_is_not(spark):
    rows = [(["p", "p", "q"],), (["q", "p"],), ([],), (None,)]
    frame = spark.createDataFrame(rows, "`my.items` array<string>")
    assert mined(frame) == counted(["pq", "pq", ""])


def test_a_spark_frame_whose_layout_is_not_evident(spark):
    frame = spark.createDataFrame([(5, "a")], "order int, product string")
    assert "basket='order', item='product'" in refusal(frame)


def test_a_table_in_memory_goes_to_spark(spark):
    table, baskets = as_table("long", some_baskets())
    assert mined(table.to_pandas(), engine="spark", maps=2, **FLAGS["long"]) == counted(baskets)


def test_a_cut_inside_quotes_is_recovered_from_on_spark(spark, tmp_path):
    path = written(tmp_path, "a.csv", 'order,product,note\n1,a,"' + "2,x,y\n" * 50 + '"\n1,b,\n')
    assert mined(path, engine="spark", maps=2, **FLAGS["long"]) == counted(["ab"])
