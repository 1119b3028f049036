"""The judgement of a survey. live/test_machines.py runs the survey itself."""

from dataclasses import replace

import pytest

from apriori_kit.errors import InputError
from apriori_lab.cluster.planning.planner import build_manifest, refuse_to_lose_data
from apriori_lab.cluster.planning.state import State
from apriori_lab.cluster.planning.variables import Host

NEW_FOLDER = {"cluster": None, "occupied": False, "free": 50_000}


@pytest.fixture(autouse=True)
def _own_state(tmp_path, monkeypatch):
    monkeypatch.setenv("APRIORI_LAB_STATE", str(tmp_path))


def machine(name, number, /, variables=(), prefix=(), **seen):
    survey = {
        "architecture": "x86_64",
        "glibc": "glibc 2.36",
        "systemd": True,
        "sudo": True,
        "missing": [],
        "memory": 16_000,
        "cores": 4,
        "ip": f"192.0.2.{number}",
        "name": None,
        "listed_name": None,
        "hostname": name,
        "knows_itself": True,
        "ssh_port": 22,
        "listening": [[22, False]],
        "folders": {"/opt/apriori": NEW_FOLDER | dict(prefix), "/var/lib/apriori": NEW_FOLDER},
        "user_comment": None,
    }
    ssh = {"host": name, "port": 2222, "remote_user": "admin", "private_key_file": None}
    ssh |= {"ssh_common_args": "-o 'ProxyJump=gate'", "ssh_extra_args": ""}
    return Host(name, {"survey": survey | seen, "ssh": ssh} | dict(variables))


def planned(*workers):
    return build_manifest(State("lab"), [machine("head", 1), *workers], None)


def test_a_machine_keeps_its_own_name_only_if_that_is_sound():
    cluster = planned(
        machine("a", 2, name="a.lab.example"), machine("B_2", 3), machine("c", 4, name="c_net")
    )
    addresses = [cluster.nodes[worker].address for worker in cluster.workers]
    assert addresses == ["a.lab.example", "b-2.lab.apriori", "c.lab.apriori"]


def test_the_inventorys_ssh_settings_are_kept():
    node = planned(machine("a", 2)).nodes["a"]
    assert node.ssh_options == ["-o", "ProxyJump=gate", "-l", "admin", "-p", "2222"]


def test_an_existing_user_is_not_the_kits_to_remove():
    comments = {"a": None, "b": "apriori-kit lab", "c": "Hadoop"}
    cluster = planned(*(machine(n, ord(n), user_comment=c) for n, c in comments.items()))
    assert [cluster.nodes[name].own_user for name in comments] == [True, True, False]


def test_the_clusters_own_ports_and_folders_are_no_problem():
    ours = {"cluster": "lab", "occupied": True, "free": 10}
    assert planned(machine("a", 2, prefix=ours, listening=[[21011, True]])).workers == ["a"]


@pytest.mark.parametrize(
    ("seen", "problem"),
    [
        ({"architecture": "riscv64"}, "Its processor is riscv64"),
        ({"architecture": "aarch64"}, "and the master x86_64"),
        ({"glibc": ""}, "It has no glibc"),
        ({"glibc": "glibc 2.9"}, "It has glibc 2.9"),
        ({"systemd": False}, "systemd does not run"),
        ({"missing": ["tar"]}, "no tar command"),
        ({"listed_name": "a"}, "resolves to another address"),
        ({"listed_name": "a_1", "name": "a_1"}, "no valid host name"),
        ({"knows_itself": False}, "Its own name, a, does not resolve"),
        ({"ip": "192.0.2.1"}, "2 hosts go by 192.0.2.1"),
        ({"ssh_port": 21022}, "Port 21022 is in use"),
        ({"listening": [[21011, True]]}, "Port 21011 is in use"),
        ({"prefix": {"cluster": "other"}}, "belongs to the cluster other"),
        ({"prefix": {"free": None}}, "The folder above /opt/apriori does not exist"),
        ({"prefix": {"free": 1000}}, "has 1,000 MiB free, and needs 3 GiB"),
        ({"user_comment": "apriori-kit other"}, "Set another cluster_user"),
    ],
)
def test_a_problem_is_named(seen, problem):
    with pytest.raises(InputError, match=problem):
        planned(machine("a", 2, **seen))


def test_nft_is_needed_only_for_the_firewall():
    assert planned(machine("a", 2, {"cluster_firewall": False}, missing=["nft"])).workers == ["a"]


def test_a_change_that_would_strand_data_is_refused():
    old = planned(machine("a", 2), machine("b", 3))

    def with_disks(*disks):
        return replace(old, nodes=old.nodes | {"a": replace(old.nodes["a"], disks=list(disks))})

    refuse_to_lose_data(old, with_disks("/var/lib/apriori", "/mnt/more"))
    refuse_to_lose_data(old, planned(machine("a", 2), machine("b", 3), machine("c", 4)))
    for new, cause in [
        (with_disks("/mnt/more"), "the node_data of a"),
        (replace(old, prefix="/srv/kit"), "cluster_prefix"),
        (replace(old, master="a"), "its master"),
        (replace(old, docker_host="unix:///other"), "Switch Docker's context back"),
        (planned(machine("a", 2)), "`apriori-lab scale 2` moves their data"),
    ]:
        with pytest.raises(InputError, match=cause):
            refuse_to_lose_data(old, new)


def test_a_retired_machine_that_joins_again_is_not_erased():
    old = planned(machine("a", 2), machine("b", 3), machine("c", 4), machine("d", 5))
    retired = {name: old.nodes[name] for name in "bcd"}
    replace(planned(machine("a", 2)), retired=retired).save(State("lab"))
    new = planned(machine("a", 2), machine("b", 3), machine("renamed", 4))
    assert list(new.retired) == ["d"]
