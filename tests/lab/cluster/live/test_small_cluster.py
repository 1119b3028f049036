"""The default cluster of three containers, which none of these tests harms."""

import http.client
import json
import re
import time
from functools import partial
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pyarrow.parquet as pq
import pytest

from apriori_lab.cluster.node import node_program
from support.harness import docker, wait_for

pytestmark = pytest.mark.cluster

MASTER, WORKERS = "master-01", ["worker-01", "worker-02"]
PORT_RANGE = range(21000, 21500)
DAEMONS = {
    MASTER: ["JobHistoryServer", "NameNode", "ResourceManager"],
    **{worker: ["DataNode", "NodeManager"] for worker in WORKERS},
}


def site(host, name):
    tree = ElementTree.fromstring(host.file(f"/opt/apriori/conf/{name}.xml").content)
    return {entry.findtext("name"): entry.findtext("value") for entry in tree}


def open_ports(cluster, node):
    """The ports on which a node listens, apart from those on loopback."""
    tables = docker("exec", cluster.container(node), "sh", "-c", "cat /proc/net/tcp*")
    listening = [row[1].split(":") for row in map(str.split, tables.splitlines()) if row[3] == "0A"]
    loopback = ("7F", "01000000")
    return {int(port, 16) for address, port in listening if not address.endswith(loopback)}


def visit(url, method="GET", **headers):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    connection.request(method, f"{address.path}?{address.query}".rstrip("?"), headers=headers)
    response = connection.getresponse()
    return response.status, response.headers, response.read().decode()


@pytest.mark.parametrize("node", DAEMONS)
def test_each_node_runs_its_daemons_as_the_service_user(cluster, node):
    processes = cluster.host(node).process.filter(comm="java")
    assert sorted(process.args.rpartition(".")[2] for process in processes) == DAEMONS[node]
    assert {process.user for process in processes} == {"apriori"}


def test_hadoop_is_the_papers_and_spark_is_current(cluster):
    assert cluster.shell("hadoop", "version").startswith("Hadoop 2.7.7")
    assert '"1.8.' in cluster.shell("sh", "-c", "java -version 2>&1")
    spark = cluster.shell("sh", "-c", "spark-submit --version 2>&1")
    assert re.search(r"version 4\.3\..*OpenJDK 64-Bit Server VM, 25\.", spark, re.DOTALL)
    assert cluster.shell("python", "--version").startswith("Python 3.15.")


@pytest.mark.parametrize("node", DAEMONS)
def test_containers_are_closed_and_limited(cluster, node):
    [container] = json.loads(docker("inspect", cluster.container(node)))
    settings = container["HostConfig"]
    assert not any([settings["PortBindings"], settings["Privileged"], settings["CapAdd"]])
    assert [mount["Type"] for mount in container["Mounts"]] == ["volume"]
    assert settings["Memory"] == cluster.manifest["nodes"][node]["memory"] << 20
    [endpoint] = container["NetworkSettings"]["Networks"].values()
    assert endpoint["IPAMConfig"]["IPv4Address"] == endpoint["IPAddress"]
    [network] = json.loads(docker("network", "inspect", *container["NetworkSettings"]["Networks"]))
    assert network["Internal"]
    assert network["Options"]["com.docker.network.bridge.inhibit_ipv4"] == "true"


@pytest.mark.parametrize("node", [MASTER, WORKERS[0]])
def test_daemons_listen_only_in_the_pinned_range(cluster, node):
    ports = open_ports(cluster, node)
    assert len(ports) >= 7
    assert ports <= set(PORT_RANGE)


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
    file, ports = cluster.folder / "record.json", set()
    options = ("--algorithm", "dpc", "--engine", engine_name, "--record", file)
    call = ("itemsets", baskets, *question, *options, "-o", cluster.folder / "found.parquet")
    with cluster.start("submit", *call) as job:
        while engine_name == "spark" and job.poll() is None:
            ports.update(*(open_ports(cluster, node) for node in DAEMONS))
            time.sleep(2)
        _, said = job.communicate()
    assert job.returncode == 0, said
    assert "warn" not in said.lower()
    if engine_name == "spark":
        assert cluster.manifest["ports"]["spark_blocks"] in ports
        assert ports <= set(PORT_RANGE)
    record = json.loads(file.read_text())
    assert (record["ran_on"], record["digest"]) == ("YARN", digest)
    assert pq.read_metadata(cluster.folder / "found.parquet").num_rows == record["itemsets"]
    jobs = len(record["loading"] + record["jobs"])
    assert len(record["applications"]) == (jobs if engine_name == "hadoop" else 1)
    for application in record["applications"]:
        cluster.wait_for_success(application)
        assert cluster.workers_with_tasks(application)
    assert cluster.shell("ls", "submitted") == ""
    assert cluster.shell("hdfs", "dfs", "-ls", ".apriori-kit") == ""


