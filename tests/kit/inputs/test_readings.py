"""Each kind of file is read rightly, or refused with options that give what they promise."""

import io
import json
import lzma
import sys

import pyarrow as pa
import pytest
from pyarrow import parquet

import apriori_kit as ak
from support.running import run
from support.saving import FLAGS, counted, loaded, mined, refusal, written

BASKETS, LONG = FLAGS["baskets"], FLAGS["long"]
# Most files below hold these baskets, as letters or as the numbers 7, 8 and 9.
LETTERS = ["pq", "p", "pqr", "qr"]
NUMBERS = [[7, 8], [7], [7, 8, 9], [8, 9]]
ARFF = "% till\n@RELATION 'a shop'\n@attribute p {0, 1}\n@attribute 'q' {0,1}\n@attribute r {0,1}\n"

EVIDENT = [
    ("a.txt", "p q\n" * 3 + "r\n" * 12, ["pq"] * 3 + ["r"] * 12),
    ("a.txt", "".join(f"bag n{n}\n" for n in range(30)), [["bag", f"n{n}"] for n in range(30)]),
    ("a.csv", "x,p\nx\nx,\n", ["xp", "x", "x"]),
    ("a.txt", "p q\np\np q r\nq r\n", LETTERS),
    ("a.txt", "p,q\np\np, q, r\nq,r\n", LETTERS),
    ("a.txt", "p q\t\np\t\np q r\t\nq r\t\n", LETTERS),
    ("a.csv", "p q\np\np q r\nq r\n", LETTERS),
    ("a.txt", '"a b" c\nc "d"\n', [["a b", "c"], "cd"]),
    ("a.dat", "% made by\n# a till\n\n7 8\n7\n7 8 9\n8 9\n", NUMBERS),
    ("a.txt", "#p #q\n#p\n", [["#p", "#q"], ["#p"]]),
    ("a.dat", "0 1 2\n0 1\n2\n", [[0, 1, 2], [0, 1], [2]]),
    ("a.csv", "Products\np,q\np\np,q,r\nq,r\n", LETTERS),
    ("a.csv", "0,1,2\np,q,\np,,\np,q,r\nq,r,\n", LETTERS),
    ("a.csv", ",0,1,2\n0,7,8,\n1,7,,\n2,7,8,9\n3,8,9,\n", NUMBERS),
    ("a.csv", ",itemList\n1,p,q\n2,p\n3,p,q,r\n4,q,r\n", LETTERS),
    ("a.csv", '"p;q"\np\n"p;q;r"\n"q;r"\n', LETTERS),
    ("a.csv", '"items"\n"1","{p,q}"\n"2","{p}"\n"3","{p,q,r}"\n"4","{q,r}"\n', LETTERS),
    ("a.csv", '"p","NA",NA\n"NA",NA,NA\n"p","q","r"\n', [["p", "NA"], ["NA"], "pqr"]),
    ("a.csv", "NA,p,nan\np,nan,nan\n", [["NA", "p"], "p"]),
    ("a.csv", "p,NA\nNA\np,q,NA\n", [["p", "NA"], ["NA"], ["p", "q", "NA"]]),
    ("a.txt", "{p,q}\n{p}\n{}\n", ["pq", "p", ""]),
    ("a.txt", "T1: {p, q}\nT2: {p}\n", ["pq", "p"]),
    ("a.txt", "('p', 'a, b')\n(\"it's\",)\n", [["p", "a, b"], ["it's"]]),
    ("a.txt", "['a b' 'q']\n['q']\n", [["a b", "q"], "q"]),
    ("a.txt", "[ 7  8]\n[7]\n", [[7, 8], [7]]),
    ("a.txt", "frozenset({'p', 'q'})\nset()\n", ["pq", ""]),
    ("a.txt", "[np.str_('p'), None]\n['None']\n", ["p", ["None"]]),
    ("a.txt", json.dumps(["é", "🍵", 'a"b']), [["é", "🍵", 'a"b']]),
    (
        "a.csv",
        "tea (green),jam (red)\ntea (green)\n",
        [["tea (green)", "jam (red)"], ["tea (green)"]],
    ),
    ("a.txt", "@ITEM=7=p\n@ITEM=8=q\n7 8:5:2 3\n7:1:1\n", ["pq", "p"]),
    ("a.basket", "p=3, q\np, r=0\np, q=0.5, r\nq, r\n", LETTERS),
    ("a.csv", "p,q,r\nX,X,\nX,,\nX,X,X\n,X,X\n", LETTERS),
    ("a.txt", "p\tq\tr\n1\t1\n1\n1\t1\t1\n\t1\t1\n", LETTERS),
    ("a.csv", "p,q,r\n1,1\n1\n1,1,1\n,1,1\n", LETTERS),
    ("a.csv", ",p,q\n0,1,0\n1,1,1\nTotal,2,1\n", ["p", "pq"]),
    ("a.arff", ARFF + "@data\n1,1,0 % first\n1, ?, '0'\n{0 1, 1 1, 2 1}\n{1 1,2 1}\n", LETTERS),
    ("a.arff", ARFF + "@data\n{}\n{2 1}\n", ["", "r"]),
    (
        "a.arff",
        "@relation a\n@attribute 'a pet' {cat, 'big, dog'}\n@attribute n numeric\n@data\n"
        "'big, dog',?\n{1 4}\n{0 'big, dog'}\n",
        [["a pet=big, dog"], ["a pet=cat", "n=4"], ["a pet=big, dog", "n=0"]],
    ),
    ("a.tab", "id\tpet\nstring\tcat dog\nmeta\tclass\nx\tcat\ny\t?\n", [["pet=cat"], ""]),
    ("a.tab", "p\tq\nd\td\n\n1\t0\n\t\n1\t1\n", ["p", "", "pq"]),
    ("a.data", "u,v,?\nv,v,u\n", [["1=u", "2=v"], ["1=v", "2=v", "3=u"]]),
    ("a.json", '[\n  ["p", "q"],\n  []\n]', ["pq", ""]),
    ("a.json", '[{"p": true, "q": false}]', ["p"]),
    ("a.jsonl", f"[{2**70}, {2**70 + 1}]", [[str(2**70), str(2**70 + 1)]]),
]
UNCLEAR = [
    ("a.csv", "p,q\nyes,no\nyes,yes\n", FLAGS["one-hot"], ["p", "pq"]),
    (
        "a.csv",
        "Name,p,q,r\nann,x,,x\nbob,,x,\n",
        FLAGS["one-hot"] | {"basket": "Name"},
        ["pr", "q"],
    ),
    ("a.txt", "T1\tp,q\nT2\tp\nT3\tp,q,r\nT4\tq,r\n", BASKETS | {"item": "2"}, LETTERS),
    (
        "a.jsonl",
        "".join(f'{{"order": {2**63 + n}, "product": "p"}}\n' for n in (1, 2)),
        LONG,
        ["p", "p"],
    ),
    (
        "a.csv",
        "51,7\n51,8\n52,7\n53,7\n53,8\n53,9\n54,8\n54,9\n",
        {"basket": "1", "item": "2"},
        NUMBERS,
    ),
    ("a.csv", "order,product\n#1,p\n#1,q\n#2,p\n", LONG, ["pq", "p"]),
    ("a.csv", "order,product,n\n,,kg\n1,p,2\n1,q,1\n2,p,1\nTotal,,4\n", LONG, ["pq", "p"]),
    ("a.csv", "n,order,product\n2,1,p\n1,1,q\n1,2,p\nTotal,4,\n", LONG, ["pq", "p"]),
    ("a.dat", "1 7 8\n2 7\n3 7 8 9\n4 8 9\n", BASKETS | {"basket": "1"}, NUMBERS),
    (
        "a.dat",
        "1 2 7 8\n2 1 7\n3 3 7 8 9\n4 2 8 9\n5 1 7\n",
        BASKETS | {"basket": ("1", "2")},
        [*NUMBERS, [7]],
    ),
    ("a.csv", "TID,Items\nT1,p,q\nT2,p\nT3,p,q,r\nT4,q,r\n", BASKETS | {"basket": "TID"}, LETTERS),
    ("a.csv", "TID,Items\nT1,p,q\nT2,q,r\n", BASKETS | {"basket": "TID"}, ["pq", "qr"]),
    ("a.csv", "BillNo,Item1,Item2\n5,p,q\n6,p,\n", BASKETS | {"basket": "BillNo"}, ["pq", "p"]),
    ("a.csv", "id,cart\n1,\"['p', 'q']\"\n2,[]\n", BASKETS | {"item": "cart"}, ["pq", ""]),
    ("a.csv", "p,q,r\n2,1,0\n5,0,0\n1,1,0.5\n0,3,1\n", FLAGS["one-hot"], LETTERS),
    ("a.csv", "1,0,1\n0,1,1\n", FLAGS["one-hot"], [[1, 3], [2, 3]]),
    ("a.csv", "p,q\np,NA\nq,NA\n", BASKETS | {"exclude": "NA"}, ["pq", "p", "q"]),
    ("a.txt", "7 8 -1 9 -1 -2\n7 -1 -2\n", BASKETS, [[7, 8, 9], [7]]),
    ("a.csv", "Einkauf\n" + "p,q\np\n" * 6, BASKETS | {"header": True}, ["pq", "p"] * 6),
    ("a.csv", "Values,\n" + "p,q\np\n" * 2, BASKETS | {"header": True}, ["pq", "p"] * 2),
    (
        "a.csv",
        "p,Remarks\n" + "p,q,seen\np,seen\n" * 5,
        BASKETS | {"exclude": ("Remarks", "seen")},
        ["p", *["pq", "p"] * 5],
    ),
]
SAVED_AS = {
    "as typed": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode Text": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


def short(value):
    return value[:24] if isinstance(value, str) else ""


@pytest.mark.parametrize(("name", "text", "baskets"), EVIDENT, ids=short)
def test_an_evident_file_needs_no_options(tmp_path, name, text, baskets):
    for encode in SAVED_AS.values():
        assert counted(loaded(written(tmp_path, name, encode(text)), maps=3)) == counted(baskets)


@pytest.mark.parametrize(("name", "text", "right", "baskets"), UNCLEAR, ids=short)
def test_an_unclear_file_is_refused_with_offers_that_work(tmp_path, name, text, right, baskets):
    path = written(tmp_path, name, text)
    with pytest.raises(ak.InputError) as caught:
        loaded(path)
    assert right in [offer.options for offer in caught.value.offers]
    for offer in caught.value.offers:
        assert loaded(path, maps=1, **offer.options) == offer.baskets
    for encode in SAVED_AS.values():
        path = written(tmp_path, name, encode(text))
        assert counted(loaded(path, maps=3, **right)) == counted(baskets)


@pytest.mark.parametrize(
    ("text", "flags", "baskets"),
    [
        ("order,product\n5,p\n5,q\n", {"basket": 1, "item": 2}, ["pq"]),
        ("2,1\np,5\nq,5\n", {"basket": 1, "item": 2, "header": True}, ["pq"]),
        ("ann,p\nbob,q\nbob,r\n", {"basket": 1, "item": 2, "header": False}, ["p", "qr"]),
        ("ann,p\nbob,q\nbob,r\n", {"basket": 1, "item": 2, "header": True}, ["qr"]),
        ("items\np\n", {"header": False}, [["items"], "p"]),
        ("p,q\np\n", {"header": True, **BASKETS}, ["p"]),
        ("u,v\nw,v\nu,x\n", FLAGS["attributes"], [["1=u", "2=v"], ["1=w", "2=v"], ["1=u", "2=x"]]),
        ("items\np,q\nq,r\n", {"item": "items", **BASKETS}, ["pq", "qr"]),
        ("TID,Items\n1,p,q\n2,r\n", {"item": "Items", **BASKETS}, ["pq", "r"]),
        ("# of,order,product\n1,5,p\n", LONG, ["p"]),
        ("shop,items\nx,p,q\ny,p\n", {"basket": "shop", "where": "shop=x", **BASKETS}, ["pq"]),
    ],
)
def test_options_settle_the_header_and_the_columns(tmp_path, text, flags, baskets):
    assert counted(loaded(written(tmp_path, "a.csv", text), **flags)) == counted(baskets)


@pytest.mark.parametrize(
    ("name", "text", "flags", "cause"),
    [
        ("a.csv", "ann,p\nbob,q\nbob,r\n", {"basket": 1, "item": 2}, "header=False"),
        ("a.csv", "```csv\np,q\np\n```\n", BASKETS, "Markdown fence"),
        ("a.txt", '{"order": 1, "item": "p"}\n', {}, "ends in .json"),
        ("a.txt", "[1 2 ... 8 9]\n['p' ... 'q']\n", {}, "cut short"),
        ("a.csv", '1,p,"q"r\n2,p\n3,p,r\n', {"basket": 1, **BASKETS}, "does not close"),
        ("a.csv", "p,q\n1\n1,1,1\n", FLAGS["one-hot"], "'1' beyond its 2 columns"),
        ("a.arff", ARFF, {}, "no @data line"),
        ("a.arff", ARFF + "@data\n1,0\n", {}, "does not fit its 3 attributes"),
        ("a.arff", ARFF + "@data\n{3 1}\n", {}, "does not fit its 3 attributes"),
        ("a.dat.xz", lzma.compress(b"1 2\n" * 99)[:-20], {}, "Cannot read"),
    ],
    ids=short,
)
def test_what_is_refused(tmp_path, name, text, flags, cause):
    assert cause in refusal(written(tmp_path, name, text), **flags)


def test_a_row_of_totals_far_below_the_first_rows_is_no_basket(tmp_path):
    rows = "".join(f"{order},p,1\n" for order in range(9000))
    path = written(tmp_path, "a.csv", f"order,product,n\n{rows}Total,,9000\n")
    assert mined(path, maps=3, **LONG) == counted(["p"] * 9000)


@pytest.mark.parametrize("small_first", [0, 50_000])
def test_json_keys_beyond_64_bits_stay_apart(tmp_path, small_first):
    keys = [1] * small_first + [2**64 + 1, 2**64 + 2, 2**64 + 1]
    lines = (f'{{"order": {key}, "product": {at % 3 + 7}}}\n' for at, key in enumerate(keys[::-1]))
    path = written(tmp_path, "a.jsonl", "".join([*lines][::-1]))
    assert mined(path, **LONG) == counted([[7, 9], [8], *[[7, 8, 9]] * bool(small_first)])


def test_xz(tmp_path):
    path = written(tmp_path, "a.csv.xz", lzma.compress(b"order,product\n1,p\n1,q\n"))
    assert mined(path, **LONG) == counted(["pq"])


@pytest.mark.parametrize("text", ["p,q\np\n", '[["p", "q"], ["p"]]', ARFF + "@data\n1,1,0\n1,0,0"])
def test_standard_input_has_the_format_of_its_first_bytes(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert mined("-", maps=2) == counted(["pq", "p"])


@pytest.mark.parametrize("stranger", ["README.txt", "a.csv.bak", "a - Copy.csv", "a.csv~", "x.txt"])
def test_a_folder_with_notes_or_a_backup_is_refused(tmp_path, stranger):
    for name in ("a.csv", stranger):
        written(tmp_path, name, "p,q\n")
    assert f"{stranger}.\nMove it out" in refusal(tmp_path)


def test_parts_with_and_without_padding(tmp_path):
    written(tmp_path, "a.csv", "p,q,r\np,q,r\n")
    written(tmp_path, "b.csv", "p,NA,NA\nq,r,NA\n")
    assert mined(tmp_path, **BASKETS) == counted(["pqr", "pqr", "p", "qr"])


def test_parquet_parts_of_string_and_string_view(tmp_path):
    for at, kind in enumerate([pa.string(), pa.string_view()]):
        table = pa.table({"order": [1], "product": pa.array(["pq"[at]], kind)})
        parquet.write_table(table, tmp_path / f"{at}.parquet")
    assert mined(tmp_path, **LONG) == counted(["pq"])


def test_describe_needs_no_threshold():
    found = ak.describe([["p", "q"]] * 3 + [["p"]] * 16 + [["r", "p"]], exclude="z")
    assert found.first_baskets == [["p", "q"]] * 3 + [["p"]] * 2
    assert [*found.commonest.items()] == [("p", 20), ("q", 3), ("r", 1)]
    assert found.supports == [(0.2, 4, 1, 0), (0.05, 1, 3, 2)]
    with pytest.raises(ak.InputError, match="no setting 'min_count'"):
        ak.describe([["p"]], min_count=1)


def test_the_command_offers_flags_that_describe_takes():
    text = "ann,p\nbob,q\nbob,r\n"
    refused = run("itemsets", "-", "--basket", 1, "--item", 2, "--min-count", 1, input=text)
    *_, shown, flags = refused.stderr.splitlines()
    assert (refused.returncode, shown) == (2, "  As a long table: {p} {q, r}")
    assert flags.split() == ["--basket", "1", "--item", "2", "--no-header"]
    described = run("describe", "-", *flags.split(), input=text)
    assert described.stdout.startswith("Standard input was read as a long table (split at ','; no ")
    assert "First baskets:\n  {p}\n  {q, r}\n" in described.stdout
