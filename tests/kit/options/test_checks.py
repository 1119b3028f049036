import pytest
from hypothesis import given
from hypothesis import strategies as st

import apriori_kit as ak
from apriori_kit.options.thresholds import min_count_for, parse_support
from support.oracle import as_dict, letters, named, seeded


@pytest.mark.parametrize(
    ("support", "baskets", "count"),
    [("0.07%", 1_000_000, 700), (0.14, 100, 14), (15 / 29, 29, 15), (1e-9, 10, 1), ("100%", 7, 7)],
)
def test_thresholds_that_ceil_gets_wrong(support, baskets, count):
    assert min_count_for(parse_support(support), baskets) == count


@seeded(300)
@given(st.floats(1e-9, 1), st.integers(1, 2**31))
def test_the_count_is_the_least_that_reaches_the_support(support, baskets):
    count = min_count_for(support, baskets)
    assert count / baskets >= support > (count - 1) / baskets


def test_itemsets_exactly_at_the_support_are_kept():
    found = ak.itemsets(letters("ab*14 z*86"), min_support=0.14)
    assert as_dict(found) == named(a=14, b=14, ab=14, z=86)
    assert as_dict(ak.itemsets(letters("a*15 b*14"), min_support=15 / 29)) == named(a=15)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "exactly one of"),
        ({"min_count": 2, "top": 2}, "exactly one of"),
        ({"min_support": 2}, "min_count=2"),
        ({"min_support": 0}, "above 0"),
        ({"min_support": "nan"}, "above 0"),
        ({"min_count": 0.5}, "whole number"),
        ({"top": 3, "kind": "maximal"}, "cannot be maximal"),
        ({"top": 3, "algorithm": "cpa"}, "needs a threshold"),
        ({"min_count": 1, "algorithm": "eclat"}, "no algorithm 'eclat'"),
        ({"min_count": 1, "counter": "trie"}, "takes no counter"),
        ({"min_count": 1, "min_length": 3, "max_length": 2}, "is above"),
        ({"min_count": 1, "memory": "lots"}, "not an amount"),
        ({"min_count": 1, "min_suport": 1}, "no setting 'min_suport'. Did you mean min_support"),
        ({"min_count": 1, "engine": "flink"}, "no engine 'flink'. Use local, spark, hadoop"),
        ({"min_count": 1, "memory": 5}, "memory=5 is too little"),
        ({"min_count": 1, "separator": 5}, "separator must be one ASCII character"),
    ],
)
def test_a_wrong_call_names_its_cause(settings, cause):
    with pytest.raises(ak.InputError, match=cause):
        ak.itemsets([["a"]], **settings)
