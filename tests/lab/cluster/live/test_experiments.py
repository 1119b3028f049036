"""What the experiment runner does only on a cluster."""

import json

import pytest
import yaml

from support.harness import docker, wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.slow]


@pytest.fixture
def suite(cluster, baskets, tmp_path):
    """Writes a suite of the given runs, and returns the arguments that run it."""

    def write(**runs):
        runs = {"dataset": str(baskets), "support": "2%", "algorithm": "depth-first"} | runs
        file = tmp_path / "suite.yml"
        file.write_text(yaml.safe_dump({"repeats": 1, "figures": {"F": {"runs": [runs]}}}))
        return "run", "--suite", file, "--results", tmp_path / "results"

    return write


def stored(tmp_path):
    return [json.loads(file.read_text()) for file in tmp_path.glob("results/*/*/runs/*.json")]


def applications(cluster, query=""):
    found = cluster.ask("resourcemanager_web", f"ws/v1/cluster/apps?{query}")["apps"]
    return (found or {}).get("app", [])


def test_a_time_out_leaves_no_application(cluster, suite, tmp_path):
    before = len(applications(cluster))
    cluster.run(*suite(engine="hadoop", algorithm="cpa", support="0.6%", maps=16), "--time-out=20")
    assert [entry["ending"] for entry in stored(tmp_path)] == ["time-out"]
    assert len(applications(cluster)) > before
    assert not applications(cluster, "states=SUBMITTED,ACCEPTED,RUNNING")


def test_detached_runs_are_collected_later(cluster, suite, tmp_path):
    command = suite(engine="spark")
    assert "on its own" in cluster.run(*command, "--detach").stderr
    assert not stored(tmp_path)
    wait_for(lambda: "still running trials" not in cluster.run(*command).stderr, seconds=600)
    [entry] = stored(tmp_path)
    assert (entry["record"]["ran_on"], entry["conditions"]["site"]["kind"]) == (
        "YARN",
        "containers",
    )


def test_paused_workers_and_quotas_are_undone_after_a_kill(cluster, suite, tmp_path):
    def quota():
        return docker(
            "inspect", "--format={{.HostConfig.CpuQuota}}", cluster.container("worker-01")
        )

    command = suite(engine="spark", workers=1)
    with cluster.start(*command, "--cpus=0.9") as process:
        wait_for(lambda: "worker-02" in str(cluster.status()["problems"]), seconds=600)
        process.kill()
    assert quota() == "90000"
    wait_for(lambda: "still running trials" not in cluster.run(*command).stderr, seconds=600)
    assert [entry["setup"]["workers"] for entry in stored(tmp_path)] == [1]
    assert quota() == "-1"
    assert cluster.status()["healthy"]
