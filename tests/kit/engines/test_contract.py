"""What every engine in the registry must do. A new engine is tested here without any change."""

import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from apriori_kit import BudgetError, InputError, RunError
from apriori_kit.concurrency import metrics
from apriori_kit.engines import registry
from apriori_kit.engines.contract import Batch, Job, Resources
from apriori_kit.engines.runner import CANDIDATES, Runner
from apriori_kit.errors import kind_of
from apriori_kit.options.naming import FLAGS, KEYWORDS, current_naming, option

# The fixtures that make an engine quick to test. The Spark engine shares one session.
FIXTURES = {"hadoop": "inline_mrjob", "spark": "spark"}
NAMES = [
    pytest.param(name, marks=[pytest.mark.java] if name == "spark" else [])
    for name in registry.ENGINES
]


@pytest.fixture(params=NAMES)
def name(request):
    if request.param in FIXTURES:
        request.getfixturevalue(FIXTURES[request.param])
    return request.param


@pytest.fixture
def engine(name):
    with closing(registry.start(name, Resources(threads=2))) as started:
        yield started


def numbers(*values, name="in"):
    return Batch.of(name, value=np.array(values, np.int64))


def values_of(batches):
    return [batch["value"].tolist() for batch in batches]


# The tasks below are nested functions, because other processes cannot import this module.


def test_it_describes_itself(name, engine):
    assert engine.name == name
    assert engine.ran_on
    assert min(engine.capacity.maps, engine.capacity.reduces, engine.capacity.task_memory) >= 1
    assert all(isinstance(version, str) for version in engine.versions.values())
    assert engine.applications == []


def test_a_map_reads_one_name_of_its_part_and_keeps_its_outputs_in_order(engine):
    def add(part, batches, side):
        for batch in batches:
            yield 0, Batch.of("sums", value=batch["value"] + side["added"])
        yield 0, Batch.of("parts", value=np.array([part]))

    parts = [[numbers(1, 2), numbers(9, name="other"), numbers(3)], [], [numbers(), numbers(4)]]
    output = engine.run(Job("add", "in", add, side={"added": np.array([10])}), engine.put(parts))
    assert values_of(engine.fetch(output, ["sums"])) == [[11, 12], [13], [], [14]]
    assert values_of(engine.stream(output, "sums")) == [[11, 12], [13], [], [14]]
    assert values_of(engine.stream(output, "parts")) == [[0], [1], [2]]
    assert sorted(batch.name for batch in engine.fetch(output, ["sums", "parts"])) == [
        *["parts"] * 3,
        *["sums"] * 4,
    ]
    assert engine.fetch(output, ["absent"]) == list(engine.stream(output, "absent")) == []


def test_every_reducer_runs_once_and_gets_its_batches_in_the_senders_order(engine):
    def by_parity(_, batches, __):
        for batch in batches:
            for value in batch["value"]:
                metrics.add(CANDIDATES, 1)
                yield int(value % 2) * 2, Batch.of("sent", value=np.array([value]))

    def join(reducer, batches, _):
        yield Batch.of("out", value=np.array([reducer, *(batch["value"][0] for batch in batches)]))

    parts = engine.put([[numbers(*range(23, 0, -1))], [numbers(40, 31)]])
    runner = Runner(engine)
    _, fetched = runner.run(Job("join", "in", by_parity, join, reducers=3), parts, fetch=["out"])
    assert values_of(fetched["out"]) == [
        [0, *range(22, 0, -2), 40],
        [1],
        [2, *range(23, 0, -2), 31],
    ]
    assert (runner.jobs[0].candidates, runner.jobs[0].bytes_shuffled) == (25, 25 * 8)


def test_an_output_feeds_later_jobs_and_they_outlast_it(engine):
    def double(_, batches, __):
        return ((0, Batch.of("in", value=batch["value"] * 2)) for batch in batches)

    large, job, runner = np.arange(50_000), Job("double", "in", double), Runner(engine)
    first, _ = runner.run(job, engine.put([[Batch.of("in", value=large)]]))
    outputs = [runner.run(job, first)[0] for _ in range(2)]
    engine.drop(first)
    engine.drop(outputs[0])
    assert values_of(engine.stream(outputs[1], "in")) == [(large * 4).tolist()]


def test_tasks_read_a_shared_file(engine, tmp_path):
    (tmp_path / "number").write_text("42")
    shared = engine.share(str(tmp_path / "number"))

    def read(*_):
        yield 0, Batch.of("out", value=np.array([int(Path(shared).read_text())]))

    assert values_of(
        engine.stream(engine.run(Job("read", "in", read), engine.put([[]])), "out")
    ) == [[42]]


@pytest.mark.parametrize("stage", ["map", "reduce"])
def test_a_tasks_refusal_keeps_its_type_and_the_callers_option_names(engine, stage):
    def refuse(*_):
        raise InputError(f"Lower {option('max_length')}.")

    def nothing(*_):
        return []

    tasks = (refuse, nothing) if stage == "map" else (nothing, refuse)
    with current_naming.set(FLAGS), pytest.raises(InputError, match=r"^Lower --max-length\.$"):
        Runner(engine).run(Job("refuse", "in", *tasks, reducers=2), engine.put([[]]))
    assert current_naming.get() == KEYWORDS


@pytest.mark.parametrize(
    ("error", "kind"), [(MemoryError(), "out-of-memory"), (KeyError("ours"), "failed")], ids=str
)
def test_a_tasks_failure_reaches_the_driver_with_its_kind(engine, error, kind):
    def fail(*_):
        raise error

    with pytest.raises((type(error), BudgetError, RunError), match=str(error) or None) as failure:
        Runner(engine).run(Job("fail", "in", fail), engine.put([[]]))
    assert kind_of(failure.value) == kind


def test_closing_leaves_no_files(name, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with closing(registry.start(name, Resources(threads=1))) as engine:
        job = Job("copy", "in", lambda _, batches, __: ((0, batch) for batch in batches))
        _, fetched = Runner(engine).run(job, engine.put([[numbers(1)]]), fetch=["in"])
    assert values_of(fetched["in"]) == [[1]]
    assert list(tmp_path.iterdir()) == []
