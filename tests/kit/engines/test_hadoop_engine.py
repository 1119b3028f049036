"""The Hadoop engine on mrjob's own runners. The cluster's tests do the same on YARN."""

import os
import signal
import sys
from contextlib import closing

import pytest
from mrjob.step import StepFailedException

import apriori_kit as ak
from apriori_kit.algorithms.registry import ALGORITHMS
from apriori_kit.engines.contract import Job, Resources
from apriori_kit.engines.hadoop.engine import HadoopEngine, _explaining_failure
from apriori_kit.engines.hadoop.yarn_runner import YarnRunner
from support.oracle import as_dict, brute_force, letters

DATA = letters("abc*3 ab ad*3 b cd bcd e")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm(inline_mrjob, algorithm):
    found = ak.itemsets(DATA, min_count=3, algorithm=algorithm, engine="hadoop", maps=2, reduces=2)
    assert as_dict(found) == brute_force(DATA, 3)
    assert found.record["ran_on"] == "mrjob's local runner"


@pytest.mark.parametrize("asked", [{"kind": "closed", "min_count": 2}, {"top": 5}])
def test_depth_first_from_a_file(inline_mrjob, tmp_path, asked):
    path = tmp_path / "baskets.txt"
    path.write_text("".join(" ".join(basket) + "\n" for basket in DATA))
    found = ak.itemsets(path, engine="hadoop", maps=2, **asked)
    assert found.record["digest"] == ak.itemsets(path, **asked).record["digest"]


def test_rules(inline_mrjob):
    found = ak.itemsets(DATA, min_count=2)
    assert found.rules(0.3, engine="hadoop", maps=2).to_arrow().equals(found.rules(0.3).to_arrow())


def test_a_tasks_refusal_reaches_the_caller_and_leaves_no_files(
    inline_mrjob, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(ak.BudgetError, match="would have to count"):
        ak.itemsets([list(range(40))] * 2, min_count=2, algorithm="imr-apriori", engine="hadoop")
    assert list(tmp_path.iterdir()) == []


def test_tasks_run_in_processes_of_their_own():
    found = ak.itemsets(DATA, min_count=3, engine="hadoop", maps=2, reduces=1)
    assert as_dict(found) == brute_force(DATA, 3)


@pytest.mark.parametrize(("end", "kind"), [("killed", "out-of-memory"), ("exits", "failed")])
def test_a_task_whose_process_dies_has_the_right_kind(end, kind):
    def die(*_):
        if end == "killed":  # The kernel ends a process this way when memory runs out.
            os.kill(os.getpid(), signal.SIGKILL)
        os._exit(3)

    with closing(HadoopEngine(Resources(threads=1))) as engine, pytest.raises(ak.RunError) as error:
        engine.run(Job("count", "in", die), engine.put([[]]))
    assert error.value.kind == kind


def test_yarns_reason_for_killing_the_application_master_is_read():
    said = (
        "27/01/05 10:00:00 INFO mapreduce.Job: Job job_1_0001 failed with state FAILED due to: "
        "Application application_1_0001 failed 2 times\n"
        "Diagnostics: Container [pid=7] is running beyond physical memory limits."
    )
    runner = YarnRunner(conf_paths=[])
    runner._run_hadoop([sys.executable, "-c", f"print({said!r})"], None, lambda _: None)
    refusal = pytest.raises(ak.BudgetError, match="Job count ran out of memory: Diagnostics")
    with refusal, _explaining_failure(Job("count", "in", None), runner):
        raise StepFailedException(step_num=0)
