"""A refusal names a threshold, and the same call then fits."""

import ast
import re
from functools import partial

import pytest

import apriori_kit as ak
from apriori_kit.algorithms.registry import ALGORITHMS
from support.spark_cases import random_baskets

DATA = random_baskets(1, baskets=70)
# One basket gives a million itemsets, and the others a few more frequent ones.
WITH_A_LONG_BASKET = [*DATA, list(range(20))]


def named_by_refusal(call, **asked):
    with pytest.raises(ak.BudgetError) as raised:
        call(**asked)
    named = str(raised.value).partition("It would fit with ")[2]
    return {name: ast.literal_eval(text) for name, text in re.findall(r"(\w+)=('.*?'|\d+)", named)}


def assert_fits(call, **asked):
    named = named_by_refusal(call, **asked)
    assert named.keys() & {"min_support", "min_count"}
    assert len(call(**{"min_support": None, **asked} | named)) > 0
    return named


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm(algorithm):
    call = partial(ak.itemsets, DATA, max_results=30)
    assert "min_support" in assert_fits(call, min_support=0.02, algorithm=algorithm)


@pytest.mark.parametrize("algorithm", ["depth-first", "cpa"])
@pytest.mark.parametrize("asked", [{"kind": "closed"}, {"kind": "maximal"}, {"min_length": 2}])
def test_kinds_and_lengths(algorithm, asked):
    assert_fits(
        partial(ak.itemsets, DATA, max_results=12, **asked), min_count=2, algorithm=algorithm
    )


def test_the_count_is_the_lowest_that_fits():
    call = partial(ak.itemsets, DATA, max_results=30)
    count = assert_fits(call, min_count=1)["min_count"]
    assert named_by_refusal(call, min_count=count - 1) == {"min_count": count}


@pytest.mark.parametrize(
    "call",
    [
        partial(ak.itemsets, WITH_A_LONG_BASKET, memory="32m"),
        partial(ak.rules, WITH_A_LONG_BASKET, memory="32m", min_confidence=0),
        partial(ak.rules, WITH_A_LONG_BASKET, memory="32m", min_confidence=0, contains=1),
        partial(ak.rules, DATA, max_results=50, min_confidence=0.1),
        lambda **asked: ak.itemsets(DATA, min_count=1).rules(0.1, max_results=50, **asked),
        lambda **asked: ak.itemsets(iter(DATA), max_results=50, **asked),
    ],
)
def test_memory_rules_and_baskets_that_can_be_read_only_once(call):
    assert_fits(call, min_support=0.01)


def test_a_top_list_that_would_need_too_many_itemsets():
    data = [*DATA[:12], *[list(range(40))] * 2]
    assert assert_fits(partial(ak.rules, data, memory="32m"))["top"] == 100


def test_nothing_is_named_where_nothing_fits():
    call = partial(ak.itemsets, [list(range(10))] * 3, max_results=5)
    assert named_by_refusal(call, min_count=1) == {}
