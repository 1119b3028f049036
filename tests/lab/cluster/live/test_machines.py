"""One lab's story on bare hosts, from the first check to the wipe. The tests run in order."""

import subprocess
import sys
import urllib.request

import pytest

from apriori_lab.places import ASSETS
from support.bare_hosts import MEMBERS, bare_hosts
from support.harness import Lab, docker, wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

TRACES = (
    "find /etc /home /mnt /opt /root /srv /tmp /usr/local /var/lib /var/tmp -not -name '*-' "
    "-not -name .pwd.lock -not -name hosts.saved -not -path '/var/lib/sudo/*' | sort; "
    "cat /etc/hosts /etc/passwd /etc/group; nft list tables; "
    "ps -eo comm | grep -E 'java|python'; :"
)
OWN_FIREWALL = (
    "nft 'add table inet theirs; add chain inet theirs input "
    "{ type filter hook input priority 0; };"
    " add rule inet theirs input tcp dport 9 drop'"
)


def traces(machines, names):
    return {f"{name}: {line}" for name in names for line in machines.run(name, TRACES).splitlines()}


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    with bare_hosts(Lab(tmp_path_factory.mktemp("lab"))) as made:
        made.run("head", OWN_FIREWALL)
        made.untouched = traces(made, MEMBERS)
        yield made


@pytest.fixture(scope="module")
def cluster(machines):
    machines.lab.run("up", "--inventory", machines.inventory())
    return machines.lab


def test_the_check_reports_every_problem_at_once_and_changes_nothing(machines):
    machines.run("stranger", "rm /etc/sudoers.d/admin /usr/sbin/nft")
    inventory = machines.inventory(
        **{
            "head": {"node_memory": "64g", "node_data": "/etc"},
            "node_a": {"node_address": "127.0.1.1", "node_memory": "512m"},
            "node-b": {"cluster_free_disk": "900t"},
            "node-c": {"ansible_port": 2},
            "stranger": {"ansible_host": machines.address("stranger", "ssh")},
        }
    )
    listener = "import socket, time; s = socket.create_server(('', 21004)); time.sleep(99)"
    pid = machines.run("node-b", f'python3 -c "{listener}" > /dev/null 2>&1 & echo $!')
    said = machines.lab.run("up", "--inventory", inventory, code=1).stderr
    machines.run("node-b", f"kill {pid}")
    for problem in (
        "head: /etc is in use",
        "head: Its node_memory is 64 GiB, and it has 4 GiB",
        "node_a: 127.0.1.1 is not its IPv4 address on a network",
        "node_a: It has 512 MiB of memory for the cluster",
        "node-b: The disk of /mnt/hadoop has",
        "node-b: Port 21004 is in use",
        "node-c: SSH cannot reach it",
        "stranger: sudo is missing or asks for a password",
        "stranger: It has no nft command",
    ):
        assert problem in said
    assert not machines.lab.state.exists()
    assert traces(machines, MEMBERS) ^ machines.untouched == set()


def test_each_machine_is_sized_on_its_own(machines, cluster):
    nodes = cluster.status()["nodes"]
    assert [node["memory_mib"] for node in nodes.values()] == [3584, 1536, 2560, 1536]
    assert nodes["node_a"]["yarn_capacity_mib"] < nodes["node-b"]["yarn_capacity_mib"] < 2560
    assert machines.run("node-b", "ls /mnt/hadoop").split() == ["datanode", "nodemanager"]


@pytest.mark.parametrize("engine_name", ["spark", "hadoop"])
def test_a_job_runs_through_the_bastion(cluster, baskets, question, digest, engine_name):
    record = cluster.mine(baskets, *question, "--algorithm", "dpc", "--engine", engine_name)
    assert (record["ran_on"], record["digest"]) == ("YARN", digest)


