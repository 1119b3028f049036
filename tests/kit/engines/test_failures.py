"""A lack of memory is told from other failures, and a task leaves its process as it was."""

import pytest

from apriori_kit import BudgetError, RunError
from apriori_kit.engines import failures
from apriori_kit.engines.contract import Batch, Job
from apriori_kit.engines.tasks import remote_map_task, remote_reduce_task
from apriori_kit.options.naming import FLAGS, KEYWORDS, current_naming, option


@pytest.mark.parametrize(
    "report",
    [
        "Caused by: java.lang.OutOfMemoryError: Requested array size exceeds VM limit",
        "Error: Java heap space",
        "Container [pid=7,containerID=container_1] is running beyond physical memory limits",
        "Container [pid=7] is running 4096B beyond the 'PHYSICAL' memory limit",
        "Reason: Container killed by YARN for exceeding physical memory limits",
        "Container from a bad node: container_1 on host: worker1. Exit status: 137",
        "Reason: Command exited with code 52",
        "PipeMapRed.waitOutputThreads(): subprocess failed with code 137",
        "MemoryError",
    ],
)
def test_a_lack_of_memory_is_recognised_anywhere_in_the_report(report):
    with current_naming.set(FLAGS):
        error = failures.error_for("Job count", "a task was lost", f"first line\n{report}\nlast")
    assert (type(error), error.kind) == (BudgetError, "out-of-memory")
    assert str(error).startswith(f"Job count ran out of memory: {report}.\nGive")
    assert "raise --maps and --reduces" in str(error)


@pytest.mark.parametrize(
    "cause",
    [
        "subprocess failed with code 1",
        "Exit code is 143",
        "Exit status: 1370",
        "no file memory.dat",
    ],
)
def test_any_other_failure_keeps_its_cause(cause):
    error = failures.error_for("Spark", cause)
    assert (type(error), error.kind, str(error)) == (RunError, "failed", f"Spark failed: {cause}")


@pytest.mark.parametrize("run_task", [remote_map_task, remote_reduce_task])
def test_only_the_task_itself_sees_its_jobs_option_names(run_task):
    seen = []

    def task(*_):
        seen.append(option("max_length"))
        yield (0, Batch.of("out")) if run_task is remote_map_task else Batch.of("out")

    for _ in run_task(Job("job", "in", task, task, naming=FLAGS), 0, []):
        assert current_naming.get() == KEYWORDS
    assert seen == ["--max-length"]
