import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

import apriori_kit as ak
from apriori_kit.algorithms.rules import job as rules_job
from apriori_kit.answers.rule_rows import fisher, measured
from support.oracle import baskets, brute_force, letters, seeded, subsets


def by_sides(rules, measure="confidence"):
    table = rules.to_arrow()
    lefts, rights = (
        map(frozenset, table[side].to_pylist()) for side in ("antecedent", "consequent")
    )
    found = dict(zip(zip(lefts, rights, strict=True), table[measure].to_pylist(), strict=True))
    assert len(found) == len(table) == len(rules)
    return found


def spelled(rules, measure="confidence"):
    return {
        f"{''.join(sorted(left))}>{''.join(sorted(right))}": value
        for (left, right), value in by_sides(rules, measure).items()
    }


def rules_of(text, count, **asked):
    return ak.itemsets(letters(text), min_count=count).rules(**asked)


def every_rule(data, count, asked):
    counts = brute_force(data, count)
    lefts, rights = (
        set(range(9)) if asked[side] is None else asked[side]
        for side in ("antecedent", "consequent")
    )
    possible = [
        (whole - right, right)
        for whole in counts
        if asked["min_length"] <= len(whole) <= (asked["max_length"] or 9)
        for right in subsets(whole & rights, asked["max_consequent"])
        if right != whole and whole - right <= lefts
    ]

    def confidence(left, right):
        return counts[left | right] / counts[left]

    def passes(left, right):
        own = confidence(left, right)
        lift = counts[left | right] * len(data) / (counts[left] * counts[right])
        if own < asked["min_confidence"] or lift < asked["min_lift"]:
            return False
        shorter = (confidence(part, right) for part in subsets(left) if part != left)
        return not (asked["prune_redundant"] and any(other >= own for other in shorter))

    return {rule: confidence(*rule) for rule in possible if passes(*rule)}, len(possible)


item_sets = st.integers(0, 511).map(lambda bits: {item for item in range(9) if bits >> item & 1})
asks = st.fixed_dictionaries(
    {
        "min_confidence": st.sampled_from([0, 0.25, 0.5, 2 / 3, 0.75, 1]),
        "min_lift": st.sampled_from([0, 0, 1, 1.5]),
        "max_consequent": st.none() | st.integers(1, 3),
        "antecedent": st.none() | item_sets,
        "consequent": st.none() | item_sets,
        "prune_redundant": st.booleans(),
        "min_length": st.sampled_from([1, 2, 3]),
        "max_length": st.none() | st.integers(3, 5),
    }
)


@seeded(300)
@given(baskets, st.integers(1, 4), asks, st.integers(1, 4))
def test_equals_brute_force(data, count, asked, maps):
    rules = ak.itemsets(data, min_count=count).rules(maps=maps, **asked)
    expected, possible = every_rule(data, count, asked)
    assert by_sides(rules) == expected
    assert rules.record["rules_tested"] == possible


def test_resumes_inside_an_itemset(monkeypatch):
    found = ak.itemsets(letters("abcdefg*2 abcd*3 aceg bdf*2"), min_count=2)
    expected = found.rules(0.4).to_arrow()
    monkeypatch.setattr(rules_job, "_RULES_PER_BATCH", 1)
    assert found.rules(0.4).to_arrow().equals(expected)


@seeded(300)
@given(st.sampled_from([5, 40, 3000, 10**6]), st.data())
def test_p_values_equal_the_hypergeometric_tail(size, data):
    left, right = (data.draw(st.integers(1, size)) for _ in range(2))
    near = round(left * right / size + data.draw(st.floats(-4, 8)) * math.sqrt(left * right / size))
    both = min(max(near, 1, left + right - size), left, right)
    out = fisher(*(np.array([float(n)]) for n in (both, left, right)), size)
    assert out[0] == pytest.approx(hypergeom.sf(both - 1, size, left, right), rel=1e-6, abs=1e-290)


def test_each_rule_has_the_p_value_of_its_own_counts():
    data = [np.flatnonzero(row) for row in np.random.default_rng(1).random((60, 9)) < 0.5]
    rules = ak.itemsets([row.tolist() for row in data], min_count=2).rules(0).to_pandas()
    left, right = (np.rint(rules[f"{side}_support"] * 60) for side in ("antecedent", "consequent"))
    assert np.allclose(rules["p_value"], hypergeom.sf(rules["count"] - 1, 60, left, right), atol=0)


