"""The same baskets in each layout and format, and the answer that counting them gives."""

import csv
import gzip
import itertools
import json
import random
from collections import Counter
from contextlib import contextmanager

import pyarrow as pa
import pytest
from pyarrow import parquet
lazy import deltalake
lazy import openpyxl

import apriori_kit as ak
from apriori_kit.engines.runner import Runner
from apriori_kit.inputs.batches import BASKETS
from apriori_kit.inputs.blocks import recoded, recoding
from apriori_kit.mining.itemsets import started
from apriori_kit.mining.request import ItemsetRequest

WORDS = ["tea", "whole milk", "crème", "nuts, salted", '6" pot', "=1+1", "<b>", "007", "7", "NA"]
NUMBERS = [0, 7, 12, 345, -3, 4_000_000_000]
FLAGS = {
    "baskets": {"layout": "baskets"},
    "long": {"basket": "order", "item": "product"},
    "one-hot": {"layout": "one-hot"},
    "attributes": {"layout": "attributes"},
}


def some_baskets(items=WORDS, size=60, seed=1):
    chance = random.Random(seed)
    return [chance.sample(items, chance.randint(1, 4)) for _ in range(size)]


def counted(baskets):
    """The number of baskets, and the count of every itemset of up to three items."""
    counts = Counter(
        frozenset(subset)
        for basket in baskets
        for length in (1, 2, 3)
        for subset in itertools.combinations(set(basket), length)
    )
    return len(baskets), dict(counts)


def mined(data, **options):
    found = ak.itemsets(data, min_count=1, max_length=3, **options)
    rows = found.to_arrow().to_pylist()
    return found.record["baskets"], {frozenset(row["items"]): row["count"] for row in rows}


def loaded(data, **options):
    """The baskets as the loading job leaves them. No other job runs."""
    with started(data, ItemsetRequest.of({"min_count": 1, **options})) as run:
        blocks = run.blocks
        batches = iter(run.engine.fetch(blocks.dataset, [BASKETS]))
        values = blocks.dictionary.values.to_pylist()
        items, baskets = [values[at] for at in blocks.dictionary.value_of], []
        for part, size in blocks.sizes.items():
            end = len(baskets) + size
            while len(baskets) < end:
                offsets, codes = recoded(
                    next(batches).lists("items"), recoding(part, blocks.side())
                )
                baskets += [[items[c] for c in codes[a:b]] for a, b in itertools.pairwise(offsets)]
        assert next(batches, None) is None
    return baskets


def refusal(data, **options):
    with pytest.raises(ak.InputError) as caught:
        mined(data, **options)
    offers = getattr(caught.value, "offers", [])
    assert len(str(caught.value).splitlines()) <= 2 + 2 * len(offers)
    return str(caught.value)


@contextmanager
def around_loading(*, before=lambda: None, after=lambda: None):
    """Calls `before` when the input has been opened, and `after` when the tasks have read it."""
    run = Runner.run

    def run_with_calls(self, job, *arguments, **keywords):
        if job.name != "load":
            return run(self, job, *arguments, **keywords)
        before()
        result = run(self, job, *arguments, **keywords)
        after()
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Runner, "run", run_with_calls)
        yield


def as_table(layout, baskets):
    """A table in that layout, and the baskets that it stands for."""
    if layout == "baskets":
        return pa.table({"order": range(len(baskets)), "products": baskets}), baskets
    if layout == "long":
        rows = [(at, item) for at, basket in enumerate(baskets) for item in basket + basket[:1]]
        random.Random(2).shuffle(rows)
        orders, products = zip(*rows, strict=True)
        return pa.table({"price": [1.5] * len(rows), "product": products, "order": orders}), baskets
    if layout == "one-hot":
        items = sorted({item for basket in baskets for item in basket})
        return pa.table({str(i): [i in basket for basket in baskets] for i in items}), baskets
    names = ["first", "second", "third"]
    rows = [dict(zip(names, basket, strict=False)) for basket in baskets]
    table = pa.table({name: [row.get(name) for row in rows] for name in names})
    return table, [[f"{name}={value}" for name, value in row.items()] for row in rows]


def save(table, path):
    extension = path.name.removesuffix(".gz").rpartition(".")[2]
    rows = [table.column_names, *([*row.values()] for row in table.to_pylist())]
    if "products" in table.column_names:
        rows = table["products"].to_pylist()
    if extension == "parquet":
        parquet.write_table(table, path, row_group_size=25)
    elif extension == "jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))
    elif extension == "xlsx":
        save_workbook(path, Sheet=rows)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter="\t" if extension == "tsv" else ",").writerows(rows)
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(path.read_bytes()))
    return path


def save_parts(table, folder, extension):
    folder.mkdir()
    (folder / "_SUCCESS").write_text("done")
    third = len(table) // 3
    for at, part in enumerate([table[:third], table[third:]]):
        save(part, folder / f"part-{at}.{extension}")
    return folder


def save_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in itertools.chain(*sheet.rows):
            if cell.data_type == "f":  # The item `=1+1` must be saved as text.
                cell.data_type = "s"
    workbook.save(path)
    return path


def write_delta(folder, table, **options):
    deltalake.write_deltalake(folder, table, **options)
    return deltalake.DeltaTable(folder)


def written(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
