import pytest

from apriori_lab.experiments.analysis.claims import FAILS, HOLDS, NOT_COMPARABLE, OPEN, judge
from apriori_lab.experiments.analysis.figure_points import marks_of
from support.experimenting import made_up_record

IMR = "imr-apriori-acc"
ALGORITHMS = [IMR, "dpc", "cpa", "depth-first"]


def steady(seconds):
    return [seconds * 0.99, seconds, seconds * 1.01]


def judged(bench, claim, outcomes, runs=None, show="time", **overrides):
    runs = runs or {"algorithm": ALGORITHMS, "support": [0.1, 0.2]}
    figure = {"runs": [runs], "show": show, "claims": [{"says": "So.", **claim}]}
    bench.write({"F": figure}, aside=["depth-first"])
    version = bench.make_up(outcomes, **overrides)
    [planned] = version.figures
    marks = marks_of(planned, version)
    return judge(planned.figure.claims[0], planned.figure, marks, version.conditions["scale"])


def by_table(setup):
    seconds = {0.1: [10, 20, 40, 1], 0.2: [10, 20, 5, 1]}[setup.support]
    return steady(seconds[ALGORITHMS.index(setup.algorithm)])


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ({"order": [IMR, "dpc"]}, HOLDS),
        ({"order": [IMR, "dpc", "cpa"]}, FAILS),
        ({"order": [IMR, "dpc", "cpa"], "where": {"support": "10%"}}, HOLDS),
        ({"order": [IMR, "dpc"], "by": 1.5}, HOLDS),
        ({"order": [IMR, "dpc"], "by": 2}, OPEN),
        ({"order": [IMR, "dpc"], "by": 3}, FAILS),
        ({"best": IMR}, FAILS),
        ({"best": IMR, "at_least": 1}, HOLDS),  # depth-first stands aside
        ({"best": "dpc", "at_least": 1}, FAILS),
        ({"best": IMR, "at_least": 3}, OPEN),
        ({"best": "depth-first"}, HOLDS),
        ({"best": {"algorithm": [IMR, "cpa"]}, "than": "dpc"}, HOLDS),
        ({"worst": "cpa", "at_least": 1}, HOLDS),
        ({"worst": "cpa"}, FAILS),
        ({"tie": [IMR, "dpc"]}, FAILS),
        ({"tie": [IMR, "dpc"], "within": 2.5}, HOLDS),
        ({"ratios": {IMR: 2, "dpc": 4.4}}, HOLDS),
        ({"ratios": {IMR: 1, "dpc": 3}}, FAILS),
        ({"of": "dpc", "about": 22}, HOLDS),
        ({"of": "dpc", "over": IMR, "between": [None, 1.5]}, FAILS),
        ({"order": [{"support": 0.2}, {"support": 0.1}], "where": "cpa"}, HOLDS),
        ({"measure": "jobs", "between": [2, 2]}, HOLDS),
        ({"measure": "jobs", "between": [3, None]}, FAILS),
        ({"measure": "jobs", "order": [IMR, "dpc"]}, FAILS),
        ({"order": [IMR, "dpc"], "where": {"itemsets": [100, 101]}}, HOLDS),
        ({"order": [IMR, "dpc"], "where": {"itemsets": [None, 100]}}, OPEN),
        ({"ends": "out of memory"}, FAILS),
    ],
)
def test_verdicts(bench, claim, verdict):
    assert judged(bench, claim, by_table).verdict == verdict


@pytest.mark.parametrize(
    ("cpa", "dpc", "verdict"),
    [
        ([1], [100], OPEN),
        ([10, 20, 30], [15, 25, 35], OPEN),
        (steady(1), [], OPEN),
        (steady(1), ["time-out"], HOLDS),
        ([1, "out of memory"], steady(100), FAILS),
        (["time-out"], ["out of memory"], OPEN),
    ],
)
def test_few_noisy_missing_and_unfinished_runs(bench, cpa, dpc, verdict):
    outcomes = {"cpa": cpa, "dpc": dpc}
    runs = {"algorithm": list(outcomes)}
    assert judged(bench, {"best": "cpa"}, lambda s: outcomes[s.algorithm], runs).verdict == verdict


