"""Frames, matrices and iterables."""

import datetime
import decimal
import sqlite3
import tracemalloc
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import apriori_kit as ak
from apriori_kit.kernels.loading import dictionary
from support.saving import FLAGS, NUMBERS, as_table, counted, mined, refusal, some_baskets

NAN = float("nan")
HOLDERS = {
    "Arrow table": lambda table: pa.concat_tables([table[:7], table[7:]]),
    "Arrow batch": lambda table: table.to_batches()[0],
    "Arrow reader": lambda table: table.to_reader(),
    "pandas": lambda table: table.to_pandas(),
    "pandas categories": lambda table: table.to_pandas(strings_to_categorical=True),
    "pandas nullable": lambda table: table.to_pandas().convert_dtypes(),
    "pandas over Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "Polars": pl.from_arrow,
    "Polars categories": lambda table: pl.from_arrow(table).cast({pl.String: pl.Categorical}),
    "Polars lazy": lambda table: pl.from_arrow(table).lazy(),
    "dictionaries": lambda table: iter(table.to_pylist()),
}
MATRICES = {
    "by rows": lambda cells: cells,
    "by columns": np.asfortranarray,
    "integers": lambda cells: cells.astype(np.int8),
    "NaN": lambda cells: np.where(cells, 1, NAN),
    "CSR": sparse.csr_matrix,
    "COO": lambda cells: sparse.coo_array(cells.astype(float)),
    "frame": pd.DataFrame,
    "frame of mixed types": lambda cells: pd.DataFrame(cells).astype({0: int, 1: object}),
    "frame of blocks": lambda cells: pd.DataFrame(cells).astype({0: int, 1: "boolean"}),
    "sparse frame": lambda cells: pd.DataFrame(cells).astype(pd.SparseDtype(bool, False)),
    "sparse with NaN": lambda cells: pd.DataFrame(cells * 1.0).astype(pd.SparseDtype(float)),
    "sparse in ones": lambda cells: pd.DataFrame(cells * 1).astype(pd.SparseDtype(int, 1)),
}


@pytest.mark.parametrize("layout", FLAGS)
@pytest.mark.parametrize("holder", HOLDERS)
def test_every_layout_in_every_frame(layout, holder):
    table, baskets = as_table(layout, some_baskets())
    assert mined(HOLDERS[holder](table), maps=3, **FLAGS[layout]) == counted(baskets)


@pytest.mark.parametrize("flags", [{}, {"layout": "one-hot"}])
@pytest.mark.parametrize("matrix", MATRICES)
def test_one_hot_matrices(matrix, flags):
    cells = np.random.default_rng(1).random((50, 6)) < 0.3
    baskets = [np.flatnonzero(row).tolist() for row in cells]
    assert mined(MATRICES[matrix](cells), maps=3, **flags) == counted(baskets)


@pytest.mark.parametrize("order", "CF")
def test_a_matrix_of_many_slabs(order):
    cells = np.asarray(np.random.default_rng(1).random((3000, 900)) < 0.002, order=order)
    assert mined(cells) == counted([np.flatnonzero(row).tolist() for row in cells])


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_sparse_matrix_is_never_made_dense(as_frame):
    rows, columns = 200_000, 2_000
    matrix = sparse.csr_matrix((np.ones(rows), np.arange(rows) % columns, np.arange(rows + 1)))
    data = pd.DataFrame.sparse.from_spmatrix(matrix) if as_frame else matrix
    mined([[1]])  # This loads the kernels before memory is traced.
    tracemalloc.start()
    try:
        assert len(ak.itemsets(data, min_count=100, layout="one-hot")) == columns
        assert tracemalloc.get_traced_memory()[1] < rows * columns // 10
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("data", "flags", "baskets"),
    [
        ([["a", "a", "b"], ("a", "b"), {"a"}, iter("c")], {}, ["ab", "ab", "a", "c"]),
        (iter([[" a ", None, ""], [], None]), {}, ["a", ""]),
        ([[], []], {}, ["", ""]),
        ([[0.0, -0.0, 1.5, NAN]], {}, [[0.0, 1.5]]),
        (pd.Series([["a", "b"], NAN, {"b"}]), {}, ["ab", "b"]),
        (pl.Series([["a", "b"], None, []]), {}, ["ab", ""]),
        (pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.int8(), 2))[1:], {}, [[3, 4], [5, 6]]),
        (pd.DataFrame({"id": [1, 2], "items": [{"a"}, ("a", "b")]}), {}, ["a", "ab"]),
        (pd.DataFrame([("a", "b", NAN), ("a", None, ""), ("b", "a", NAN)]), {}, ["ab", "a", "ab"]),
        (pd.DataFrame([[7, 8], [7, NAN]]), {"layout": "baskets"}, [[7, 8], [7]]),
        (pd.DataFrame([[7, 8]] * 300 + [[7.5, NAN]]), FLAGS["baskets"], [[7, 8]] * 300 + [[7.5]]),
        (pd.DataFrame({"x": ["a"], "Unnamed: 1": ["b"]}), FLAGS["baskets"], ["ab"]),
        (pd.DataFrame({"a": [1, 1, NAN], "b": [1, NAN, 1]}), {}, ["ab", "a", "b"]),
        (pd.DataFrame({"a": [True, None], "b": [False, False]}, dtype="boolean"), {}, ["a", ""]),
        (pd.DataFrame({("a", 1): [True], 2: [True]}), {}, [["('a', 1)", "2"]]),
        (pd.DataFrame({"id": [5], "a": [1]}), {"layout": "one-hot", "basket": "id"}, ["a"]),
        (
            pd.DataFrame({"n": [1, NAN], "b": True}),
            FLAGS["attributes"],
            [["n=1", "b=true"], ["b=true"]],
        ),
        (pd.DataFrame({"a": [3, 0], "b": [0.5, 1]}), FLAGS["one-hot"], ["ab", "b"]),
        (sparse.csr_matrix([[3, 0], [1, 2]]), FLAGS["one-hot"], [[0], [0, 1]]),
        (
            pa.table({"x": ["a"], "y": [["b"]], "z": ["c"]}),
            FLAGS["baskets"] | {"item": [*"xy"]},
            ["ab"],
        ),
        ([(1, "a"), (2, "a"), (1, "b")], {"basket": 0, "item": 1}, ["ab", "a"]),
        (
            pd.DataFrame({"order": [1, "C1", 1], "product": [7, "x", "y"]}),
            FLAGS["long"],
            ["7y", "x"],
        ),
        (
            pd.DataFrame({"product": ["a", "b"]}, pd.Index([1, 1], name="order")),
            FLAGS["long"],
            ["ab"],
        ),
        (
            pa.table({"order": [1, 2, 1], "product": [["a"], None, ["b"]]}),
            FLAGS["long"],
            ["ab", ""],
        ),
        (pa.table({"x": [["a"]], "y": [["b"]]}), {"item": "Y"}, ["b"]),
    ],
)
def test_what_is_read(data, flags, baskets):
    assert mined(data, **flags) == counted(baskets)


