"""Itemsets and rules that version 0.1.0 saved, in format 1. The files must never be made again."""

from pathlib import Path

import pytest
from pyarrow import parquet

import apriori_kit as ak
from support.oracle import as_dict, brute_force

RELEASED = Path(__file__).with_name("released")


def test_words_open_whole_and_give_rules():
    baskets = [["tea", "milk", "jam"]] * 2 + [["tea", "milk"], ["tea", "crème"], ["crème"]]
    loaded = ak.load(RELEASED / "words.parquet")
    assert as_dict(loaded) == brute_force(baskets, 2)
    assert loaded.record["digest"] == "510e27704c82d50d0793bdc3e6907c7f"
    assert (loaded.record["baskets"], loaded.record["min_count"]) == (5, 2)
    suggestions = loaded.rules(0.7).recommend(["tea"])
    assert [(each.item, each.confidence, each.lift) for each in suggestions] == [
        ("milk", 0.75, 1.25)
    ]


def test_numbers_keep_their_type_and_how_they_were_mined():
    baskets = [[7, 8, 9], [7, 8], [7, 4_000_000_000], [7, 8, 9]]
    loaded = ak.load(RELEASED / "numbers.parquet")
    assert as_dict(loaded) == brute_force(baskets, 1, "closed", max_length=2)
    assert loaded.record["digest"] == "ca5b154dd9ccd439ca90d361a86e85a1"
    now = ak.itemsets(baskets, min_count=1, kind="closed", max_length=2)
    schema, expected = loaded.to_arrow().schema, now.to_arrow().schema
    assert (schema, schema.metadata[b"apriori_kit"]) == (
        expected,
        expected.metadata[b"apriori_kit"],
    )


@pytest.mark.parametrize(
    ("name", "rules", "tested"), [("rules.parquet", 10, 14), ("chance-rules.parquet", 2, None)]
)
def test_rules_open_with_every_column(name, rules, tested):
    loaded, saved = ak.load(RELEASED / name), parquet.read_table(RELEASED / name)
    assert (len(loaded), loaded.record["rules_tested"]) == (rules, tested)
    table = loaded.to_arrow()
    assert table.column_names == saved.column_names
    assert table.select([0, 1]).to_pylist() == saved.select([0, 1]).to_pylist()
    for column in saved.column_names[2:]:  # Another processor may round the last digit otherwise.
        assert table[column].to_pylist() == pytest.approx(saved[column].to_pylist(), rel=1e-12)


def test_rules_recommend_and_can_be_narrowed():
    loaded = ak.load(RELEASED / "rules.parquet")
    assert [(each.item, each.confidence) for each in loaded.recommend("tea")] == [("milk", 0.75)]
    narrowed = loaded.filter(consequent="tea", max_length=2)
    assert sorted(each.antecedent for each in narrowed) == [["jam"], ["milk"]]
