import csv
import json
import os

import pyarrow as pa
import pytest
from pyarrow import parquet

import apriori_kit as ak
from support.oracle import as_dict, letters

AWKWARD = ["nuts, salted", '6" pot', "=1+1", "<b>", "tab\there", "red\x1b[31m"]
LISTS = ("items", "antecedent", "consequent")


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert all(row[name].startswith("[") for row in rows for name in LISTS if name in row)
    return [{k: json.loads(v) if k in LISTS else float(v) for k, v in row.items()} for row in rows]


def read_json_lines(path):
    def refuse(word):
        raise AssertionError(f"{word} is not JSON")

    rows = (json.loads(line, parse_constant=refuse) for line in path.read_text().splitlines())
    return [{k: float("inf") if v is None else v for k, v in row.items()} for row in rows]


READERS = {
    "csv": read_csv,
    "jsonl": read_json_lines,
    "parquet": lambda path: parquet.read_table(path).to_pylist(),
}


@pytest.mark.parametrize("extension", READERS)
@pytest.mark.parametrize("items", [AWKWARD, [7, 4_000_000_000, -1]])
def test_each_format_reads_back_as_the_table(tmp_path, extension, items):
    data, path = [items, items, items[:1]], tmp_path / f"out.{extension}"
    found = ak.itemsets(data, min_count=2)
    assert frozenset(items) in as_dict(found)
    for result, streamed in (
        (found, lambda: ak.itemsets(data, min_count=2, output=path)),
        (found.rules(0), lambda: found.rules(0, output=path)),
    ):
        assert len(streamed()) == len(result)
        assert READERS[extension](path) == result.to_arrow().to_pylist()
        path.unlink()
        result.save(path)
        assert READERS[extension](path) == result.to_arrow().to_pylist()


def test_fimi_lines(tmp_path):
    found = ak.itemsets([["a", "b c"]] * 2, min_count=2)
    found.save(tmp_path / "out.txt")
    assert sorted((tmp_path / "out.txt").read_text().splitlines()) == [
        '"b c" (2)',
        'a "b c" (2)',
        "a (2)",
    ]
    found.rules(1, consequent="a").save(tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text() == '"b c" => a (2, 1, 1)\n'


def test_saved_itemsets_keep_their_facts_and_digest(tmp_path):
    found = ak.itemsets(letters("abc*2 ab ad*3 b"), min_count=2, kind="closed", max_length=2)
    found.save(tmp_path / "found.parquet")
    loaded = ak.load(tmp_path / "found.parquet")
    assert loaded.to_arrow().schema.metadata == found.to_arrow().schema.metadata
    assert loaded.record["digest"] == found.record["digest"]
    assert loaded.to_arrow().equals(found.to_arrow())


def test_what_cannot_be_loaded(tmp_path):
    found, path = ak.itemsets(letters("ab"), min_count=1), tmp_path / "x.parquet"
    newer = {"apriori_kit": json.dumps({"format_version": 99})}
    for write, cause in [
        (lambda: None, "no such file"),
        (lambda: path.write_text("a b"), "not a whole Parquet file"),
        (lambda: parquet.write_table(pa.table({"items": [[1]]}), path), "does not hold itemsets"),
        (lambda: found.rules(0).save(path), "holds rules, not itemsets"),
        (
            lambda: parquet.write_table(found.to_arrow().replace_schema_metadata(newer), path),
            "newer",
        ),
    ]:
        write()
        with pytest.raises(ak.InputError, match=cause):
            ak.load(path, ak.Itemsets)


def test_the_digest_sees_items_and_counts_and_no_order():
    def digest(text):
        return ak.itemsets(letters(text), min_count=1).record["digest"]

    assert digest("ab c") == digest("c ba")
    assert len({digest(text) for text in ("ab c", "ac b", "ab c c", "ab d")}) == 4


@pytest.mark.parametrize("algorithm", ["depth-first", "cpa", "imr-apriori-acc"])
def test_an_empty_result_is_typed_and_says_why(tmp_path, algorithm):
    found = ak.itemsets(letters("a b c d"), min_support=0.5, algorithm=algorithm)
    assert found.to_arrow().schema.types == [pa.list_(pa.string()), pa.int64(), pa.float64()]
    assert "support 0.25" in repr(found)
    found.save(tmp_path / "none.parquet")
    assert len(ak.load(tmp_path / "none.parquet").rules(0.5)) == 0


def test_views_show_the_top_and_keep_items_as_text():
    found = ak.itemsets([AWKWARD, AWKWARD[3:4]], min_count=1)
    lines = repr(found).splitlines()
    assert lines[1].split() == ["<b>", "2", "1.000"]
    assert lines[-1].startswith("The top 20 by count, of 63 itemsets")
    assert "\x1b" not in repr(found)
    assert "<td>&lt;b&gt;</td>" in found._repr_html_()
    assert "<b>" not in found.rules(0)._repr_html_()


@pytest.mark.parametrize("algorithm", ["depth-first", "cpa", "dpc", "imr-apriori-acc"])
def test_max_results_refuses_and_never_cuts(tmp_path, algorithm):
    data, path = letters("abcde*2 abc bcd"), tmp_path / "out.csv"
    assert len(ak.itemsets(data, min_count=2, algorithm=algorithm, max_results=31)) == 31
    path.write_text("earlier")
    with pytest.raises(ak.BudgetError, match="max_results is 30"):
        ak.itemsets(data, min_count=2, algorithm=algorithm, max_results=30, output=path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [
        ("out.csv", "earlier")
    ]


@pytest.mark.parametrize("algorithm", ["cpa", "dpc", "spc", "imr-apriori-acc", "hybrid"])
def test_the_papers_algorithms_foresee_an_explosion(algorithm):
    with pytest.raises(ak.BudgetError, match="max_length"):
        ak.itemsets([list(range(40))] * 2, min_count=2, algorithm=algorithm)


def test_an_answer_too_large_for_memory_can_still_be_written(tmp_path):
    asked = {"min_count": 1, "memory": "32m"}
    with pytest.raises(ak.BudgetError, match="1,048,575 itemsets, which take"):
        ak.itemsets([list(range(20))], **asked)
    written = ak.itemsets([list(range(20))], output=tmp_path / "out.parquet", **asked)
    assert parquet.read_metadata(tmp_path / "out.parquet").num_rows == len(written) == 2**20 - 1
    with pytest.raises(ak.InputError, match="were not kept"):
        written.to_arrow()


def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    private, link = tmp_path / "private.txt", tmp_path / "link.txt"
    private.touch(0o600)
    link.symlink_to(private)
    ak.itemsets([["a"]], min_count=1, output=link)
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("a (1)\n", 0o600)
    assert link.is_symlink()


def test_only_a_plain_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ak.InputError, match="not a plain file"):
        ak.itemsets([["a"]], min_count=1, record=tmp_path / "pipe")


@pytest.mark.parametrize(
    ("source", "output"),
    [("{0}", "{0}/a.txt"), ("{0}", "{0}/out.txt"), ("{0}/a.txt", "file://{0}/a.txt")],
)
def test_a_run_never_writes_where_it_reads(tmp_path, source, output):
    (tmp_path / "a.txt").write_text("a b\n")
    with pytest.raises(ak.InputError, match=r"overwritten|inside the input"):
        ak.itemsets(source.format(tmp_path), min_count=1, output=output.format(tmp_path))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["a b\n"]


def test_the_limit_on_results_covers_single_items():
    with pytest.raises(ak.BudgetError, match="at least 3 itemsets"):
        ak.itemsets(letters("a b c"), min_count=1, max_results=2, algorithm="cpa")
