import gzip

import pytest

from apriori_lab.experiments.execution.local_target import LocalTarget


class TwoWorkers(LocalTarget):
    workers = 2


def planned(workspace, runs, target=None, show="time", **overrides):
    workspace.write({"F": {"runs": [runs], "show": show}})
    return workspace.plan(target, **overrides)[0].setups


def test_at_full_scale_the_settings_are_the_suites(workspace):
    [setup] = planned(workspace, {"support": 0.001, "lines_per_map": 70})
    assert (setup.actual, setup.baskets) == (setup.asked, 1000)


@pytest.mark.parametrize(
    ("support", "expected"),
    [
        (0.5, 0.5),  # The minimum count is 25 in each of the two blocks of 50.
        (0.02, 0.1),  # The minimum count of 1 is raised to the floor of 5.
        (0.004, 0.04),  # The minimum count is only 2 at full scale, and stays 2.
    ],
)
def test_scaling_keeps_a_blocks_threshold_above_the_floor(workspace, support, expected):
    [setup] = planned(workspace, {"support": support, "lines_per_map": 500}, scale=0.1)
    assert (setup.baskets, setup.actual.lines_per_map, setup.actual.support) == (100, 50, expected)


def test_a_series_keeps_one_support(workspace):
    runs = {"zip": {"workers": [1, 4], "maps": [1, 4]}}
    assert [s.actual.support for s in planned(workspace, runs, show="speed_up", scale=0.1)] == [
        0.2,
        0.2,
    ]


def test_generated_data_shrinks_and_follows_its_seed(workspace):
    found = planned(workspace, {"dataset": "T4D2KN50", "seed": [1, 2]}, scale=0.25)
    assert [setup.baskets for setup in found] == [500, 500]
    assert found[0].data_sha256 != found[1].data_sha256


def test_a_compressed_file_shrinks_to_the_same_lines(workspace):
    content = (workspace.folder / "small.dat").read_bytes()
    (workspace.folder / "small.dat.gz").write_bytes(gzip.compress(content))
    plain, packed = planned(workspace, {"dataset": ["small.dat", "small.dat.gz"]}, scale=0.5)
    assert (packed.baskets, packed.data_sha256) == (500, plain.data_sha256)


def test_changed_data_or_settings_get_trials_of_their_own(workspace):
    keys = [s.key for s in planned(workspace, {"support": [0.1, 0.2], "maps": [1, 2]})]
    workspace.add_data("small.dat", 999)
    keys += [s.key for s in planned(workspace, {"support": 0.1, "maps": 1})]
    assert len(set(keys)) == 5


def test_another_engine_shares_trials_and_is_noted(workspace):
    spark, hadoop = planned(workspace, {"engine": ["spark", "hadoop"]}, engine="local")
    assert spark.key == hadoop.key
    assert hadoop.caveat == "It ran on the local engine, not on hadoop."


def test_a_small_cluster_skips_points_of_a_series_and_runs_the_rest_as_it_can(workspace):
    series = planned(workspace, {"engine": "spark", "workers": [2, 4]}, TwoWorkers())
    assert [s.skipped for s in series] == ["", "It needs 4 workers, and the cluster has 2."]
    [fixed] = planned(workspace, {"engine": "spark", "workers": 4}, TwoWorkers())
    assert (fixed.skipped, fixed.actual.workers, fixed.caveat) == ("", 2, series[1].skipped)


def test_a_set_that_cannot_be_had_skips_only_its_own_set_ups(workspace, empty_cache):
    absent, present = planned(workspace, {"dataset": ["kosarak", "small.dat"]})
    assert "kosarak.dat is absent" in absent.skipped
    assert not present.skipped


def test_algorithm_12_is_asked_for_each_support(workspace):
    runs = {"engine": ["spark", "hadoop"], "algorithm": ["imr-apriori-acc", "cpa"]}
    found = planned(workspace, runs | {"support": ["1%", "0.04%"]}, show="advice")
    advised = {(s.actual.support, s.actual.algorithm, s.actual.engine) for s in found if s.advised}
    assert advised == {(0.01, "imr-apriori-acc", "spark"), (0.0004, "cpa", "spark")}