def test_plain_ansible_playbook_finds_nothing_to_change(machines, cluster):
    playbook = [sys.executable, "-m", "ansible", "playbook", ASSETS / "ansible" / "site.yml"]
    said = subprocess.check_output(
        [*playbook, "-i", machines.inventory(), "-e", f"cluster_name={cluster.name}"],
        env=cluster.environment | {"ANSIBLE_SSH_CONTROL_PATH": "none"},
        stdin=subprocess.DEVNULL,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert said.partition("PLAY RECAP")[2].count("changed=0") == len(MEMBERS)
    assert "Nothing was changed" in cluster.run("up", "--inventory", machines.inventory()).stderr


def test_systemd_accepts_the_unit(machines, cluster):
    unit = f"/etc/systemd/system/apriori-{cluster.name}.service"
    assert machines.run("head", f"systemd-analyze verify --recursive-errors=no {unit} 2>&1") == ""


def check_closed(machines, name, daemons):
    address, ports = machines.address(name), machines.lab.manifest["ports"]
    for port in (ports[daemon] for daemon in daemons):
        for member in (name, "node-b"):
            assert machines.reaches(member, address, port, "miner")
            assert machines.reaches(member, address, port, "root")
            assert not machines.reaches(member, address, port, "visitor")
        assert not machines.reaches(name, "127.0.0.1", port, "visitor")
        assert not machines.reaches("stranger", address, port)
    assert machines.reaches("stranger", address, 22)
    assert machines.reaches("node-b", address, 22, "visitor")


def test_only_the_service_user_and_root_of_members_reach_the_daemons(machines, cluster):
    master = ["namenode", "namenode_web", "resourcemanager", "resourcemanager_web"]
    check_closed(machines, "head", master)
    check_closed(machines, "node_a", ["datanode", "datanode_web", "nodemanager", "shuffle"])
    assert "dport 9 drop" in machines.run("head", "nft list table inet theirs")
    assert "denied" in machines.run("node_a", "ls /srv/hadoop 2>&1; :", "visitor")


def test_a_port_that_hadoop_cannot_pin_answers_no_stranger(machines, cluster):
    listener = "import socket, time; s = socket.create_server(('', 40000)); time.sleep(99)"
    pid = machines.run("node_a", f'python3 -c "{listener}" > /dev/null 2>&1 & echo $!', "miner")
    assert wait_for(lambda: machines.reaches("head", machines.address("node_a"), 40000), 10)
    assert not machines.reaches("stranger", machines.address("node_a"), 40000)
    machines.run("node_a", f"kill {pid}")


def test_ui_works_through_the_firewall(cluster):
    with cluster.start("ui") as ui:
        try:
            hdfs = ui.stdout.readline().split()[-1]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"Namenode information" in direct.open(hdfs + "dfshealth.html").read()
        finally:
            ui.terminate()


def test_a_rebooted_machine_is_closed_and_rejoins(machines, cluster):
    machines.run("node-c", "cp /etc/hosts /etc/hosts.saved")  # Docker would write it anew
    docker("restart", machines.container("node-c"))
    assert wait_for(lambda: cluster.status()["healthy"])
    check_closed(machines, "node-c", ["datanode"])


def test_a_changed_host_key_is_refused(machines, cluster):
    trusted = machines.known_hosts.read_text()
    machines.known_hosts.write_text(
        trusted.replace(machines.host_key("head"), machines.host_key("stranger"))
    )
    try:
        for command in ("status", "up"):
            assert "ts host key is not the one on record" in cluster.run(command, code=1).stderr
        assert "Host key verification failed" in cluster.run("shell", "true", code=255).stderr
        machines.known_hosts.write_text(trusted.replace(machines.host_key("bastion"), ""))
        assert "Host key verification failed" in cluster.run("status", code=1).stderr
    finally:
        machines.known_hosts.write_text(trusted)


def test_data_survives_a_shrink_and_down_and_up(machines, cluster):
    cluster.shell(
        "sh", "-c", "echo kept | hdfs dfs -Ddfs.replication=1 -put - /kept", node="node-c"
    )
    cluster.run("scale", 3)
    assert traces(machines, ["node-c"]) - machines.untouched == set()
    assert not machines.reaches("node-c", machines.address("head"), 21000)
    cluster.run("down")
    assert machines.run("head", "pgrep -c java; :") == "0"
    cluster.run("up")
    assert list(cluster.status()["nodes"]) == ["head", "node_a", "node-b"]
    assert cluster.shell("hdfs", "dfs", "-cat", "/kept") == "kept\n"


def test_wipe_is_all_or_nothing_and_leaves_no_trace(machines, cluster):
    machines.run("node-b", "mv /etc/ssh/keys/authorized /etc/ssh/keys/away")
    assert "Cannot reach node-b" in cluster.run("down", "--wipe", "--yes", code=1).stderr
    machines.run("node-b", "mv /etc/ssh/keys/away /etc/ssh/keys/authorized")
    assert cluster.status()["healthy"]
    cluster.run("down", "--wipe", "--yes")
    assert traces(machines, MEMBERS) ^ machines.untouched == set()
