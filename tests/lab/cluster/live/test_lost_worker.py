"""A worker dies, during a job or before it, and the job still gives the right answer."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from apriori_lab.cluster.operations.deploy import PACKAGE
from support.harness import docker, wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

TASK = {"spark": "pyspark.daemon", "hadoop": "streaming_job.py"}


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


def test_a_dead_worker_blocks_no_job_and_runs_no_older_code(
    cluster, baskets, question, digest, tmp_path, monkeypatch
):
    def yarn_workers():
        nodes = cluster.ask("resourcemanager_web", "ws/v1/cluster/nodes?states=RUNNING")["nodes"]
        return {node["nodeHostName"] for node in nodes["node"]}

    def has_changed_library(node):
        return "changed.txt" in cluster.shell(
            "ls", "/opt/apriori/jobs/current/apriori_kit", node=node
        )

    cluster.mine(baskets, *question, "--engine", "local")
    docker("kill", cluster.container("worker-03"))
    shutil.copytree(PACKAGE, tmp_path / "apriori_kit")
    (tmp_path / "apriori_kit" / "changed.txt").touch()
    search_path = os.pathsep.join([str(tmp_path), *sys.path])
    monkeypatch.setitem(cluster.environment, "PYTHONPATH", search_path)
    for engine_name in ("spark", "hadoop"):
        assert cluster.mine(baskets, *question, "--engine", engine_name)["digest"] == digest

    docker("start", cluster.container("worker-03"))
    log = ("logs", "worker-03", "nodemanager", "-n", 200)
    wait_for(lambda: "Disallowed NodeManager" in cluster.run(*log).stdout)
    assert not has_changed_library("worker-03")
    assert yarn_workers() == {"worker-01", "worker-02"}
    assert "worker-03 missed a deploy" in cluster.run("status", code=1).stderr
    cluster.run("up")
    assert has_changed_library("worker-03")
    assert len(yarn_workers()) == 3


def test_a_job_is_refused_when_no_worker_is_left(cluster, baskets, question):
    docker("kill", *map(cluster.container, cluster.manifest["workers"]))
    said = cluster.run("submit", "itemsets", baskets, *question, code=1).stderr
    assert "too few workers are left to run a job" in said
