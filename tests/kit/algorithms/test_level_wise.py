import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import apriori_kit as ak
from apriori_kit.algorithms.level_wise import passes
from apriori_kit.algorithms.level_wise.counters import bitmaps
from apriori_kit.algorithms.level_wise.counters.trimmed import TrimmedBaskets
from apriori_kit.algorithms.level_wise.level import Level
from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.registry import ALGORITHMS
from apriori_kit.arrays import Lists
from apriori_kit.engines.runner import Runner
from apriori_kit.mining.itemsets import started
from apriori_kit.mining.request import ItemsetRequest
from apriori_kit.options.execution import COUNTERS
from support.oracle import as_dict, baskets, baskets_of, brute_force, kinds, letters, named, seeded

LEVEL_WISE = [name for name in ALGORITHMS if name != "depth-first"]


@pytest.mark.parametrize("algorithm", LEVEL_WISE)
@seeded(50)
@given(baskets, st.integers(1, 6), st.integers(1, 9), st.integers(1, 4), kinds, st.data())
def test_equals_brute_force_over_random_blocks(algorithm, data, count, lines, reduces, kind, draw):
    shortest = draw.draw(st.integers(1, 3))
    asked = {"min_count": count, "kind": kind, "min_length": shortest}
    asked["max_length"] = draw.draw(st.none() | st.integers(shortest, 5))
    found = ak.itemsets(data, algorithm=algorithm, lines_per_map=lines, reduces=reduces, **asked)
    assert as_dict(found) == brute_force(data, **asked)


@pytest.mark.parametrize("algorithm", ["cpa", "dpc"])
def test_small_data_takes_every_thread_once_a_level_is_large(monkeypatch, tmp_path, algorithm):
    data = [[str(item) for item in range(n % 3, 8)] for n in range(9000)]
    file = tmp_path / "baskets.dat"
    file.write_text("".join(" ".join(basket) + "\n" for basket in data))
    asked = {"min_count": 4000, "threads": 3}
    narrow = ak.itemsets(file, algorithm=algorithm, **asked)
    monkeypatch.setattr("apriori_kit.algorithms.partitioning._LARGE_LEVEL", 20)
    widened = ak.itemsets(file, algorithm=algorithm, **asked)
    assert (narrow.record["blocks"], widened.record["blocks"]) == (1, 3)
    assert as_dict(narrow) == as_dict(widened) == as_dict(ak.itemsets(file, **asked))


@pytest.mark.parametrize("counter", COUNTERS)
@seeded(40)
@given(
    baskets_of(items=71, longest=9, most=60),
    st.integers(1, 3),
    st.sampled_from(["spc", "cpa", "imr-apriori-acc", "fpc"]),
)
def test_every_counter_equals_brute_force(counter, data, count, algorithm):
    found = ak.itemsets(data, min_count=count, algorithm=algorithm, counter=counter, maps=2)
    assert as_dict(found) == brute_force(data, count)


@pytest.mark.parametrize("count", [bitmaps.count_whole, bitmaps.count_projected])
@pytest.mark.parametrize("size", [1, 64, 129, 700, 40_000])
def test_bitmaps_of_any_width(count, size):
    table = np.random.default_rng(size).random((size, 9)) < 0.6
    offsets = np.append(0, np.cumsum(table.sum(axis=1))).astype(np.int32)
    lists = Lists(offsets, np.nonzero(table)[1].astype(np.uint32))
    candidates = np.array([*itertools.combinations(range(9), 3)], np.uint32)
    block = TrimmedBaskets([lists], np.arange(9, dtype=np.uint32), table.sum(axis=0), shortest=3)
    assert (
        count(block, candidates).tolist() == table[:, candidates].all(axis=2).sum(axis=0).tolist()
    )


def test_a_hash_tree_counts_a_leaf_once_when_two_items_hash_alike():
    data = [list(range(45))] * 2 + [[1, 2, 22, 42]]
    found = ak.itemsets(data, min_count=3, algorithm="spc", counter="hash-tree")
    assert as_dict(found) == brute_force([[1, 2, 22, 42]] * 3)
    pairs = ak.itemsets(data, min_count=2, max_length=2, algorithm="spc", counter="hash-tree")
    assert sorted(as_dict(pairs).values()) == [2] * (45 + 990 - 10) + [3] * 10


