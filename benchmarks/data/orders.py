"""A shop's export, with a CSV row for each order and product, and the peers' loaders for it.

Each loader imports its own library, so that a peer's memory holds no other.
"""

from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import numpy as np
lazy import polars as pl
lazy import pyarrow as pa
lazy from pyarrow import csv

from benchmarks.data.loader import Split, read_csr

KEY, ITEM = "order", "product"
_NAMES = ("tea", "whole milk", "rye bread", "sparkling water", "salted butter", "figs")
_SPLIT_BASKETS = 20_000


def write_orders(baskets: Path, path: Path, *, shuffled: bool) -> None:
    """Item 17 becomes the product `figs 17`."""
    offsets, items = read_csr(str(baskets))
    names = pl.Series([f"{_NAMES[item % len(_NAMES)]} {item}" for item in range(items.max() + 1)])
    orders = np.repeat(np.arange(len(offsets) - 1) + 1_000_000, np.diff(offsets))
    rows = pl.DataFrame({KEY: orders, ITEM: names.gather(items), "quantity": 1 + items % 3})
    draft = path.with_suffix(".partial")
    (rows.sample(fraction=1, shuffle=True, seed=1) if shuffled else rows).write_csv(draft)
    draft.replace(path)


def numbers_of(products: Iterable[str]) -> np.ndarray:
    """Answers are compared in these, so a peer need not turn its codes back into text."""
    return np.array([int(product.rpartition(" ")[2]) for product in products], np.int32)


def with_polars(path: str) -> list[Split]:
    kinds = {KEY: pl.Int32(), ITEM: pl.Categorical()}
    rows = pl.scan_csv(path, schema_overrides=kinds).select(KEY, ITEM).collect(engine="streaming")
    products = rows[ITEM].unique()
    codes = products.to_physical().to_numpy()
    numbers = np.zeros(codes.max() + 1, np.int32)
    numbers[codes] = numbers_of(products)
    keys, items = rows[KEY].to_numpy(), numbers[rows[ITEM].to_physical().to_numpy()]
    del rows
    return _grouped(keys, items)


def with_arrow(path: str) -> list[Split]:
    """A batch at a time, which takes the least memory."""
    kinds = {KEY: pa.int32(), ITEM: pa.dictionary(pa.int32(), pa.string())}
    options = csv.ConvertOptions(column_types=kinds, include_columns=list(kinds))
    keys, products = [], []
    for batch in csv.open_csv(path, convert_options=options):
        keys.append(np.from_dlpack(batch[KEY]))
        products.append(batch[ITEM])
    column = pa.chunked_array(products).combine_chunks()
    products.clear()
    items = numbers_of(column.dictionary.to_pylist())[
        np.asarray(np.from_dlpack(column.indices), np.int32)
    ]
    del column
    return _grouped(np.concatenate(keys), items)


def _grouped(keys: np.ndarray, items: np.ndarray) -> list[Split]:
    """Sorts only if it must, and then whole words, which NumPy does with vector instructions."""
    if (keys[1:] < keys[:-1]).any():
        pairs = np.column_stack([items, keys])
        pairs.view(np.int64).reshape(-1).sort()
        items, keys = pairs[:, 0].copy(), pairs[:, 1]
    bounds = np.r_[0, np.flatnonzero(keys[1:] != keys[:-1]) + 1, len(keys)].astype(np.int32)
    cuts = [*range(0, len(bounds) - 1, _SPLIT_BASKETS), len(bounds) - 1]
    return [
        (bounds[first + 1 : last + 1] - bounds[first], items[bounds[first] : bounds[last]].copy())
        for first, last in pairwise(cuts)
    ]


LOADERS = {"polars": with_polars, "arrow": with_arrow}
