"""Faults and changes, with real daemons. Each test leaves the three containers healthy."""

import os
import signal
from pathlib import Path

import pytest
import yaml

from apriori_lab.cluster.planning.inventory import generate_inventory
from support.harness import docker, wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

MASTER = "master-01"


def inventory(lab, **variables):
    content = yaml.safe_load(generate_inventory(nodes=None, memory=None))
    content["all"]["vars"] |= variables
    file = lab.folder / "inventory.yml"
    file.write_text(yaml.safe_dump(content))
    return file


@pytest.mark.parametrize("step", ["Exchange SSH keys", "Look for blocks", "Start the daemons"])
def test_an_interrupted_up_completes_when_run_again(lab, step):
    lab.run("down", "--wipe", "--yes")
    with lab.start("up", start_new_session=True) as first:
        assert any(step in line for line in first.stderr)
        os.killpg(first.pid, signal.SIGKILL)
    lab.run("up")
    assert lab.status()["healthy"]


def test_data_survives_a_restart_of_the_master(cluster):
    checksum = cluster.store("restart")
    docker("kill", cluster.container(MASTER))
    assert "master-01" in cluster.run("status", code=1).stderr
    docker("start", cluster.container(MASTER))
    assert wait_for(lambda: cluster.status()["healthy"])
    assert cluster.read_back("restart") == checksum


def test_data_survives_down_and_up(cluster):
    checksum = cluster.store("down")
    cluster.run("down")
    assert docker("ps", "--all", "--quiet", f"--filter=name={cluster.name}") == ""
    assert "is not up" in cluster.run("status", code=1).stderr
    cluster.run("up")
    assert cluster.read_back("down") == checksum


def test_growing_leaves_hdfs_running_and_shrinking_keeps_the_data(cluster):
    before = cluster.daemons()
    cluster.run("scale", 4)
    assert cluster.restarted_since(before) & set(before) <= {(MASTER, "resourcemanager")}
    checksums = {name: cluster.store(name, copies) for name, copies in [("one", 1), ("two", 2)]}
    assert cluster.status()["nodes"]["worker-03"]["hdfs_used_mib"] > 0
    assert "apriori-lab scale 2" in cluster.run("up", "--nodes", 2, code=2).stderr

    cluster.run("scale", 2)
    assert list(cluster.status()["nodes"]) == [MASTER, "worker-01"]
    assert len(docker("volume", "ls", "--quiet", f"--filter=name={cluster.name}").split()) == 2
    assert {name: cluster.read_back(name) for name in checksums} == checksums
    cluster.run("scale", 3)


def test_losing_the_master_is_explained_and_leaves_no_files(cluster, baskets, question, tmp_path):
    def scratch_files():
        on_hdfs = "hdfs dfs -ls .apriori-kit .sparkStaging 2> /dev/null"
        return cluster.shell("sh", "-c", f"ls submitted; ls tmp | grep -v ^Jetty; {on_hdfs}; :")

    options = (*question, "--algorithm", "cpa", "-o", tmp_path / "found.csv")
    with cluster.start("submit", "itemsets", baskets, *options) as job:
        wait_for(lambda: ".apriori-kit/" in (found := scratch_files()) and "blockmgr" in found, 600)
        docker("kill", cluster.container(MASTER))
        _, said = job.communicate()
    assert job.returncode == 1
    assert said.splitlines()[-2] == (
        "The connection to master-01 was lost, and the command did not finish."
    )
    assert list(tmp_path.iterdir()) == []
    cluster.run("up")
    assert scratch_files() == ""


def test_a_changed_setting_restarts_only_what_reads_it(cluster):
    cluster.run("up", "--inventory", inventory(cluster))
    before, text = cluster.daemons(), "a <b> & 'c' \\ \"d\""
    changed = inventory(
        cluster,
        hdfs_site={"dfs.namenode.handler.count": 12, "dfs.namenode.note": text},
        mapred_site={"mapreduce.task.io.sort.factor": 20},
        spark_defaults={"spark.note": text},
    )
    cluster.run("up", "--inventory", changed)
    assert cluster.restarted_since(before) == {(MASTER, "namenode")}
    assert cluster.shell("hdfs", "getconf", "-confKey", "dfs.namenode.note") == f"{text}\n"


def test_up_waits_for_safe_mode_and_status_names_it(cluster):
    cluster.shell("hdfs", "dfsadmin", "-safemode", "enter")
    assert cluster.status()["problems"] == ["HDFS is in safe mode"]
    with cluster.start("up") as up:
        assert any("HDFS is in safe mode" in line for line in up.stderr)
        assert "Another command" in cluster.run("down", code=1).stderr
        cluster.shell("hdfs", "dfsadmin", "-safemode", "leave")
        up.communicate()
    assert up.returncode == 0