def job_names(data, algorithm, **settings):
    found = ak.itemsets(data, algorithm=algorithm, **settings)
    return [job["name"] for job in found.record["jobs"]]


@pytest.mark.parametrize(
    ("algorithm", "jobs"),
    [
        *[("depth-first", 2), ("one-phase", 1), ("spc", 7), ("fpc", 4), ("cpa", 11)],
        *[("yafim", 6), ("r-apriori", 6), ("mr-apriori", 2), ("imr-apriori", 2)],
        *[("imr-apriori-acc", 1), ("hybrid", 11)],
    ],
)
def test_job_counts_for_a_longest_itemset_of_six(algorithm, jobs):
    assert len(job_names(letters("abcdef*4"), algorithm, min_count=2, maps=2)) == jobs


def test_paper_b_seven_jobs_and_their_candidates(shared_data):
    record = ak.itemsets(
        shared_data / "BMS-WebView-2.dat", min_support=0.003, algorithm="spc"
    ).record
    assert (record["min_count"], record["itemsets"]) == (233, 1340)
    assert [*record["itemsets_by_length"].values()] == [340, 270, 338, 278, 101, 13]
    assert [job["candidates"] for job in record["jobs"][1:]] == [57_630, 777, 459, 198, 19, 0]
    third = record["jobs"][2]
    assert min(third["seconds_generating"], third["seconds_counting"], third["bytes_shuffled"]) > 0


def test_one_phase_refuses_before_it_starts():
    data = [list(range(40))] * 2
    with pytest.raises(ak.BudgetError, match="2,199,023,255,550 subsets"):
        ak.itemsets(data, min_count=2, algorithm="one-phase")
    assert len(ak.itemsets(data, min_count=2, algorithm="one-phase", max_length=2)) == 820


class TestDpc:
    def levels_made(self, items, budget):
        level = Level.of(np.array([*itertools.combinations(range(items), 2)], np.uint32))
        made = passes.candidate_levels(
            level, lambda *made: passes.is_over_budget(budget, *made), Limits(2**30, 10**6, 99)
        )
        return [len(each) for each in made]

    def test_ends_when_the_candidates_run_out_below_the_budget(self):
        assert self.levels_made(3, budget=3.6) == [1, 0]
        found = ak.itemsets(letters("ab ac bc"), min_count=1, algorithm="dpc")
        assert as_dict(found) == named(a=2, b=2, c=2, ab=1, ac=1, bc=1)

    @pytest.mark.parametrize(
        ("budget", "levels"), [(83, [84]), (84, [84, 126, 126]), (336, [84, 126, 126, 84, 36])]
    )
    def test_a_job_covers_one_three_or_five_levels(self, budget, levels):
        assert self.levels_made(9, budget) == levels

    def test_levels_come_from_candidates_and_the_next_job_from_the_highest(self):
        # The lone pairs raise the budget. Every triple of a to f is a candidate, frequent or not.
        lone = [[f"x{n}", f"y{n}"] for n in range(10)]
        data = [*letters("abcde af bf cf df ef"), *lone]
        jobs = ak.itemsets(data, min_count=1, algorithm="dpc").record["jobs"][2:]
        assert [(job["name"], job["levels"], job["candidates"]) for job in jobs] == [
            ("count-3", 3, 20 + 15 + 6),
            ("count-6", 1, 0),
        ]

    @pytest.mark.parametrize(("seconds", "alpha"), [(60, 1.2), (61, 1.0)])
    def test_alpha_follows_the_last_job_and_is_recorded(self, seconds, alpha):
        with started(letters("abcd*2"), ItemsetRequest.of({"min_count": 2})) as run:
            run.runner = Runner(run.engine, clock=itertools.count(0, seconds).__next__)
            assert sum(map(len, passes.dpc(run))) == 15
        assert run.runner.jobs[2].decisions == {"alpha": alpha}
