"""Top lists and anchored searches, against their definitions worked out in fractions."""

import random
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import apriori_kit as ak
from apriori_kit.algorithms.rules import best, job, search
from apriori_kit.options.query import BEST_BY
from support.hadoop_cases import inline_mrjob
from support.oracle import brute_force, letters, seeded, subsets
from support.spark_cases import frame_of, spark

__all__ = ["inline_mrjob", "spark"]

ITEMS = [f"{column}={value}" for column in "xy" for value in range(4)]


@pytest.fixture(autouse=True)
def small_rounds(monkeypatch):
    """Small data then needs several rounds, and sometimes the search that follows the last."""
    monkeypatch.setattr(search, "_FEWEST_IN_A_ROUND", 1)
    monkeypatch.setattr(search, "_ITEMSETS_PER_RULE", 2)
    monkeypatch.setattr(search, "_GROWTH", 3)
    monkeypatch.setattr(search, "_MOST_IN_A_ROUND", 60)
    monkeypatch.setattr(best, "_FEWEST_AT_ONCE", 1)


def random_case(seed):
    """Baskets in which some items go together, and some of the filters."""
    rng = random.Random(seed)
    groups = [rng.sample(ITEMS, rng.randint(1, 4)) for _ in range(5)]
    data = [ITEMS[::2], ITEMS[1::2]]
    for _ in range(rng.randint(4, 40)):
        items = {item for group in rng.sample(groups, 2) for item in group if rng.random() < 0.8}
        data.append([*items, rng.choice(ITEMS)])
    filters = {
        "min_confidence": rng.choice([0.5, 0.75, 1]),
        "min_lift": 1.25,
        "min_count": rng.randint(1, 5),
        "antecedent": rng.sample(ITEMS, rng.randint(1, 6)),
        "consequent": rng.sample(ITEMS, rng.randint(1, 4)),
        "consequent_column": "y",
        "contains": rng.sample(ITEMS, rng.randint(1, 2)),
        "min_length": 3,
        "max_length": rng.randint(3, 4),
    }
    asked = {name: value for name, value in filters.items() if rng.random() < 0.2}
    return data, asked, rng.choice([1, 2, 3, 5, 10, 40])


class Oracle:
    def __init__(self, data, asked):
        self.asked, self.n, self.counts = asked, len(data), brute_force(data)
        self.counts[frozenset()] = self.n
        self.rights = set(asked.get("consequent", ITEMS))
        self.rights &= {i for i in ITEMS if i.startswith(asked.get("consequent_column", ""))}

    def possible(self, min_count, longest_consequent):
        asked = self.asked
        return [
            (whole - right, right)
            for whole, count in self.counts.items()
            if count >= min_count and whole >= set(asked.get("contains", ()))
            if asked.get("min_length", 2) <= len(whole) <= asked.get("max_length", 9)
            for right in subsets(whole & self.rights, longest_consequent)
            if right != whole and whole - right <= set(asked.get("antecedent", ITEMS))
        ]

    def measure(self, by, left, right):
        b, a, c, n = self.counts[left | right], self.counts[left], self.counts[right], self.n
        ratios = {"leverage": (b * n - a * c, n * n), "lift": (b * n, a * c), "confidence": (b, a)}
        return Fraction(*ratios.get(by, (b, 1)))

    def passes(self, rule):
        least = {name: self.asked.get(f"min_{name}", 0) for name in ("confidence", "lift")}
        return all(self.measure(name, *rule) >= value for name, value in least.items())

    def beats_its_parts(self, left, right):
        own, parts = self.measure("confidence", left, right), {frozenset(), *subsets(left)} - {left}
        return all(own > self.measure("confidence", part, right) for part in parts)

    def one_for_each_itemset(self, rules, by):
        def key(rule):
            measures = (-self.measure(name, *rule) for name in (by, "confidence", "count"))
            return *measures, *map(sorted, rule)

        kept = {left | right: (left, right) for left, right in sorted(rules, key=key)[::-1]}
        return sorted(kept.values(), key=key)

    def top(self, by, size):
        rules = filter(self.passes, self.possible(max(2, self.asked.get("min_count", 2)), 1))
        ranked = self.one_for_each_itemset([r for r in rules if self.beats_its_parts(*r)], by)
        scores = [self.measure(by, *rule) for rule in ranked]
        return [r for r, score in zip(ranked, scores, strict=True) if score >= scores[:size][-1]]


