"""The default cluster of three containers, which none of these tests harms."""

import http.client
import json
import re
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest

from support.harness import docker, wait_for

pytestmark = pytest.mark.cluster

MASTER, WORKERS = "master-01", ["worker-01", "worker-02"]
DAEMONS = {
    MASTER: ["JobHistoryServer", "NameNode", "ResourceManager"],
    **{worker: ["DataNode", "NodeManager"] for worker in WORKERS},
}


def site(host, name):
    tree = ElementTree.fromstring(host.file(f"/opt/apriori/conf/{name}.xml").content)
    return {entry.findtext("name"): entry.findtext("value") for entry in tree}


def visit(url, method="GET", **headers):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    connection.request(method, address.path, headers=headers)
    response = connection.getresponse()
    return response.status, response.headers.get("Location"), response.read().decode()


@pytest.mark.parametrize("node", DAEMONS)
def test_each_node_runs_its_daemons_as_the_service_user(cluster, node):
    processes = cluster.host(node).process.filter(comm="java")
    assert sorted(process.args.rpartition(".")[2] for process in processes) == DAEMONS[node]
    assert {process.user for process in processes} == {"apriori"}


def test_the_versions_are_the_papers_generation(cluster):
    assert cluster.shell("hadoop", "version").startswith("Hadoop 2.7.7")
    assert '"1.8.' in cluster.shell("sh", "-c", "java -version 2>&1")
    assert cluster.host(MASTER).run("ls /opt/apriori/runtime/spark/jars/spark-yarn_*-3.5.*").rc == 0


@pytest.mark.parametrize("node", DAEMONS)
def test_containers_are_closed_and_limited(cluster, node):
    [container] = json.loads(docker("inspect", cluster.container(node)))
    settings = container["HostConfig"]
    assert not any([settings["PortBindings"], settings["Privileged"], settings["CapAdd"]])
    assert [mount["Type"] for mount in container["Mounts"]] == ["volume"]
    assert settings["Memory"] == cluster.manifest["nodes"][node]["memory"] << 20
    [network] = json.loads(docker("network", "inspect", *container["NetworkSettings"]["Networks"]))
    assert network["Internal"]
    assert network["Options"]["com.docker.network.bridge.inhibit_ipv4"] == "true"


@pytest.mark.parametrize("node", [MASTER, WORKERS[0]])
def test_daemons_listen_only_in_the_pinned_range(cluster, node):
    rows = [
        row.split() for row in cluster.host(node).check_output("cat /proc/net/tcp").splitlines()
    ]
    listening = [row[1].split(":") for row in rows if row[3] == "0A"]
    ports = [int(port, 16) for address, port in listening if not address.endswith("7F")]
    assert len(ports) >= 7
    assert all(21000 <= port < 21500 for port in ports)


def test_the_image_holds_no_key(cluster):
    image = docker("inspect", "--format={{.Config.Image}}", cluster.container(MASTER))
    search = "find /etc/ssh /home /root -type f | xargs grep -lE 'PRIVATE KEY|^ssh-[a-z0-9]+ A'; :"
    assert docker("run", "--rm", "--network=none", image, "sh", "-c", search) == ""
    assert "/etc/ssh/keys/host" in docker(
        "exec", "-u0", cluster.container(MASTER), "sh", "-c", search
    )


def test_yarn_counts_physical_memory_and_keeps_a_floor_of_free_disk(cluster):
    yarn = site(cluster.host(WORKERS[0]), "yarn-site")
    disks = "yarn.nodemanager.disk-health-checker"
    assert yarn["yarn.nodemanager.vmem-check-enabled"] == "false"
    assert yarn["yarn.nodemanager.pmem-check-enabled"] == "true"
    assert yarn[f"{disks}.max-disk-utilization-per-disk-percentage"] == "100"
    assert yarn[f"{disks}.min-free-space-per-disk-mb"] == "512"