def test_the_correction_counts_every_possible_rule_and_can_filter():
    found = ak.itemsets(letters("ab*9 a c*9 ac"), min_count=1)
    p_values, adjusted = (spelled(found.rules(0.9), name) for name in ("p_value", "p_adjusted"))
    assert adjusted == {"b>a": pytest.approx(4 * p_values["b>a"])}
    assert set(spelled(found.rules(0, max_p_value=0.01))) == {"a>b", "b>a"}
    assert len(found.rules(0, max_p_value=3 * p_values["b>a"])) == 0


def test_measures_at_their_edges():
    in_every_basket = measured(*np.full((3, 1), 4.0), 4)
    edges = {
        name: in_every_basket[name][0] for name in ("conviction", "certainty", "zhangs_metric")
    }
    assert edges == {"conviction": math.inf, "certainty": 0, "zhangs_metric": 0}


@pytest.mark.parametrize(("support", "size"), [(0.001, 5668), (0.005, 120)])
def test_the_published_totals_for_groceries(shared_data, support, size):
    found = ak.itemsets(shared_data / "groceries.csv", min_support=support)
    assert found.rules(min_confidence=0.5, max_consequent=1).to_arrow().num_rows == size


class TestUsersCases:
    def test_billions_of_rules_are_refused_before_any_is_made(self):
        found = ak.itemsets([list(range(20))], min_count=1)
        with pytest.raises(ak.BudgetError, match="has 3,484,687,250 rules"):
            found.rules(min_confidence=0)
        assert len(found.rules(min_confidence=0, max_consequent=1)) == 10_485_740

    @pytest.mark.parametrize("budget", [{"max_results": 1000, "min_lift": 1}, {"memory": "32m"}])
    def test_the_budgets_hold_where_the_size_is_not_known_beforehand(self, budget):
        with pytest.raises(ak.BudgetError, match="max_consequent=1"):
            ak.itemsets([list(range(12))], min_count=1).rules(0, **budget)

    def test_a_rule_exactly_at_the_confidence_is_kept(self):
        assert spelled(rules_of("ab*3 a c*6", 1, min_confidence=0.75)) == {"a>b": 0.75, "b>a": 1}
        assert "a>b" in spelled(rules_of("ab*7 a*93", 1, min_confidence="7%"))

    def test_consequents_have_any_length(self):
        rules = spelled(rules_of("abc*2 a", 2, min_confidence=0))
        assert (len(rules), rules["a>bc"]) == (12, 2 / 3)

    def test_a_consequent_and_pruning(self):
        text, asked = "abz*2 az*2 b c", {"min_confidence": 0.6, "consequent": "z"}
        assert spelled(rules_of(text, 2, **asked)) == {"a>z": 1, "b>z": 2 / 3, "ab>z": 1}
        pruned = rules_of(text, 2, prune_redundant=True, **asked)
        assert spelled(pruned, "lift") == {"a>z": 1.5, "b>z": 1}

    def test_pruning_looks_past_the_rules_one_item_shorter(self):
        text, asked = "abcz*2 abc ab*3 ac*3 bc*3 az*30", {"min_confidence": 0, "consequent": "z"}
        every = spelled(rules_of(text, 1, **asked))
        assert every["a>z"] > every["abc>z"] > max(every["ab>z"], every["ac>z"], every["bc>z"])
        assert "abc>z" not in spelled(rules_of(text, 1, prune_redundant=True, **asked))

    @pytest.mark.parametrize(
        "lacking", [{"kind": "closed"}, {"kind": "maximal"}, {"min_length": 2}]
    )
    def test_itemsets_that_lack_subsets_are_refused(self, lacking):
        data = letters("abc*2 ab ad*3 b")
        assert spelled(ak.itemsets(data, min_count=2).rules(1), "lift")["d>a"] == 7 / 6
        with pytest.raises(ak.InputError, match="count of every subset"):
            ak.itemsets(data, min_count=2, **lacking).rules(0.5)

    def test_a_carts_item_in_another_case_is_pointed_out(self, caplog):
        assert rules_of("ab ab", 2, min_confidence=1).recommend(["A", "new"]) == []
        assert caplog.messages == ["'A' is not a frequent item. 'a' is."]

    def test_recommends_each_item_once_with_its_rule(self):
        rules = rules_of("ac bc abc ad ad a", 2, min_confidence=0.4)
        ranked = [(r.item, r.confidence, r.antecedent) for r in rules.recommend(["a", "b", "new"])]
        assert ranked == [("c", 1.0, ["b"]), ("d", 0.4, ["a"])]
        assert [r.item for r in rules.recommend(["a", "b"], top=1)] == ["c"]
        with pytest.raises(ak.InputError, match="cannot be negative"):
            rules.recommend(["a"], top=-1)
        assert rules.recommend([]) == rules_of("a b", 1, min_confidence=1).recommend("a") == []


