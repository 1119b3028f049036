import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import apriori_kit as ak
from apriori_kit import synthetic
from apriori_kit.algorithms.depth_first import reducer, searcher
from apriori_kit.algorithms.depth_first.searcher import LEAST_SPAN
from support.oracle import (
    as_dict,
    as_table,
    assert_same_table,
    baskets,
    brute_force,
    by_eclat,
    by_pyfim,
    kinds,
    letters,
    named,
    seeded,
)

spread = st.fixed_dictionaries(
    {
        "threads": st.integers(1, 5),
        "reduces": st.none() | st.integers(1, 7),
        "maps": st.integers(1, 3),
    }
)


@st.composite
def lengths(draw):
    shortest = draw(st.sampled_from([1, 1, 2, 3, 4]))
    return {"min_length": shortest, "max_length": draw(st.none() | st.integers(shortest, 6))}


@seeded(500)
@given(baskets, st.integers(1, 6), kinds, lengths(), spread)
def test_equals_brute_force(data, count, kind, lengths, spread):
    found = ak.itemsets(data, min_count=count, kind=kind, **lengths, **spread)
    assert as_dict(found) == brute_force(data, count, kind, **lengths)


@seeded(200)
@given(baskets, st.integers(1, 3), st.sampled_from(["closed", "maximal"]), lengths(), spread)
def test_leaving_out_equivalent_items_changes_nothing(data, count, kind, lengths, spread):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reducer, "_LONG_BASKET", 0)
        found = ak.itemsets(data, min_count=count, kind=kind, **lengths, **spread)
    assert as_dict(found) == brute_force(data, count, kind, **lengths)