def test_the_heartbeat_check_knows_a_real_nodemanager(cluster):
    worker = cluster.host(WORKERS[0])
    seen = worker.file("/opt/apriori/run/heartbeat")
    pid = wait_for(lambda: seen.exists and seen.content_string.split())[0]
    assert "NodeManager" in worker.file(f"/proc/{pid}/cmdline").content_string


def test_status_shows_daemons_and_capacity(cluster):
    status = cluster.status()
    assert (status["healthy"], list(status["nodes"])) == (True, list(DAEMONS))
    for worker, planned in zip(WORKERS, cluster.manifest["plan"]["workers"], strict=True):
        assert status["nodes"][worker]["yarn_capacity_mib"] == planned["yarn_memory"]
    assert re.search(r"worker-02 .* datanode up, nodemanager up", cluster.run("status").stdout)


def test_a_second_up_changes_nothing(cluster):
    before = cluster.daemons()
    assert "Nothing was changed" in cluster.run("up").stderr
    assert cluster.daemons() == before


@pytest.mark.parametrize("engine_name", ["spark", "hadoop"])
def test_a_job_gives_the_local_answer(cluster, baskets, question, digest, engine_name):
    record = cluster.mine(baskets, *question, "--algorithm", "dpc", "--engine", engine_name)
    assert (record["ran_on"], record["digest"]) == ("YARN", digest)
    assert pq.read_metadata(cluster.folder / "found.parquet").num_rows == record["itemsets"]
    jobs = len(record["loading"] + record["jobs"])
    assert len(record["applications"]) == (jobs if engine_name == "hadoop" else 1)
    for application in record["applications"]:
        cluster.wait_for_success(application)
        assert cluster.workers_with_tasks(application)
    assert cluster.shell("ls", "submitted") == ""
    assert cluster.shell("hdfs", "dfs", "-ls", ".apriori-kit") == ""


def test_a_refused_job_leaves_the_last_result(cluster, tmp_path):
    empty, output = tmp_path / "empty.dat", tmp_path / "found.csv"
    empty.touch()
    output.write_text("earlier")
    call = ("itemsets", empty, "--min-count", "2", "--engine", "local", "-o", output)
    assert "empty.dat" in cluster.run("submit", *call, code=2).stderr
    assert output.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [empty, output]


def test_logs_prints_a_daemons_log(cluster):
    assert "STARTUP_MSG: Starting DataNode" in cluster.run("logs", WORKERS[0], "-n9999").stdout
    assert "runs no namenode" in cluster.run("logs", WORKERS[0], "namenode", code=2).stderr


def test_ui_shows_every_page_on_loopback_for_reading_only(cluster):
    with cluster.start("ui") as ui:
        try:
            pages = dict(ui.stdout.readline().strip().rsplit(maxsplit=1) for _ in range(4))
            assert all(url.startswith("http://127.0.0.1:") for url in pages.values())
            assert visit(pages["YARN"])[:2] == (302, pages["YARN"] + "cluster")
            assert WORKERS[1] in visit(pages["YARN"] + "cluster/nodes")[2]
            assert "Namenode information" in visit(pages["HDFS"] + "dfshealth.html")[2]
            assert "JobHistory" in visit(pages["MapReduce history"] + "jobhistory")[2]
            assert wait_for(lambda: "History Server" in visit(pages["Spark history"])[2])
            assert visit(pages["YARN"] + "ws/v1/cluster/apps/new-application", "POST")[0] == 501
            assert visit(pages["YARN"] + "cluster", Host="other.example")[0] == 403
        finally:
            ui.terminate()
    assert ui.returncode == 0
    assert wait_for(lambda: len(cluster.host(MASTER).process.filter(comm="java")) == 3)


def test_a_killed_daemon_comes_back(cluster):
    before = cluster.daemons()
    cluster.shell("kill", "-9", before[WORKERS[0], "datanode"], node=WORKERS[0])
    assert wait_for(lambda: cluster.status()["healthy"])
    assert cluster.restarted_since(before) == {(WORKERS[0], "datanode")}