@seeded(100)
@given(baskets, item_sets)
def test_a_recommendation_has_the_best_confidence_that_applies(data, cart):
    rules = ak.itemsets(data, min_count=2).rules(0.3)
    best = {}
    for (left, right), confidence in by_sides(rules).items():
        for item in right - cart if left <= cart else ():
            best[item] = max(best.get(item, 0), confidence)
    ranked = rules.recommend(cart)
    assert {r.item: r.confidence for r in ranked} == best
    assert [r.confidence for r in ranked] == sorted(best.values(), reverse=True)


def test_rules_from_saved_itemsets(tmp_path):
    found = ak.itemsets(letters("abc*2 ab ad*3 b"), min_count=2)
    found.save(tmp_path / "found.parquet")
    assert (
        ak.load(tmp_path / "found.parquet")
        .rules(0.3)
        .to_arrow()
        .equals(found.rules(0.3).to_arrow())
    )


@pytest.mark.parametrize(
    ("text", "asked", "reason"),
    [
        ("a b c d", {}, "support 0.25"),
        ("a a b b", {}, "No frequent itemset has 2 items"),
        (
            "ab ab a b",
            {"min_lift": 2},
            "None of the 2 possible rules reaches confidence 0.5 and lift 2",
        ),
    ],
)
def test_no_rules_says_why(text, asked, reason):
    rules = ak.itemsets(letters(text), min_support=0.5).rules(0.5, **asked)
    assert reason in repr(rules)
    assert rules.to_pandas().columns[:6].tolist() == [
        *("antecedent", "consequent", "count", "support", "confidence", "lift")
    ]


def test_a_constraint_with_a_typing_error_gets_the_closest_item(caplog):
    assert len(ak.itemsets([["tea", "milk"]], min_count=1).rules(0, consequent="mlik")) == 0
    assert "'mlik' is not a frequent item. 'milk' is." in caplog.text


def test_a_constraint_in_another_case_is_pointed_out_without_a_search(caplog, monkeypatch):
    monkeypatch.delattr("difflib.get_close_matches")
    found = ak.itemsets([["tea", "milk"]], min_count=1)
    assert len(found.rules(0, consequent="Milk")) == 0
    assert "'Milk' is not a frequent item. 'milk' is." in caplog.text


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({}, "Give min_confidence"),
        ({"min_confidence": 50}, "from 0 to 1"),
        ({"min_confidence": 0.5, "max_consequent": 0}, "at least 1"),
        ({"min_confidence": 0.5, "kind": "all"}, "kind is not a setting of rules"),
    ],
)
def test_a_wrong_call_names_its_cause(asked, cause):
    with pytest.raises(ak.InputError, match=cause):
        rules_of("ab", 1, **asked)


@pytest.mark.parametrize(
    ("item", "given"), [("tea\xa0", "tea\xa0"), (1, 1.0), (1, "1"), (1, np.int8(1)), (2.5, " 2.5")]
)
def test_an_item_is_found_by_its_value_or_its_spelling(item, given):
    other = item * 2
    rules = ak.itemsets([[item, other]], min_count=1).rules(1, antecedent=given)
    assert [each.item for each in rules.recommend([given])] == [other]


def test_rules_can_be_pickled():
    rules = rules_of("ab", 1, min_confidence=1)
    assert pickle.loads(pickle.dumps(rules)).to_arrow().equals(rules.to_arrow())


def test_no_rules_for_a_length_limit_says_so():
    assert "max_length is 1" in repr(ak.itemsets(letters("ab"), min_count=1, max_length=1).rules(0))