def test_a_saved_table_keeps_its_rows_for_the_next_application(cluster):
    def application(code):
        start = "from pyspark.sql import SparkSession; spark = SparkSession.builder.getOrCreate()"
        return cluster.shell("sh", "-c", 'cd "$(mktemp -d)" && python -c "$0"', f"{start}\n{code}")

    application("spark.range(1000).repartition(4).write.saveAsTable('numbers')")
    assert application("print(*spark.sql('select count(*), sum(id) from numbers').first())") == (
        "1000 499500\n"
    )


def test_a_node_programs_traceback_has_its_file_and_line(cluster):
    said = cluster.run("shell", "--", *node_program("health", "soon"), code=1).stderr
    assert re.search(r'node/health\.py", line \d+, in <module>\n +deadline = ', said)


def test_a_corrupt_block_makes_status_fail(cluster):
    cluster.store("damaged", mebibytes=1)
    [block] = re.findall(r"blk_\d+", cluster.shell("hdfs", "fsck", "/damaged", "-files", "-blocks"))
    for worker in WORKERS:
        overwrite = ("-exec", "shred", "--exact", "-n1", "{}", "+")
        cluster.shell("find", "datanode", "-name", block, *overwrite, node=worker)
    try:
        with cluster.start("shell", "sh", "-c", "hdfs dfs -cat /damaged > /dev/null") as reader:
            reader.communicate()
        assert "HDFS has 1 missing or corrupt blocks" in cluster.run("status", code=1).stderr
    finally:
        cluster.shell("hdfs", "dfs", "-rm", "/damaged")
    assert cluster.status()["healthy"]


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


def test_ui_shows_every_page_only_to_its_user_and_only_for_reading(cluster):
    with cluster.start("ui") as ui:
        try:
            pages = dict(ui.stdout.readline().strip().rsplit(maxsplit=1) for _ in range(4))
            assert all(url.startswith("http://127.0.0.1:") for url in pages.values())
            cookie = visit(pages["YARN"])[1]["Set-Cookie"].partition(";")[0]
            pages = {title: url.partition("?")[0] for title, url in pages.items()}
            read = partial(visit, Cookie=f"other=1; {cookie}")
            assert read(pages["YARN"])[1]["Location"] == pages["YARN"] + "cluster"
            assert WORKERS[1] in read(pages["YARN"] + "cluster/nodes")[2]
            assert "Namenode information" in read(pages["HDFS"] + "dfshealth.html")[2]
            assert "JobHistory" in read(pages["MapReduce history"] + "jobhistory")[2]
            assert wait_for(lambda: "History Server" in read(pages["Spark history"])[2])
            assert read(pages["YARN"] + "ws/v1/cluster/apps/new-application", "POST")[0] == 501
            assert read(pages["YARN"] + "cluster", Host="other.example")[0] == 403
            for url in pages.values():
                assert visit(url)[0] == visit(url + "?token=guess")[0] == 403
                assert visit(url, Cookie=cookie[:-1])[0] == 403
        finally:
            ui.terminate()
    assert ui.returncode == 0
    assert wait_for(lambda: len(cluster.host(MASTER).process.filter(comm="java")) == 3)


def test_a_killed_daemon_comes_back(cluster):
    before = cluster.daemons()
    cluster.shell("kill", "-9", before[WORKERS[0], "datanode"], node=WORKERS[0])
    assert wait_for(lambda: cluster.status()["healthy"])
    assert cluster.restarted_since(before) == {(WORKERS[0], "datanode")}
