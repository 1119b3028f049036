"""A worker dies while it runs a task, and the job still gives the right answer."""

import json
import subprocess

import pytest

from support.harness import docker, wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

TASK = {"spark": "pyspark.daemon", "hadoop": "hadoop_job.py"}


@pytest.fixture(scope="module")
def cluster(lab):
    lab.run("up", "--nodes", 4)
    return lab


def worker_with_a_task(cluster, engine_name):
    for worker in cluster.manifest["workers"]:
        search = ["docker", "exec", cluster.container(worker), "pgrep", "-f", TASK[engine_name]]
        if subprocess.run(search, capture_output=True).returncode == 0:
            return cluster.container(worker)
    return None


def baskets_are_loaded(cluster, engine_name, applications):
    """From then on, the worker holds some of them too."""
    if engine_name == "hadoop":
        return cluster.count_applications() >= applications + 2
    events = "cat logs/spark/*.inprogress 2> /dev/null; :"
    return "SparkListenerJobEnd" in cluster.shell("sh", "-c", events)


@pytest.mark.parametrize("engine_name", ["spark", "hadoop"])
def test_a_job_outlives_a_worker(cluster, baskets, question, digest, engine_name):
    record, applications = cluster.folder / f"{engine_name}.json", cluster.count_applications()
    options = (*question, "--algorithm", "dpc", "--engine", engine_name, "--record", record)
    with cluster.start("submit", "itemsets", baskets, *options) as job:
        wait_for(lambda: baskets_are_loaded(cluster, engine_name, applications), 600)
        docker("kill", wait_for(lambda: worker_with_a_task(cluster, engine_name)))
        assert job.poll() is None
        _, said = job.communicate()
    assert not cluster.status()["healthy"]
    cluster.run("up")
    assert job.returncode == 0, said
    assert json.loads(record.read_text())["digest"] == digest