@pytest.mark.parametrize(
    "values",
    [
        pa.array(NUMBERS),
        pa.array([1, 2], pa.int16()),
        pa.array([True, False]),
        pa.array([b" a", b"a"], pa.large_binary()),
        pa.array([datetime.date(2024, 1, 2), datetime.date(1970, 1, 1)]),
        pa.array([decimal.Decimal("1.50"), decimal.Decimal("2.25")]),
    ],
    ids=lambda values: str(values.type),
)
def test_items_and_keys_keep_their_type(values):
    table = pa.table({"order": values, "product": values})
    found = ak.itemsets(table, min_count=1, maps=5, **FLAGS["long"]).to_arrow()["items"]
    assert found.type.value_type == values.type
    assert sorted(found.to_pylist()) == sorted([value] for value in values.to_pylist())


def test_keys_whose_hashes_collide_stay_apart(monkeypatch):
    monkeypatch.setattr(dictionary, "hash_texts", lambda data, bounds, hashes: hashes.fill(0))
    table, baskets = as_table("long", some_baskets())
    assert mined(table, maps=3, **FLAGS["long"]) == counted(baskets)


def test_a_task_that_would_outgrow_its_memory_says_so():
    table = pa.table({"order": np.arange(1_000_000), "product": np.zeros(1_000_000, int)})
    with pytest.raises(ak.BudgetError, match="Use more maps"):
        mined(table, maps=1, memory="32m", **FLAGS["long"])


@pytest.mark.parametrize(
    ("data", "flags", "cause"),
    [
        (["tea", "milk"], {}, "must be a list of items"),
        (pd.Series(["tea", "milk"]), {}, "must be a list of items"),
        ([["a", 1]], {}, "all text or all 64-bit numbers"),
        ([[["a"]]], {}, "must be text or a number"),
        ([], {}, "no baskets"),
        (pd.DataFrame({"a": []}), {"layout": "one-hot"}, "no baskets"),
        (pd.DataFrame({"order": [], "product": []}), FLAGS["long"], "no baskets"),
        (7, {}, "not int"),
        ([["a"]], {"separator": ","}, "is for files"),
        (pd.DataFrame({"order": [5], "product": ["a"]}), {}, "basket='order', item='product'"),
        (pd.DataFrame([(1, "a"), (1, "b")]), {}, "the columns 0, 1"),
        (pd.DataFrame({"a": [2, -2]}), {"layout": "one-hot"}, "-2 in the column 'a'"),
        (pa.table({"a": [2.0], "b": [-0.5]}), {"layout": "one-hot"}, "-0.5 in the column 'b'"),
        (pd.DataFrame({"id": [7, 8], "a": [1, 0]}), {"layout": "one-hot"}, "7 in the column 'id'"),
        (sparse.coo_matrix(([1, 1], ([0, 0], [1, 1]))), {}, "2 in the column 1"),
        (sparse.eye(2), {"layout": "attributes"}, "read as one-hot"),
        (pd.DataFrame([[True, True]], columns=["a", "a "]), {}, "two columns called 'a'"),
        (pa.table({"x": [["a"]], "y": [["b"]]}), {}, "Name one with item"),
        (pa.table({"order": [1, None], "product": ["a", "b"]}), FLAGS["long"], "order is empty"),
    ],
)
def test_what_is_refused(data, flags, cause):
    assert cause in refusal(data, **flags)


def test_a_database_cursor_has_its_column_names():
    query = "SELECT 1 AS orders, 'a' AS item UNION SELECT 1, 'b' UNION SELECT 2, 'a'"
    with closing(sqlite3.connect(":memory:")) as database:
        assert mined(database.execute(query), basket="orders", item="item") == counted(["ab", "a"])
        assert "basket='orders', item='item'" in refusal(database.execute(query))


def test_periods_and_bins_are_items_as_pandas_prints_them():
    months = pd.PeriodIndex(["2020-01", "2020-02", None], freq="M")
    frame = pd.DataFrame({"month": months, "age": pd.cut([1, 5, 9], [0, 5, 10])})
    expected = [["month=2020-01", "age=(0, 5]"], ["month=2020-02", "age=(0, 5]"], ["age=(5, 10]"]]
    assert mined(frame, layout="attributes") == counted(expected)
