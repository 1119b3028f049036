import gzip

import pytest

from apriori_lab.experiments.execution.targets import LocalTarget


class TwoWorkers(LocalTarget):
    workers = 2


def trials(bench, runs, site=None, show="time", **overrides):
    bench.write({"F": {"runs": [runs], "show": show}})
    return bench.plan(site, **overrides)[0].trials


def test_at_full_scale_the_settings_are_the_suites(bench):
    [trial] = trials(bench, {"support": 0.001, "lines_per_map": 70})
    assert (trial.run, trial.baskets) == (trial.asked, 1000)


@pytest.mark.parametrize(
    ("support", "expected"),
    [
        (0.5, 0.5),  # 25 in each of the two blocks of 50
        (0.02, 0.1),  # raised from 1 in a block to the floor of 5
        (0.004, 0.04),  # only 2 in a block at full scale, and kept so
    ],
)
def test_scaling_keeps_a_blocks_threshold_above_the_floor(bench, support, expected):
    [trial] = trials(bench, {"support": support, "lines_per_map": 500}, scale=0.1)
    assert (trial.baskets, trial.run.lines_per_map, trial.run.support) == (100, 50, expected)


def test_a_series_keeps_one_support(bench):
    runs = {"zip": {"workers": [1, 4], "maps": [1, 4]}}
    assert [t.run.support for t in trials(bench, runs, show="speed_up", scale=0.1)] == [0.2, 0.2]


def test_generated_data_shrinks_and_follows_its_seed(bench):
    found = trials(bench, {"dataset": "T4D2KN50", "seed": [1, 2]}, scale=0.25)
    assert [trial.baskets for trial in found] == [500, 500]
    assert found[0].data_sha256 != found[1].data_sha256


def test_a_compressed_file_shrinks_to_the_same_lines(bench):
    content = (bench.folder / "small.dat").read_bytes()
    (bench.folder / "small.dat.gz").write_bytes(gzip.compress(content))
    plain, packed = trials(bench, {"dataset": ["small.dat", "small.dat.gz"]}, scale=0.5)
    assert (packed.baskets, packed.data_sha256) == (500, plain.data_sha256)


def test_changed_data_or_settings_get_runs_of_their_own(bench):
    keys = [t.key for t in trials(bench, {"support": [0.1, 0.2], "maps": [1, 2]})]
    bench.add_data("small.dat", 999)
    keys += [t.key for t in trials(bench, {"support": 0.1, "maps": 1})]
    assert len(set(keys)) == 5


def test_another_engine_shares_runs_and_is_noted(bench):
    spark, hadoop = trials(bench, {"engine": ["spark", "hadoop"]}, engine="local")
    assert spark.key == hadoop.key
    assert hadoop.doubt == "It ran on the local engine, not on hadoop."


def test_a_small_cluster_skips_points_of_a_series_and_runs_the_rest_as_it_can(bench):
    series = trials(bench, {"engine": "spark", "workers": [2, 4]}, TwoWorkers())
    assert [t.skipped for t in series] == ["", "It needs 4 workers, and the cluster has 2."]
    [fixed] = trials(bench, {"engine": "spark", "workers": 4}, TwoWorkers())
    assert (fixed.skipped, fixed.run.workers, fixed.doubt) == ("", 2, series[1].skipped)


def test_a_set_that_cannot_be_had_skips_only_its_own_runs(bench, empty_cache):
    absent, present = trials(bench, {"dataset": ["kosarak", "small.dat"]})
    assert "kosarak.dat is absent" in absent.skipped
    assert not present.skipped


def test_algorithm_12_is_asked_for_each_support(bench):
    runs = {"engine": ["spark", "hadoop"], "algorithm": ["imr-apriori-acc", "cpa"]}
    found = trials(bench, runs | {"support": ["1%", "0.04%"]}, show="advice")
    advised = {(t.run.support, t.run.algorithm, t.run.engine) for t in found if t.advised}
    assert advised == {(0.01, "imr-apriori-acc", "spark"), (0.0004, "cpa", "spark")}
