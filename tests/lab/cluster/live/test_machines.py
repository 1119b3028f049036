"""One lab's story on bare hosts, from the first check to the wipe. The tests run in order."""

import os
import signal
import subprocess
import sys
import urllib.request

import pytest

from apriori_lab.places import ASSETS
from support.bare_hosts import MEMBERS, OLD_MACHINE, bare_hosts
from support.harness import Lab, docker, wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

TRACES = (
    "find /etc /home /mnt /opt /root /srv /tmp /usr/local /var/lib /var/tmp -not -name '*-' "
    "-not -name .pwd.lock -not -name hosts.saved -not -path '/var/lib/sudo/*' | sort; "
    "cat /etc/hosts /etc/passwd /etc/group; "
    "nft list tables | grep -vE 'ip nat|inet filter'; "  # The tests' own flushes change these two.
    "ps -eo comm | grep -E 'java|python'; :"
)
# The second command is what nftables.service runs when it starts or reloads.
FLUSHES = ["nft flush ruleset", "nft -f /etc/nftables.conf"]
FIREWALL_PROGRAM = "$(cat /run/units/apriori-*)"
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


def test_a_port_that_hadoop_cannot_pin_answers_only_trusted_users(machines, cluster):
    listener = "import socket, time; s = socket.create_server(('', 40000)); time.sleep(99)"
    pid = machines.run("node_a", f'python3 -c "{listener}" > /dev/null 2>&1 & echo $!', "miner")
    address = machines.address("node_a")
    assert wait_for(lambda: machines.reaches("head", address, 40000), 10)
    for member, target in [("head", address), ("node_a", address), ("node_a", "127.0.0.1")]:
        assert machines.reaches(member, target, 40000, "miner")
        assert not machines.reaches(member, target, 40000, "visitor")
    assert not machines.reaches("stranger", address, 40000)
    machines.run("node_a", f"kill {pid}")


def daemon_processes(machines, name):
    return set(machines.run(name, "pgrep -x java; :").split())


@pytest.mark.parametrize("flush", FLUSHES)
def test_a_flush_leaves_the_ports_closed_and_the_daemons_running(machines, cluster, flush):
    before = daemon_processes(machines, "node_a")
    # With the firewall program stopped, only the table that it owns can keep the ports closed.
    machines.run("node_a", f"kill -STOP {FIREWALL_PROGRAM} && {flush}")
    try:
        check_closed(machines, "node_a", ["nodemanager_web"])
    finally:
        machines.run("node_a", f"kill -CONT {FIREWALL_PROGRAM}")
    wait_for(lambda: machines.run("node_a", "nft list tables | grep -c apriori; :") == "2", 10)
    assert daemon_processes(machines, "node_a") == before
    assert cluster.status()["healthy"]


@pytest.mark.parametrize("flush", FLUSHES)
def test_without_owned_tables_a_flush_kills_the_daemons_and_closes_again(machines, cluster, flush):
    assert "owner" not in machines.run(OLD_MACHINE, "nft list ruleset")
    before = daemon_processes(machines, OLD_MACHINE)
    assert len(before) == 2
    machines.run(OLD_MACHINE, flush)
    assert wait_for(lambda: not before & daemon_processes(machines, OLD_MACHINE), 2)
    assert wait_for(lambda: cluster.status()["healthy"])
    check_closed(machines, OLD_MACHINE, ["nodemanager_web"])


def test_status_finds_rules_that_are_not_in_force(machines, cluster):
    table = "inet apriori_" + cluster.name.replace("-", "_")
    machines.run(OLD_MACHINE, f"kill -STOP {FIREWALL_PROGRAM} && nft flush chain {table} input")
    try:
        problems = cluster.status()["problems"]
    finally:
        machines.run(OLD_MACHINE, f"kill -CONT {FIREWALL_PROGRAM}")
    assert problems == [f"the firewall's rules are not in force on {OLD_MACHINE}"]
    assert wait_for(lambda: cluster.status()["healthy"])


def test_no_daemon_runs_if_the_rules_cannot_be_loaded(machines, cluster):
    rules = "/usr/local/hadoop-kit/firewall.rules"
    machines.run(OLD_MACHINE, f"echo nonsense >> {rules}")
    assert wait_for(lambda: not daemon_processes(machines, OLD_MACHINE), 10)
    cluster.run("up")
    check_closed(machines, OLD_MACHINE, ["nodemanager_web"])


def test_ui_works_through_the_firewall(cluster):
    with cluster.start("ui") as ui:
        try:
            hdfs = ui.stdout.readline().split()[-1]
            handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            browser = urllib.request.build_opener(*handlers)
            browser.open(hdfs).close()
            with browser.open(hdfs.partition("?")[0] + "dfshealth.html") as page:
                assert b"Namenode information" in page.read()
        finally:
            ui.terminate()


def test_a_rebooted_machine_is_closed_and_rejoins(machines, cluster):
    machines.run("node-c", "cp /etc/hosts /etc/hosts.saved")  # Docker would write it anew.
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


def test_an_interrupted_shrink_brings_the_machine_back(machines, cluster):
    checksum = cluster.store("interrupted")
    with cluster.start("scale", 3, start_new_session=True) as scale:
        assert any("Checking that HDFS finds every block" in line for line in scale.stderr)
        os.killpg(scale.pid, signal.SIGINT)
        scale.communicate()
    assert "node-c" in wait_for(lambda: (s := cluster.status())["healthy"] and s["nodes"])
    assert cluster.read_back("interrupted") == checksum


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