def test_a_full_disk_is_named_before_and_after_the_start(cluster):
    said = cluster.run("up", "--inventory", inventory(cluster, cluster_free_disk="900t"), code=1)
    assert "Docker's disk has" in said.stderr
    floor = {"yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb": 10**9}
    said = cluster.run("up", "--inventory", inventory(cluster, yarn_site=floor), code=1)
    assert "is unhealthy: 1/1 local-dirs are bad" in said.stderr
    cluster.run("up", "--inventory", inventory(cluster))


@pytest.mark.parametrize("engine_name", ["spark", "hadoop"])
def test_an_application_that_cannot_start_is_ended(cluster, baskets, question, engine_name):
    settings = {
        "cluster_patience": 10,
        "capacity_scheduler": {
            "yarn.scheduler.capacity.root.queues": "default,other",
            "yarn.scheduler.capacity.root.default.capacity": 1,
            "yarn.scheduler.capacity.root.default.maximum-capacity": 1,
            "yarn.scheduler.capacity.root.other.capacity": 99,
        },
    }
    cluster.run("up", "--inventory", inventory(cluster, **settings))
    call = ("submit", "itemsets", baskets, *question, "--engine", engine_name)
    assert "YARN did not start application_" in cluster.run(*call, code=1).stderr
    cluster.run("up", "--inventory", inventory(cluster))


def test_a_task_that_counts_in_silence_is_not_killed(cluster, baskets):
    impatient = {"mapreduce.task.timeout": 25_000, "mapreduce.map.maxattempts": 1}
    cluster.run("up", "--inventory", inventory(cluster, mapred_site=impatient))
    own = f"{Path(__file__).with_name('own_algorithms.py')}:patient"
    record = cluster.mine(baskets, "--min-count", 12, "--algorithm", own, "--engine", "hadoop")
    assert record["jobs"][-1]["seconds"] > 60
    cluster.run("up", "--inventory", inventory(cluster))


@pytest.mark.parametrize("engine_name", ["spark", "hadoop"])
def test_stopping_submit_ends_its_application(cluster, baskets, question, engine_name):
    def running():
        return cluster.ask("resourcemanager_web", "ws/v1/cluster/apps?states=RUNNING")["apps"]

    output = cluster.folder / "stopped.csv"
    options = (*question, "--algorithm", "cpa", "--engine", engine_name, "-o", output)
    with cluster.start("submit", "itemsets", baskets, *options) as job:
        [application] = wait_for(running, 600)["app"]
        job.terminate()
        job.communicate()
    assert wait_for(lambda: not running())
    ended = cluster.ask("resourcemanager_web", f"ws/v1/cluster/apps/{application['id']}")["app"]
    assert engine_name == "spark" or ended["finalStatus"] == "KILLED"
    assert (job.returncode, list(cluster.folder.glob("*stopped*"))) == (1, [])
    assert cluster.shell("ls", "submitted") == ""


def test_terasort_is_valid(cluster):
    jar = "/opt/apriori/runtime/hadoop/tools/hadoop-mapreduce-examples-2.7.7.jar"
    cluster.shell("hadoop", "jar", jar, "teragen", "1000000", "/tera/in")
    cluster.shell("hadoop", "jar", jar, "terasort", "/tera/in", "/tera/sorted")
    cluster.shell("hadoop", "jar", jar, "teravalidate", "/tera/sorted", "/tera/report")
    # The report has a line for each key that is out of order, and then the checksum.
    report = cluster.shell("hdfs", "dfs", "-cat", "/tera/report/part-*")
    assert [line.split()[0] for line in report.splitlines()] == ["checksum"]
    sizes = cluster.shell("hdfs", "dfs", "-stat", "%b", "/tera/sorted/part-*").split()
    assert sum(map(int, sizes)) == 100 * 1_000_000


def test_a_master_that_lost_its_data_is_not_formatted_again(cluster):
    checksum = cluster.store("format")
    cluster.shell("supervisorctl", "stop", "namenode")
    cluster.shell("mv", "namenode", "elsewhere")
    assert "It holds blocks of an HDFS" in cluster.run("up", code=1).stderr
    cluster.shell("sh", "-c", "test ! -e namenode && mv elsewhere namenode")
    cluster.run("up")
    assert cluster.read_back("format") == checksum


def test_wipe_asks_first_and_leaves_nothing(cluster):
    cluster.run("down", "--wipe", code=1)
    assert cluster.status()["healthy"]
    cluster.run("down", "--wipe", "--yes")
    for kind in (["container", "ls", "--all"], ["network", "ls"], ["volume", "ls"]):
        assert docker(*kind, "--quiet", f"--filter=name={cluster.name}") == ""
    assert not cluster.state.exists()
