import pytest

from apriori_lab.experiments.analysis.claims import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NOT_COMPARABLE,
    judge,
)
from apriori_lab.experiments.analysis.figure_points import points_of
from support.experimenting import made_up_record

IMR = "imr-apriori-acc"
ALGORITHMS = [IMR, "dpc", "cpa", "depth-first"]


def steady(seconds):
    return [seconds * 0.99, seconds, seconds * 1.01]


def judged(workspace, claim, outcomes, runs=None, show="time", **overrides):
    runs = runs or {"algorithm": ALGORITHMS, "support": [0.1, 0.2]}
    figure = {"runs": [runs], "show": show, "claims": [{"says": "So.", **claim}]}
    workspace.write({"F": figure}, aside=["depth-first"])
    version = workspace.make_up(outcomes, **overrides)
    [planned] = version.figures
    points = points_of(planned, version)
    return judge(planned.figure.claims[0], planned.figure, points, version.conditions["scale"])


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
        ({"order": [IMR, "dpc"], "by": 2}, INCONCLUSIVE),
        ({"order": [IMR, "dpc"], "by": 3}, FAILS),
        ({"best": IMR}, FAILS),
        ({"best": IMR, "at_least": 1}, HOLDS),  # depth-first is listed under `aside`.
        ({"best": "dpc", "at_least": 1}, FAILS),
        ({"best": IMR, "at_least": 3}, INCONCLUSIVE),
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
        ({"order": [IMR, "dpc"], "where": {"itemsets": [None, 100]}}, INCONCLUSIVE),
        ({"ends": "out of memory"}, FAILS),
    ],
)
def test_verdicts(workspace, claim, verdict):
    assert judged(workspace, claim, by_table).verdict == verdict


@pytest.mark.parametrize(
    ("cpa", "dpc", "verdict"),
    [
        ([1], [100], INCONCLUSIVE),
        ([10, 20, 30], [15, 25, 35], INCONCLUSIVE),
        (steady(1), [], INCONCLUSIVE),
        (steady(1), ["time-out"], HOLDS),
        ([1, "out of memory"], steady(100), FAILS),
        (["time-out"], ["out of memory"], INCONCLUSIVE),
        (steady(1), ["too many results"], HOLDS),
        (steady(1), ["failed"], INCONCLUSIVE),
    ],
)
def test_few_noisy_missing_and_unfinished_trials(workspace, cpa, dpc, verdict):
    outcomes = {"cpa": cpa, "dpc": dpc}
    runs = {"algorithm": list(outcomes)}
    assert (
        judged(workspace, {"best": "cpa"}, lambda s: outcomes[s.algorithm], runs).verdict == verdict
    )


@pytest.mark.parametrize(("supports", "verdict"), [([0.1], HOLDS), ([0.1, 0.2, 0.3], INCONCLUSIVE)])
def test_a_finding_must_survive_the_correction(workspace, supports, verdict):
    """Each comparison has p = 0.022."""
    outcomes = {"cpa": [9, 10, 11], "dpc": [12.2, 13.5, 14.9]}
    runs = {"algorithm": list(outcomes), "support": supports}
    assert (
        judged(workspace, {"best": "cpa"}, lambda s: outcomes[s.algorithm], runs).verdict == verdict
    )


@pytest.mark.parametrize(
    ("claimed", "ending", "verdict"),
    [
        ("out of memory", "out of memory", HOLDS),
        ("out of memory", "time-out", INCONCLUSIVE),
        ("out of memory", "too many results", INCONCLUSIVE),
        ("out of memory", "failed", INCONCLUSIVE),
        ("too many results", "too many results", HOLDS),
    ],
)
def test_each_ending_is_told_from_the_others(workspace, claimed, ending, verdict):
    assert judged(workspace, {"ends": claimed}, lambda _: [ending]).verdict == verdict


def test_the_kernels_are_judged_apart_from_the_whole_run(workspace):
    def outcomes(setup):
        whole, kernels = {"cpa": (10, 5), "dpc": (20, 1)}[setup.algorithm]
        return [made_up_record(whole * n, kernels=kernels * n) for n in steady(1)]

    judgement = judged(workspace, {"best": "cpa"}, outcomes, {"algorithm": ["cpa", "dpc"]})
    assert (judgement.observed.truth, judgement.in_kernels.truth) == (True, False)


@pytest.mark.parametrize(
    ("show", "expected"), [("speed_up", 1.6), ("scale_up", 1.6), ("size_up", 0.625)]
)
def test_scaling_metrics_are_ratios_to_the_first_point(workspace, show, expected):
    workspace.add_data("large.dat", 2000)
    axis = {"dataset": ["large.dat", "small.dat"]} if show == "size_up" else {"workers": [2, 1]}
    runs = {"zip": axis | {"maps": [2, 1]}}
    claim = {"where": {"maps": 2}, "about": expected, "within": 1.1}
    assert judged(
        workspace, claim, lambda s: steady({1: 16, 2: 10}[s.maps]), runs, show
    ).observed.truth


def test_the_best_speed_up_is_the_highest_and_not_the_fastest_run(workspace):
    seconds = {("cpa", 1): 100, ("cpa", 2): 50, ("dpc", 1): 10, ("dpc", 2): 9}
    runs = {"algorithm": ["cpa", "dpc"], "zip": {"workers": [1, 2], "maps": [1, 2]}}
    claim = {"where": {"workers": 2}, "best": "cpa"}
    found = judged(
        workspace, claim, lambda s: steady(seconds[s.algorithm, s.maps]), runs, "speed_up"
    )
    assert found.observed.truth


@pytest.mark.parametrize(
    ("claim", "overrides", "verdict"),
    [
        ({"about": 10}, {}, NOT_COMPARABLE),  # mrjob's local runner is not Hadoop.
        ({"about": 10}, {"engine": "local"}, NOT_COMPARABLE),
        ({"about": 100, "measure": "itemsets"}, {"engine": "local"}, HOLDS),
        ({"about": 100, "measure": "itemsets"}, {"scale": 0.5}, NOT_COMPARABLE),
    ],
)
def test_other_data_or_another_engine_is_not_comparable(workspace, claim, overrides, verdict):
    found = judged(workspace, claim, lambda _: steady(10), {"engine": "hadoop"}, **overrides)
    assert (found.verdict, found.observed.truth) == (verdict, True)


def test_one_engine_says_nothing_about_two(workspace):
    claim = {"best": {"engine": "spark"}, "than": {"engine": "hadoop"}}
    runs = {"engine": ["spark", "hadoop"], "algorithm": ALGORITHMS, "support": 0.1}
    assert judged(workspace, claim, by_table, runs, engine="local").observed.truth is None
