"""The checks of `test_published.py`, on generated data and with oracles that need no compiler."""

import math

import efficient_apriori
import pytest
from efficient_apriori.itemsets import apriori_gen

import apriori_kit as ak
from apriori_kit import synthetic
from apriori_kit.algorithms.registry import ALGORITHMS
from support.oracle import as_table, assert_same_table, by_eclat, read_dat

BASKETS, MIN_COUNT = 2048, 16


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("generated") / "baskets.dat"
    synthetic.generate(f"T8D{BASKETS}N150", seed=1, output=path)
    return path


@pytest.fixture(scope="module")
def expected(path):
    return {kind: as_table(pairs) for kind, pairs in by_eclat(read_dat(path), MIN_COUNT).items()}


@pytest.fixture(scope="module")
def by_efficient_apriori(path):
    """The itemsets by length, and the rules."""
    return efficient_apriori.apriori(read_dat(path), MIN_COUNT / BASKETS, 0.5, max_length=99)


def test_the_two_oracles_agree_and_the_kinds_differ(expected, by_efficient_apriori):
    levels, _ = by_efficient_apriori
    pairs = [pair for level in levels.values() for pair in level.items()]
    assert_same_table(as_table(pairs), expected["all"])
    every, closed, maximal = (sum(n for n, _ in table.values()) for table in expected.values())
    assert every > closed > maximal > 500


# one-phase would emit every subset of baskets that have up to 20 items.
@pytest.mark.parametrize("algorithm", [name for name in ALGORITHMS if name != "one-phase"])
@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_itemsets(path, expected, algorithm, kind):
    found = ak.itemsets(path, min_count=MIN_COUNT, kind=kind, algorithm=algorithm, maps=2)
    assert_same_table(as_table(found), expected[kind])


def test_spc_counts_the_candidates_of_apriori_gen(path, by_efficient_apriori):
    levels, _ = by_efficient_apriori
    longer = [len([*apriori_gen(sorted(levels[length]))]) for length in sorted(levels)[1:]]
    jobs = ak.itemsets(path, min_count=MIN_COUNT, algorithm="spc").record["jobs"]
    assert [job["candidates"] for job in jobs[1:]] == [math.comb(len(levels[1]), 2), *longer]
    assert min(jobs[2][key] for key in ("seconds_generating", "seconds_counting")) > 0
    assert jobs[2]["bytes_shuffled"] > 0


def test_rules(path, by_efficient_apriori):
    _, rules = by_efficient_apriori
    rows = ak.itemsets(path, min_count=MIN_COUNT).rules(0.5).to_arrow().to_pylist()
    found = [(tuple(r["antecedent"]), tuple(r["consequent"]), r["confidence"]) for r in rows]
    assert sorted(found) == sorted((rule.lhs, rule.rhs, rule.confidence) for rule in rules)
    assert len(found) > 100
