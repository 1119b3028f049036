"""The Spark engine in a session that belongs to the caller."""

import gc
import os
import sys
import threading
import warnings
from contextlib import chdir, closing
from functools import partial
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

import apriori_kit as ak
from apriori_kit.algorithms.registry import ALGORITHMS
from apriori_kit.engines.contract import Batch, Job, Resources
from apriori_kit.engines.runner import Runner
from apriori_kit.engines.spark import engine, transport
from apriori_kit.engines.spark.transport import ROW_BYTES, partition_keys
from apriori_kit.options.naming import FLAGS, current_naming, option
from support.spark_cases import frame_of, itemsets_in, named, random_baskets

BASKETS = random_baskets(5, baskets=80, items=5)


@pytest.fixture(scope="module")
def frame(spark):
    return frame_of(spark, BASKETS, "long").select("items")


def digest(data, **settings):
    return ak.itemsets(data, **settings).record["digest"]


def rows_of(result):
    return sorted(result.to_arrow().to_pylist(), key=str)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_gives_the_local_answer(frame, algorithm):
    assert ak.itemsets(BASKETS, min_count=8, min_length=3)
    assert digest(frame, min_count=8, algorithm=algorithm) == digest(BASKETS, min_count=8)


@pytest.mark.parametrize(
    "settings",
    [
        {"min_count": 3, "kind": "closed", "reduces": 3, "maps": 3},
        {"min_count": 3, "kind": "maximal"},
        {"top": 7, "min_length": 2},
    ],
)
def test_every_kind_gives_the_local_answer(frame, settings):
    assert digest(frame, **settings) == digest(BASKETS, **settings)


def test_rules_are_the_local_ones(spark):
    found = ak.itemsets(BASKETS, min_count=3)
    on_spark = found.rules(0.4, engine="spark", maps=3)
    assert "Spark" in on_spark.record["ran_on"]
    assert rows_of(on_spark) == rows_of(found.rules(0.4)) != []


def test_a_file_is_mined_and_a_large_answer_comes_in_slices(spark, tmp_path, monkeypatch):
    baskets = random_baskets(2, baskets=400, items=18)
    (tmp_path / "b.dat").write_text("".join(" ".join(map(str, b)) + "\n" for b in baskets))
    monkeypatch.chdir(tmp_path)  # the executors are elsewhere
    monkeypatch.setattr(engine, "_FETCH_ROWS", 20)
    found = ak.itemsets("b.dat", min_count=4, engine="spark")
    assert found.to_arrow().nbytes > 100 * ROW_BYTES
    assert found.record["digest"] == digest("b.dat", min_count=4)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")
def test_a_path_that_is_another_file_for_the_executors_is_refused(spark, tmp_path, monkeypatch):
    """/proc/self/cwd is a different folder for the driver and for the executors."""
    drivers, executors = tmp_path / "driver", tmp_path / "executor"
    for folder, text in ((drivers, "1 2\n"), (executors, "3 4\n5\n")):
        folder.mkdir()
        (folder / "b.dat").write_text(text)
    monkeypatch.chdir(drivers)
    read_given = transport.read_given

    def read_elsewhere(*arguments):
        with chdir(executors):
            yield from read_given(*arguments)

    monkeypatch.setattr(engine, "transport", SimpleNamespace(**vars(transport)))
    engine.transport.read_given = read_elsewhere
    with pytest.raises(ak.RunError, match="a file system that all machines share"):
        ak.itemsets("/proc/self/cwd/b.dat", min_count=1, engine="spark")


def test_rows_with_repeats_and_nulls_go_there_and_back(spark):
    found = ak.itemsets(frame_of(spark, [["p", "p", "q"], ["q", "p"], [], None]), min_count=2)
    back = found.to_spark()
    assert back.dtypes == [("items", "array<string>"), ("count", "bigint"), ("support", "double")]
    assert itemsets_in(back) == named(p=2, q=2, pq=2)
    assert {row.support for row in back.collect()} == {2 / 3}


