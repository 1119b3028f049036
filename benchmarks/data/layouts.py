"""One set of baskets in each layout and format that users bring."""

import gzip
from functools import cached_property
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from apriori_kit import synthetic
from benchmarks.data.datasets import cache_folder
from benchmarks.data.loader import read_csr

SIZES = (200, 100_000, 1_000_000)  # baskets: a tiny input, and two that differ tenfold
_SUPPORT = 0.002


class Layouts:
    """The files are made once, in `folder`. The search is not tuned to this shape or seed."""

    def __init__(self, baskets: int) -> None:
        self.baskets = baskets
        # A support that means one basket would make every subset of every basket frequent.
        self.support = max(_SUPPORT, 5 / baskets)
        self.folder = cache_folder() / f"layouts-{baskets}"
        self.path = self.folder / "baskets.dat"
        is_whole = (self.folder / "whole").exists()
        if not is_whole:
            self.folder.mkdir(exist_ok=True)
            synthetic.generate(f"T8D{baskets}N200", seed=11, output=self.path)
        self._offsets, self._items = read_csr(str(self.path))
        self._rows = np.repeat(np.arange(baskets), np.diff(self._offsets))
        self._names = pa.array([f"product {number}" for number in range(self._items.max() + 1)])
        if not is_whole:
            self._write(self.folder)
            (self.folder / "whole").touch()

    @cached_property
    def lists(self) -> pa.Table:
        named = self._names.take(self._items)
        return pa.table({"items": pa.ListArray.from_arrays(self._offsets, named)})

    @cached_property
    def long(self) -> pa.Table:
        return pa.table({"order": self._rows, "product": self._names.take(self._items)})

    @cached_property
    def one_hot(self) -> pd.DataFrame:
        cells = np.zeros((self.baskets, len(self._names)), bool)
        cells[self._rows, self._items] = True
        return pd.DataFrame(cells, columns=self._names.to_pylist())

    def _write(self, folder: Path) -> None:
        (folder / "baskets.dat.gz").write_bytes(gzip.compress(self.path.read_bytes(), 6))
        lines = (",".join(basket) + "\n" for basket in self.lists["items"].to_pylist())
        (folder / "baskets.csv").write_text("".join(lines))
        parquet.write_table(self.lists, folder / "baskets.parquet")
        self.lists.to_pandas().to_json(folder / "baskets.jsonl", orient="records", lines=True)
        parquet.write_table(self.long, folder / "long.parquet")
        csv.write_csv(self.long, folder / "long.csv")
        csv.write_csv(pa.table(self.one_hot.astype(np.int8)), folder / "one-hot.csv")
        parquet.write_table(pa.table(self.one_hot), folder / "one-hot.parquet")

        ends = {"first": self._offsets[:-1], "last": self._offsets[1:] - 1}
        attributes = {f"{k} {n}": self._items[at] % n for k, at in ends.items() for n in (3, 7)}
        csv.write_csv(pa.table(attributes), folder / "attributes.csv")
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        for row in [[*attributes], *np.column_stack([*attributes.values()]).tolist()]:
            sheet.append(row)
        workbook.save(folder / "attributes.xlsx")
