"""Random baskets in every layout, format and spelling are read rightly, or else refused."""

import csv
import gzip
import io
import json
import lzma
import random
from collections import Counter

import pyarrow as pa
import pytest
from pyarrow import parquet

import apriori_kit as ak
from support.saving import FLAGS, loaded, save_workbook, written

BASKETS, ONE_HOT = FLAGS["baskets"], FLAGS["one-hot"]
VOCABULARIES = [
    ["tea", "jam", "bun", "fig", "oat", "rye", "egg", "ham"],
    ["green tea", "crème", "rye bread", "jam", "ice cream", "fig", "oat milk", "egg"],
    [3, 5, 8, 13, 21, 34, 55, 89],
    [f"A{number}" for number in (1, 2, 3, 10, 20, 45, 46, 300)],
]
KEYS = [lambda n: n + 1, lambda n: 1001 + 3 * n, lambda n: f"T{n:03}", lambda n: f"#{n + 100}"]
LISTS = [
    repr,
    json.dumps,
    lambda basket: repr(tuple(basket)),
    lambda basket: "{" + ",".join(map(str, basket)) + "}",
    lambda basket: "[" + " ".join(map(repr, basket)) + "]",
]


def padded(rows, filler=""):
    width = max(map(len, rows))
    return [[*row, *[filler] * (width - len(row))] for row in rows]


def numbered_header(chance, rows):
    name = chance.choice(["Item {}", "V{}", "product_{}"])
    return [name.format(at + 1) for at in range(max(map(len, rows)))]


# Each layout takes (chance, baskets, items), and returns the rows and the options that read them.
def plain_rows(chance, baskets, items):
    rows = chance.choice([baskets, padded(baskets), padded(baskets, "NA")])
    header = chance.choice([None, None, ["items"], numbered_header(chance, rows)])
    return [header, *rows][not header :], BASKETS


def keyed_rows(chance, baskets, items):
    key, rows = chance.choice(KEYS), chance.choice([baskets, padded(baskets)])
    names = numbered_header(chance, rows)
    header = chance.choice([None, ["TID", "Items"], ["OrderID", *names], ["", *names]])
    rows = [[key(at), *row] for at, row in enumerate(rows)]
    return [header, *rows][not header :], BASKETS | {"basket": 1}


def list_cells(chance, baskets, items):
    write = chance.choice([*LISTS, lambda basket: ", ".join(map(str, basket))])
    rows = [["order", "cart"], *([at + 1, write(basket)] for at, basket in enumerate(baskets))]
    return rows, BASKETS | {"item": "cart"}


def long_rows(chance, baskets, items):
    key, more = chance.choice(KEYS), chance.choice([0, 1])
    rows = [
        [key(at), item, *[chance.choice([1.25, 2.75])] * more]
        for at, basket in enumerate(baskets)
        for item in basket
    ]
    if chance.random() < 0.5:
        chance.shuffle(rows)
    header = chance.choice([None, ["order", "product", "price"], ["Beleg", "Ware", "Preis"]])
    return [header and header[: 2 + more], *rows][not header :], {"basket": 1, "item": 2}


def one_hot_rows(chance, baskets, items):
    yes, no = chance.choice([(1, 0), ("TRUE", "FALSE"), ("x", ""), (1, ""), ("yes", "no"), (0, 0)])
    rows = [
        [(yes or chance.randint(1, 4)) if i in basket else no for i in items] for basket in baskets
    ]
    if chance.random() < 0.5:
        for row in rows:
            while row[-1] == "":
                row.pop()
    return [items, *rows], ONE_HOT


def as_text(chance, rows):
    has_spaces = any(" " in str(cell) or cell == "" for row in rows for cell in row)
    separator = chance.choice(",,;\t|" + "  " * (not has_spaces))
    quoting = csv.QUOTE_NONNUMERIC if separator != " " and chance.random() < 0.2 else 0
    if any("NA" in row for row in rows):
        quoting = csv.QUOTE_MINIMAL
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    return chance.choice(["csv", "csv", "txt", "dat"]), text.getvalue()