@pytest.mark.parametrize(("supports", "verdict"), [([0.1], HOLDS), ([0.1, 0.2, 0.3], OPEN)])
def test_a_finding_must_survive_the_correction(bench, supports, verdict):
    """Each comparison has p = 0.022."""
    outcomes = {"cpa": [9, 10, 11], "dpc": [12.2, 13.5, 14.9]}
    runs = {"algorithm": list(outcomes), "support": supports}
    assert judged(bench, {"best": "cpa"}, lambda s: outcomes[s.algorithm], runs).verdict == verdict


@pytest.mark.parametrize(("ending", "verdict"), [("out of memory", HOLDS), ("time-out", OPEN)])
def test_a_time_out_is_not_a_lack_of_memory(bench, ending, verdict):
    assert judged(bench, {"ends": "out of memory"}, lambda _: [ending]).verdict == verdict


def test_the_kernels_are_judged_apart_from_the_whole_run(bench):
    def outcomes(setup):
        whole, kernels = {"cpa": (10, 5), "dpc": (20, 1)}[setup.algorithm]
        return [made_up_record(whole * n, kernels=kernels * n) for n in steady(1)]

    judgement = judged(bench, {"best": "cpa"}, outcomes, {"algorithm": ["cpa", "dpc"]})
    assert (judgement.seen.truth, judgement.in_kernels.truth) == (True, False)


@pytest.mark.parametrize(
    ("show", "expected"), [("speed_up", 1.6), ("scale_up", 1.6), ("size_up", 0.625)]
)
def test_gains_are_ratios_to_the_first_point(bench, show, expected):
    bench.add_data("large.dat", 2000)
    axis = {"dataset": ["large.dat", "small.dat"]} if show == "size_up" else {"workers": [2, 1]}
    runs = {"zip": axis | {"maps": [2, 1]}}
    claim = {"where": {"maps": 2}, "about": expected, "within": 1.1}
    assert judged(bench, claim, lambda s: steady({1: 16, 2: 10}[s.maps]), runs, show).seen.truth


def test_the_best_speed_up_is_the_highest_and_not_the_fastest_run(bench):
    seconds = {("cpa", 1): 100, ("cpa", 2): 50, ("dpc", 1): 10, ("dpc", 2): 9}
    runs = {"algorithm": ["cpa", "dpc"], "zip": {"workers": [1, 2], "maps": [1, 2]}}
    claim = {"where": {"workers": 2}, "best": "cpa"}
    found = judged(bench, claim, lambda s: steady(seconds[s.algorithm, s.maps]), runs, "speed_up")
    assert found.seen.truth


@pytest.mark.parametrize(
    ("claim", "overrides", "verdict"),
    [
        ({"about": 10}, {}, NOT_COMPARABLE),  # mrjob's own runner is not Hadoop
        ({"about": 10}, {"engine": "local"}, NOT_COMPARABLE),
        ({"about": 100, "measure": "itemsets"}, {"engine": "local"}, HOLDS),
        ({"about": 100, "measure": "itemsets"}, {"scale": 0.5}, NOT_COMPARABLE),
    ],
)
def test_other_data_or_another_engine_is_not_comparable(bench, claim, overrides, verdict):
    found = judged(bench, claim, lambda _: steady(10), {"engine": "hadoop"}, **overrides)
    assert (found.verdict, found.seen.truth) == (verdict, True)


def test_one_engine_says_nothing_about_two(bench):
    claim = {"best": {"engine": "spark"}, "than": {"engine": "hadoop"}}
    runs = {"engine": ["spark", "hadoop"], "algorithm": ALGORITHMS, "support": 0.1}
    assert judged(bench, claim, by_table, runs, engine="local").seen.truth is None