def sides_of(rules):
    return [(frozenset(rule.antecedent), frozenset(rule.consequent)) for rule in rules]


def check_top_list(seed, by, as_input=list, **running):
    data, asked, size = random_case(seed)
    asked = ({} if by in ("leverage", "count") else {"min_count": 2}) | asked
    found, oracle = (
        ak.rules(as_input(data), top=size, by=by, **asked, **running),
        Oracle(data, asked),
    )
    expected = oracle.top(by, size)
    assert sides_of(found) == expected
    for rule, sides in zip(found, expected, strict=True):
        assert rule.leverage == pytest.approx(oracle.measure("leverage", *sides))
        assert rule.p_adjusted == min(1, rule.p_value * found.record["rules_tested"])
        assert rule.count >= found.record["min_count"]
    assert found.record["rules_tested"] == len(oracle.possible(found.record["min_count"], 1))
    return data, asked | {"top": size, "by": by}, found


seeds = st.integers(0, 2**32)


@pytest.mark.parametrize("by", BEST_BY)
def test_a_top_list_equals_brute_force(by):
    sizes = []
    for seed in range(25):
        running = {"maps": 1 + seed % 3, "reduces": 1 + seed % 2, "threads": 1 + seed % 5 // 4}
        data, asked, found = check_top_list(f"{by} {seed}", by, **running)
        assert ak.itemsets(data, min_count=1).rules(**asked).to_arrow().equals(found.to_arrow())
        sizes.append(len(found))
    assert sum(map(bool, sizes)) > 15


# The first seed of each pair names no items, and the second anchors the search.
SEEDS_ON_ENGINES = {"leverage": (10, 29), "count": (27, 2), "confidence": (6, 16), "lift": (1, 23)}


@pytest.mark.parametrize("by", BEST_BY)
def test_on_hadoop(inline_mrjob, by):
    for seed in SEEDS_ON_ENGINES[by]:
        assert check_top_list(seed, by, engine="hadoop", maps=2, reduces=2)[2]


@pytest.mark.parametrize("by", BEST_BY)
def test_on_spark(spark, by):
    for seed in SEEDS_ON_ENGINES[by]:
        assert check_top_list(seed, by, lambda data: frame_of(spark, data).select("items"))[2]


def test_a_level_wise_algorithm_gives_the_same_list_at_a_count():
    data, _, _ = random_case(3)
    asked = {"min_count": 2, "top": 5, "contains": "x=1"}
    assert list(ak.rules(data, algorithm="cpa", **asked)) == list(ak.rules(data, **asked)) != []


@seeded(20)
@given(seeds, st.booleans())
def test_every_rule_equals_brute_force_whether_mined_or_filtered(seed, distinct):
    data, asked, _ = random_case(seed)
    asked = {"min_count": 3, "min_confidence": 0.3} | asked
    oracle = Oracle(data, asked)
    possible = oracle.possible(asked["min_count"], None)
    expected = list(filter(oracle.passes, possible))
    if distinct:
        expected = oracle.one_for_each_itemset(expected, "confidence")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(job, "_RULES_PER_BATCH", 7)
        mined = ak.rules(data, distinct=distinct, **asked)
    assert mined.record["rules_tested"] == len(possible)
    every = ak.rules(data, min_count=1, min_confidence=0)
    for found in (mined, every.filter(distinct=distinct, **asked)):
        assert (len(found), set(sides_of(found))) == (len(expected), set(expected))
        assert [r.lift for r in found] == pytest.approx(
            [oracle.measure("lift", *rule) for rule in sides_of(found)]
        )


def test_the_search_ends_at_the_least_count_that_a_better_rule_would_need():
    found = ak.rules(letters("ab*40 cd*30 ef*5 g*25"), top=1)
    assert [(rule.antecedent, rule.consequent, rule.leverage) for rule in found] == [
        (["a"], ["b"], 0.24)
    ]
    assert (found.record["min_count"], found.record["rules_tested"]) == (40, 2)


def test_the_p_value_is_applied_to_the_rules_that_were_found():
    data = letters("ab*30 a*20 b*20 cd*3 e*27")  # a => b has more leverage, and is less certain
    assert sides_of(ak.rules(data, top=2, max_p_value=0.01)) == [({"c"}, {"d"})]
    none = ak.rules(data, top=1, max_p_value=0.01)
    assert (len(none), none.why_empty.startswith("None of the best rules")) == (0, True)


@pytest.mark.parametrize(
    "named", [{"contains": "rare"}, {"consequent": "rare"}, {"antecedent": "rare"}]
)
@pytest.mark.parametrize("wanted", [{}, {"min_count": 2, "min_confidence": 1, "distinct": True}])
def test_a_rare_item_is_found_among_baskets_that_cannot_all_be_mined(named, wanted):
    data = [[f"common {n}" for n in range(60)]] * 9 + [["rare", "spare"]] * 2
    (rule,) = ak.rules(data, **named, **wanted)
    assert {*rule.antecedent, *rule.consequent} == {"rare", "spare"}


def test_with_no_threshold_there_are_the_best_100():
    data = [[f"a{n}", f"b{n}"] for n in range(110) for _ in range(2 + n)]
    assert [rule.count for rule in ak.rules(data)] == list(range(111, 11, -1))
    assert len(ak.rules(data, min_count=2, by="lift")) == 100


def test_ties_are_kept_within_the_limit_on_results():
    data = letters("ab*2 cd*2 ef*2")
    assert len(ak.rules(data, top=1)) == 3
    with pytest.raises(ak.BudgetError, match="3 rules with the ties"):
        ak.rules(data, top=1, max_results=2)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"by": "lift"}, "Add min_count or min_support"),
        ({"min_count": 2}, "Give min_confidence"),
        ({"min_count": 2, "min_support": 0.5, "top": 3}, "not both"),
        ({"algorithm": "cpa"}, "cpa needs a threshold"),
        ({"contains": "PET=CAT"}, "No basket has 'PET=CAT'. Did you mean 'pet=cat'?"),
        ({"consequent_column": "Pets"}, "column 'Pets'. Did you mean 'pet'?"),
        ({"consequent_column": "z"}, "They come from 'home', 'pet'."),
        ({"tpo": 3}, "Did you mean top?"),
    ],
)
def test_a_wrong_call_names_its_cause(asked, cause):
    with pytest.raises(ak.InputError) as raised:
        ak.rules([["pet=cat", "home=flat"]] * 2, **asked)
    assert cause in str(raised.value)


def test_an_item_that_is_too_rare_or_unknown_is_pointed_out_once(caplog):
    found = ak.rules([["tea", "milk"]] * 2 + [["jam"]], consequent=["jam", "mlik"])
    assert found.why_empty == "No two baskets share 2 items that fit the named items."
    assert caplog.messages == [
        "'jam' is not a frequent item. Its count is 1.",
        "'mlik' is not an item of these baskets. 'milk' is.",
    ]


def test_itemsets_refuse_a_count_below_their_own():
    with pytest.raises(ak.InputError, match="mined at a count of 3"):
        ak.itemsets(letters("ab*3 cd*2"), min_count=3).rules(0.5, min_count=2)