@pytest.mark.parametrize(("kind", "sizes"), [("maximal", [2, 3]), ("closed", [1, 2, 3])])
@pytest.mark.parametrize("shared", [5000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_very_long_baskets(shared, kind, sizes):
    found = ak.itemsets([range(0, 6 * shared, 2), range(0, 6 * shared, 3)], min_count=1, kind=kind)
    assert found.record["itemsets_by_length"] == {str(n * shared): 1 for n in sizes}


@seeded(300)
@given(baskets, st.integers(1, 80), st.sampled_from(["all", "closed"]), lengths(), spread)
def test_top_keeps_the_highest_counts_and_their_ties(data, top, kind, lengths, spread):
    every = brute_force(data, 1, kind, **lengths)
    lowest = min(sorted(every.values(), reverse=True)[:top], default=1)
    found = ak.itemsets(data, top=top, kind=kind, **lengths, **spread)
    assert as_dict(found) == {items: count for items, count in every.items() if count >= lowest}
    counts = found.to_arrow()["count"].to_pylist()
    assert counts == sorted(counts, reverse=True)
    assert found.record["min_count"] == lowest or len(every) < top


def shaped(seed, size, items, mean_length, distinct):
    """Skewed items, and baskets that repeat, so that rows get weights."""
    random = np.random.default_rng(seed)
    chances = random.exponential(size=items)
    table = random.random((distinct, items)) < chances * mean_length / chances.sum()
    rows = [np.flatnonzero(row).tolist() for row in table]
    return [rows[row] for row in random.zipf(1.05, size) % distinct]


class Case:
    """Data and a threshold. Each answer is worked out once, whichever oracles it is compared to."""

    def __init__(self, data, count):
        self.data, self.count, self._ours = data, count, {}

    @functools.cached_property
    def _by_eclat(self):
        return by_eclat(self.data, self.count)

    def expected(self, oracle, kind):
        is_pyfim = oracle == "pyfim"
        return as_table(by_pyfim(self.data, self.count, kind) if is_pyfim else self._by_eclat[kind])

    def found(self, **options):
        if (key := repr(options)) not in self._ours:
            self._ours[key] = as_table(ak.itemsets(self.data, min_count=self.count, **options))
        return self._ours[key]


FORMS = {
    "sparse, with occurrence lists": (3000, 2000, 6, 3000, 2),
    "over 64 items in a projection": (4000, 150, 10, 4000, 6),
    "dense, over a span, with weights": (60_000, 30, 12, 40_000, 2500),
    "few rows with large weights": (20_000, 40, 9, 300, 30),
}


@pytest.fixture(scope="module", params=FORMS)
def form(request):
    size, items, mean_length, distinct, count = FORMS[request.param]
    return Case(shaped(size, size, items, mean_length, distinct), count)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
@pytest.mark.parametrize("oracle", ["eclat", "pyfim"])
def test_equals_an_oracle_in_each_form_of_projection(form, oracle, kind):
    expected = form.expected(oracle, kind)
    assert sum(size for size, _ in expected.values()) > 100
    for reduces in (None, 3):
        assert_same_table(form.found(kind=kind, reduces=reduces), expected)


@pytest.fixture(scope="module")
def full_span():
    # The rows of item 8 fill one span, and are followed by rows with nothing before that item.
    distinct = [[0, 1 + n % 2, 1000 + n, 9, 3] for n in range(LEAST_SPAN // 2)]
    data = [[0, 1 + n % 2, 8] for n in range(LEAST_SPAN // 2)] + [[8, 9]] * 3 + distinct * 2
    return Case(data, 3)


@pytest.mark.parametrize("oracle", ["eclat", "pyfim"])
def test_a_projection_that_ends_exactly_at_a_span(full_span, oracle):
    assert_same_table(full_span.found(maps=1), full_span.expected(oracle, "all"))


@seeded(60)
@given(baskets, st.integers(1, 4))
def test_the_eclat_oracle_equals_brute_force(data, count):
    for kind, pairs in by_eclat(data, count).items():
        assert {frozenset(items): n for items, n in pairs} == brute_force(data, count, kind)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_resumes_when_its_room_or_its_output_ends(kind, monkeypatch):
    data = shaped(1, 2000, 200, 8, 1500)
    expected = ak.itemsets(data, min_count=5, kind=kind).to_arrow()
    monkeypatch.setattr(searcher, "_INITIAL_STACK", 0)
    monkeypatch.setattr(searcher, "_FAMILIES_AT_ONCE", 3)
    assert ak.itemsets(data, min_count=5, kind=kind).to_arrow().equals(expected)


def test_the_rows_order_does_not_depend_on_the_threads():
    data = shaped(2, 5000, 300, 8, 5000)
    one, many = (ak.itemsets(data, min_count=4, threads=n).to_arrow() for n in (1, 7))
    assert one.equals(many)


def test_baskets_too_many_for_a_task_are_split_into_more_groups(tmp_path):
    synthetic.generate("T10D300KN2K", seed=1, output=tmp_path / "t.dat", threads=None)
    roomy, tight = (
        ak.itemsets(tmp_path / "t.dat", min_count=600, threads=2, memory=memory).record
        for memory in ("4g", "32m")
    )
    assert tight["digest"] == roomy["digest"]
    assert tight["jobs"][1]["bytes_shuffled"] > 2 * roomy["jobs"][1]["bytes_shuffled"]


class TestUsersCases:
    def test_many_items_that_occur_once(self):
        data = [["bag", f"sku_{n}"] for n in range(100_000)]
        assert as_dict(ak.itemsets(data, min_count=2, memory="32m")) == {
            frozenset(["bag"]): 100_000
        }

    def test_one_long_basket_is_refused_with_its_size_and_the_ways_out(self):
        with pytest.raises(ak.BudgetError) as refusal:
            ak.itemsets([list(range(40))] * 2, min_count=2)
        words = ["has 1,099,511,627,775 itemsets", "closed", "maximal", "max_length", "support"]
        assert [word for word in words if word not in str(refusal.value)] == []

    @pytest.mark.parametrize(
        ("asked", "size"),
        [
            ({"kind": "closed"}, 1),
            ({"kind": "maximal"}, 1),
            ({"max_length": 2}, 820),
            ({"min_length": 39}, 41),
        ],
    )
    def test_one_long_basket_by_a_way_out(self, asked, size):
        assert len(as_dict(ak.itemsets([list(range(40))] * 2, min_count=2, **asked))) == size

    def test_one_basket_of_twenty(self):
        assert ak.itemsets([list(range(20))], min_count=1).to_arrow().num_rows == 2**20 - 1

    def test_no_default_cuts_the_answer(self):
        assert len(as_dict(ak.itemsets([list(range(12))] * 2, min_count=2))) == 4095

    def test_kinds(self):
        data = letters("abc*2 ab ad*3 b")
        assert len(ak.itemsets(data, min_count=2)) == 9
        assert as_dict(ak.itemsets(data, min_count=2, kind="maximal")) == named(abc=2, ad=3)
        closed = named(abc=2, ad=3, a=6, b=4, ab=3)
        assert as_dict(ak.itemsets(data, min_count=2, kind="closed")) == closed

    def test_a_basket_of_thousands_of_items(self):
        found = ak.itemsets([list(range(3000))] * 2 + [[5]], min_count=2, kind="closed")
        assert as_dict(found) == {frozenset(range(3000)): 2, frozenset([5]): 3}


@seeded(200)
@given(baskets, st.integers(1, 30), st.integers(1, 40), st.integers(1, 3), spread)
def test_top_is_refused_just_when_its_ties_pass_the_limit(data, top, limit, shortest, spread):
    expected = as_dict(ak.itemsets(data, top=top, min_length=shortest))
    asked = {"top": top, "min_length": shortest, "max_results": limit, **spread}
    if len(expected) <= limit:
        assert as_dict(ak.itemsets(data, **asked)) == expected
    else:
        with pytest.raises(ak.BudgetError, match="max_results"):
            ak.itemsets(data, **asked)


def test_an_answer_that_is_counted_before_it_is_stored_is_the_same(monkeypatch):
    data = shaped(1, 2000, 200, 8, 1500)
    expected = ak.itemsets(data, min_count=5).to_arrow()
    monkeypatch.setattr(reducer, "_ITEMS_PER_BATCH", 100)
    monkeypatch.setattr(reducer, "_MOST_BYTES_BEFORE_COUNTING", 20_000)
    assert ak.itemsets(data, min_count=5).to_arrow().equals(expected)


def test_a_size_is_right_where_the_binomials_between_would_overflow():
    assert len(as_dict(ak.itemsets([list(range(1100))] * 2, min_count=2, min_length=1099))) == 1101