def test_any_result_becomes_a_frame(spark):
    unsigned = pa.array([[7, 4000000000], [7, 4000000000], [7]], pa.list_(pa.uint32()))
    found = ak.itemsets(unsigned, min_count=2)
    assert itemsets_in(found.to_spark(spark))[frozenset([7, 4000000000])] == 2
    rules = found.rules(0.5)
    assert [row.asDict() for row in rules.to_spark().collect()] == rules.to_arrow().to_pylist()
    assert ak.itemsets([["a"]], min_count=2).to_spark().collect() == []


def test_a_tasks_refusal_reaches_the_caller(spark):
    with pytest.raises(ak.InputError, match="must be text or a number, not a list"):
        ak.itemsets(frame_of(spark, [[[1], [2]]], "array<int>"), min_count=1)


def test_keys_reach_their_partitions_by_sparks_own_hash(spark):
    counts = [1, 2, 3, 8, 19, 200]
    keys = [(n, part, key) for n in counts for part, key in enumerate(partition_keys(n))]
    rows = spark.createDataFrame(keys, "n int, part int, key int")
    assert rows.where("pmod(hash(key), n) = part").count() == sum(counts)
    moved = rows.where("n = 8").repartition(8, "key").selectExpr("part", "spark_partition_id()")
    assert sorted(map(tuple, moved.collect())) == [(part, part) for part in range(8)]


def test_the_session_is_left_as_it_was_even_from_another_thread(classic):
    def state():
        cached = classic.sparkContext._jsc.getPersistentRDDs().keySet()
        return set(cached), dict(map(tuple, classic.sql("set").collect()))

    before, found = state(), []
    mine = partial(ak.itemsets, BASKETS, min_count=8, engine="spark")
    thread = threading.Thread(target=lambda: found.append(mine()))
    thread.start()
    thread.join()
    assert found[0].record["ran_on"] == "Spark at local[2]"
    assert state() == before


# The test calls mapInArrow itself, as a user would.
@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
def test_the_callers_python_workers_are_left_as_they_were(spark, frame):
    def describe(batches):
        list(batches)  # Spark reuses a worker only if it has read all of its input.
        variables = sorted(name for name in os.environ if "APRIORI" in name or "BLAS" in name)
        state = repr((gc.get_freeze_count() > 10_000, gc.isenabled(), option("top"), variables))
        yield pa.record_batch({"process": [os.getpid()], "state": [state]})

    def workers():
        tasks = spark.range(8, numPartitions=8).mapInArrow(describe, "process long, state string")
        return dict(tasks.collect())

    environment, before = dict(os.environ), workers()
    with current_naming.set(FLAGS):
        ak.itemsets(frame, min_count=8)
    after = workers()
    assert before.keys() & after.keys(), "no worker was reused"
    assert set(after.values()) == set(before.values())
    assert all(state.startswith("(False, True, 'top'") for state in after.values())
    assert os.environ == environment


def test_a_run_raises_no_warning(frame):
    with warnings.catch_warnings(action="error"):
        assert ak.itemsets(frame, min_count=8).to_spark().count()


def test_a_lost_part_that_cannot_be_computed_again_does_not_shorten_the_answer(spark, tmp_path):
    broken = tmp_path / "broken"

    def emit(part, batches, side):
        if broken.exists():
            raise ak.InputError("The input has changed.")
        yield part, Batch.of("rows", value=np.arange(3))

    with closing(engine.SparkEngine(Resources(threads=1), spark)) as started:
        output, _ = Runner(started).run(Job("emit", "", emit), started.put([[]]))
        assert [len(batch) for batch in started.stream(output, "rows")] == [3]
        broken.touch()
        output.rows.unpersist(blocking=True)
        with pytest.raises(ak.InputError, match="has changed"):
            list(started.stream(output, "rows"))