def saved(chance, folder, extension, text):
    text = text.replace("\n", chance.choice(["\n", "\r\n"]))
    content = text.encode(chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))
    ending, pack = chance.choice(
        [("", bytes)] * 4 + [(".gz", gzip.compress), (".xz", lzma.compress)]
    )
    return written(folder, f"a.{extension}{ending}", pack(content))


def in_rows(chance, baskets, items, folder):
    layout = chance.choice([plain_rows, keyed_rows, list_cells, long_rows, one_hot_rows])
    rows, flags = layout(chance, baskets, items)
    if chance.random() < 0.04:
        return save_workbook(folder / "a.xlsx", Sheet=rows), flags
    return saved(chance, folder, *as_text(chance, rows)), flags


def in_a_format(chance, baskets, items, folder):
    declared = "@relation a\n" + "".join(f"@attribute '{item}' {{0,1}}\n" for item in items)
    flags = [[str(int(item in basket)) for item in items] for basket in baskets]
    sparse = (
        "{" + ",".join(f"{n} 1" for n, f in enumerate(row) if f == "1") + "}" for row in flags
    )
    orange = [[*map(str, items)], ["d"] * len(items), [""] * len(items), *flags]
    extension, lines = chance.choice(
        [
            ("txt", map(chance.choice(LISTS), baskets)),
            ("jsonl", map(json.dumps, baskets)),
            ("json", [json.dumps(baskets, indent=chance.choice([None, 1]))]),
            ("arff", [declared + "@data", *map(",".join, flags)]),
            ("arff", [declared + "@data", *sparse]),
            ("tab", map("\t".join, orange)),
            ("basket", (", ".join(f"{item}=2" for item in basket) for basket in baskets)),
            ("parquet", ()),
        ]
    )
    if extension == "parquet":
        parquet.write_table(pa.table({"cart": baskets}), folder / "a.parquet")
        return folder / "a.parquet", {}
    return saved(chance, folder, extension, "\n".join(lines) + "\n"), {}


def as_attributes(chance, baskets, items, folder):
    """Also returns the baskets, since a table of attributes has items of its own."""
    rows = [[chance.choice(items[:3]) for _ in range(3)] for _ in baskets]
    header = chance.choice([None, ["colour", "size", "shape"]])
    path = saved(chance, folder, *as_text(chance, [header, *rows][not header :]))
    names = header or "123"
    return (
        path,
        FLAGS["attributes"],
        [[*map("{}={}".format, names, row, strict=True)] for row in rows],
    )


def tally(baskets):
    return Counter(frozenset(map(str, basket)) for basket in baskets)


def check(seed, folder):
    """Returns whether the file was read with no options."""
    chance = random.Random(seed)
    items = chance.choice(VOCABULARIES)
    sizes = [1, 4, *(chance.randint(1, 4) for _ in range(chance.choice([8, 15, 40])))]
    chance.shuffle(sizes)
    baskets = [chance.sample(items, size) for size in sizes]
    if chance.random() < 0.1:
        path, flags, baskets = as_attributes(chance, baskets, items, folder)
    else:
        path, flags = chance.choice([in_rows] * 3 + [in_a_format])(chance, baskets, items, folder)
    for given in (flags, {}):
        try:
            found, offers = loaded(path, maps=chance.randint(1, 3), **given), None
        except ak.InputError as error:
            offers = getattr(error, "offers", [])
        if offers is None:
            assert tally(found) == tally(baskets), (seed, given)
            continue
        for offer in offers:
            assert loaded(path, maps=1, **offer.options) == offer.baskets, (seed, offer)
        assert tally(baskets) in [tally(offer.baskets) for offer in offers], (seed, given)
    return offers is None


@pytest.mark.parametrize("first", [0, 100])
def test_no_file_is_misread(tmp_path, first):
    needs_no_options = [check(seed, tmp_path) for seed in range(first, first + 100)]
    assert sum(needs_no_options) > 35
