"""Filtering, sorting, cutting and iterating, and what of it a saved file keeps."""

import json
from dataclasses import asdict

import pytest
from click.testing import CliRunner
from pyarrow import parquet

import apriori_kit as ak
from apriori_kit.answers import rule_rows, selection
from apriori_kit.api import results
from apriori_kit.cli import commands
from support.oracle import as_dict, brute_force, letters

DATA = letters("abcd*3 abc*2 ab*4 ad*3 b cd*2 e*5 ef*4")


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(rule_rows, "_RULES_PER_BATCH", 4)
    monkeypatch.setattr(selection, "_ITEMSETS_PER_CHUNK", 4)


@pytest.fixture
def found():
    return ak.itemsets(DATA, min_count=2)


def saved_again(result, folder):
    result.save(folder / "saved.parquet")
    return ak.load(folder / "saved.parquet")


def notes_of(result):
    return json.loads(result.to_arrow().schema.metadata[b"apriori_kit.notes"])


def test_iteration_gives_every_column_in_order(found):
    for result in (found, found.rules(0)):
        assert [*map(asdict, result)] == result.to_arrow().to_pylist()


def test_only_the_rows_that_are_reached_become_objects(monkeypatch):
    made = []
    monkeypatch.setattr(results, "Rule", lambda **row: made.append(row))
    rules = ak.itemsets([list(range(9))], min_count=1).rules(0).filter(contains=3).sort("count")
    next(iter(rules))
    assert (len(rules), len(made)) == (12_610, 1)


@pytest.mark.parametrize("by", ["count", "lift", "conviction", "p_adjusted"])
@pytest.mark.parametrize("ascending", [False, True])
def test_rules_are_sorted_and_cut(found, by, ascending):
    rules = found.rules(0.2)
    expected = sorted(rules, key=lambda rule: getattr(rule, by), reverse=not ascending)
    ordered = rules.sort(by, ascending=ascending)
    assert (list(ordered), notes_of(ordered)["order"]) == (expected, by)
    assert [list(ordered.head(n)) for n in (0, 4, 9, 999)] == [expected[:n] for n in (0, 4, 9, 999)]


def test_itemsets_are_sorted_and_cut(found):
    expected = sorted(found, key=lambda itemset: -itemset.count)
    for result, rows in (found, list(found)), (found.sort(), expected):
        assert [list(result.head(n)) for n in (0, 4, 9, 999)] == [rows[:n] for n in (0, 4, 9, 999)]


def test_itemsets_are_filtered(found):
    kept = found.filter(contains=["a", "d"], min_count=3).filter(min_length=3, max_length=3)
    expected = brute_force(DATA, 3, min_length=3, max_length=3)
    assert as_dict(kept) == {k: v for k, v in expected.items() if k >= {"a", "d"}} != {}
    assert "None of the 18 itemsets passes" in found.filter(contains=["a", "e"]).why_empty


def test_filters_keep_the_columns_and_add_up(found):
    rules = found.rules(0.2)
    kept = rules.filter(min_lift=1.5, max_consequent=1).filter(min_lift=1, max_p_value=0.9)
    expected = [
        r for r in rules if r.lift >= 1.5 and len(r.consequent) == 1 and r.p_adjusted <= 0.9
    ]
    assert list(kept) == expected != []
    assert notes_of(kept)["filters"] == {
        "min_confidence": 0.2,
        "min_lift": 1.5,
        "max_consequent": 1,
        "max_p_value": 0.9,
    }


@pytest.mark.parametrize(
    "cut", [lambda f: f.head(9), lambda f: f.filter(contains="a"), lambda f: f.filter(min_length=2)]
)
def test_itemsets_that_lost_rows_give_no_rules(found, cut, tmp_path):
    for itemsets in (cut(found.sort()), saved_again(cut(found.sort()), tmp_path)):
        with pytest.raises(ak.InputError, match="count of every subset"):
            itemsets.rules(0.5)


def test_a_higher_count_or_a_shorter_length_gives_the_rules_of_mining_so(found, tmp_path):
    asked = {"min_count": 4, "max_length": 2}
    narrowed = saved_again(found.filter(**asked).sort(), tmp_path).rules(0.2)
    assert sorted(map(repr, narrowed)) == sorted(map(repr, ak.itemsets(DATA, **asked).rules(0.2)))


@pytest.mark.parametrize("asked", [{"top": 5}, {"min_count": 2, "min_confidence": 0.2}])
@pytest.mark.parametrize("data", [DATA, [[1, 2], [1, 2], [3]], [[1], [2]]])
def test_saved_rules_open_as_they_were(tmp_path, asked, data):
    rules = ak.rules(data, **asked)
    loaded = saved_again(rules, tmp_path)
    assert loaded.to_arrow().equals(rules.to_arrow(), check_metadata=True)
    assert loaded.recommend(data[0][:1]) == rules.recommend(data[0][:1])
    assert list(loaded.filter(distinct=True)) == list(rules.filter(distinct=True))


def test_the_command_narrows_saved_rules(tmp_path):
    ak.rules(DATA, output=(best := tmp_path / "best.parquet"))
    arguments = ["rules", "--from", str(best), "-o", str(tmp_path / "few.parquet")]
    assert CliRunner().invoke(commands, [*arguments, "--top", "2"]).exit_code == 0
    few = parquet.read_table(tmp_path / "few.parquet").to_pylist()
    assert few == parquet.read_table(best).to_pylist()[:2]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda rules: rules.filter(top=3), "shorter forms"),
        (lambda rules: rules.filter(prune_redundant=True), "shorter forms"),
        (lambda rules: rules.filter(min_lfit=2), "Did you mean min_lift"),
        (lambda rules: rules.sort("Lift"), "Use count, support"),
        (lambda rules: rules.head(-1), "a number of rows"),
    ],
)
def test_a_wrong_call_names_its_cause(found, call, cause):
    with pytest.raises(ak.InputError, match=cause):
        call(found.rules(0.5))
