"""What `apriori-lab` refuses: in a line or two, and with nothing left behind."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from apriori_kit import InputError
from apriori_lab.cli import main
from apriori_lab.cluster.operations import lifecycle
from apriori_lab.cluster.planning import manifest
from apriori_lab.cluster.planning.state import State
from apriori_lab.places import ASSETS
from support.running import run_here

# An engine of 7.5 GiB that has nothing, and that logs what it is asked.
DOCKER = """#!/bin/sh
echo "$1" >> "$0.calls"
case $1 in
    info) echo '{"MemTotal": 8053063680, "NCPU": 4, "Architecture": "x86_64"}' ;;
    context) echo unix:///laptop ;;
esac
"""
NO_ENGINE = "#!/bin/sh\necho 'Cannot connect to the Docker daemon.' >&2; exit 1"


@pytest.fixture
def refuse(tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "ssh").symlink_to(shutil.which("ssh") or "/bin/false")

    def run(*arguments, docker=DOCKER, code=2):
        if docker:
            (programs / "docker").write_text(docker)
            (programs / "docker").chmod(0o755)
        kept = {name: os.environ[name] for name in ("HOME", "PYTHONPATH") if name in os.environ}
        env = kept | {"PATH": str(programs), "APRIORI_LAB_STATE": "state", "LANG": "C.UTF-8"}
        done = run_here(main, *arguments, cwd=tmp_path, env=env)
        assert (done.returncode, done.stdout) == (code, ""), done.stderr
        assert 1 <= len(done.stderr.splitlines()) <= 2
        assert not (tmp_path / "state" / "clusters").exists()
        if (calls := programs / "docker.calls").exists():
            assert set(calls.read_text().split()) <= {"ps", "info", "context"}
        return done.stderr

    return run


def test_no_docker(refuse):
    assert "there is no docker command" in refuse("up", docker=None, code=1)
    assert "Start Docker" in refuse("up", docker=NO_ENGINE, code=1)


def test_too_little_memory(refuse):
    assert refuse("up", "--nodes", 20, "--memory", "1g") == (
        "19 workers of 1 GiB and a master of 3 GiB need 22 GiB, and Docker has 7.5 GiB.\n"
        "Use NODES=5.\n"
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--nodes", 1], "NODES=1 is out of range"),
        (["--memory", "plenty"], "'plenty' is not an amount of memory"),
        (["--cluster", "my_lab"], "'my_lab' cannot name a cluster"),
        (["--inventory", "missing.yml"], "There is no inventory"),
        (["--inventory", "lab.yml", "--nodes", 4], "An inventory sets its own nodes"),
        (["--base-image", "debian; id"], "not a valid base_image"),
    ],
)
def test_a_wrong_request(refuse, arguments, cause):
    assert cause in refuse("up", *arguments)


@pytest.mark.parametrize(
    ("workers", "variables", "cause"),
    [
        ({}, {}, "one or more in `workers`"),
        ({"head": None}, {}, "is the master and a worker"),
        ({"worker_1": None}, {}, "cannot use 'worker_1' as a host name"),
        ({"w": {"cluster_user": "other"}}, {}, "differ in cluster_user"),
        ({"w": None}, {"cluster_user": "root"}, "not a valid cluster_user"),
        ({"w": None}, {"cluster_prefix": "/opt/a b"}, "not a valid cluster_prefix"),
        ({"w": None}, {"node_data": "/opt/apriori/data"}, "lies inside another"),
        ({"w": None}, {"cluster_patience": "2m"}, "a whole number of seconds"),
        ({"w": None}, {"cluster_first_port": 50000}, "out of range"),
        ({"w": {"node_memroy": "1g"}}, {}, "Did you mean node_memory?"),
        ({"w": None}, {"cluster_firewal": False}, "Did you mean cluster_firewall?"),
    ],
)
def test_a_wrong_inventory(refuse, tmp_path, workers, variables, cause):
    inventory = {
        "all": {"vars": {"cluster_kind": "containers", "node_memory": "3g"} | variables},
        "master": {"hosts": {"head": None}},
        "workers": {"hosts": workers},
    }
    (tmp_path / "lab.json").write_text(json.dumps(inventory))
    assert cause in refuse("up", "--inventory", "lab.json")


@pytest.mark.parametrize("command", [["status"], ["scale", 4], ["shell"], ["logs"], ["ui"]])
def test_no_cluster(refuse, command):
    assert "is not up" in refuse(*command, code=1)


def test_submit_checks_its_files_before_it_looks_for_the_cluster(refuse, tmp_path):
    (tmp_path / "in.dat").write_text("1 2\n")
    call = ("submit", "itemsets", "--min-count", 1)
    assert "Cannot read missing.dat" in refuse(*call, "missing.dat")
    assert "Cannot read mine.py" in refuse(*call, "in.dat", "--algorithm", "mine.py:mine")
    assert "Cannot write no/out.csv" in refuse(*call, "in.dat", "-o", "no/out.csv")
    assert "is not up" in refuse(*call, "in.dat", "-o", "out.csv", code=1)
    assert not list(tmp_path.glob("*out.csv*"))


def test_state_of_a_newer_format_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("APRIORI_LAB_STATE", str(tmp_path))
    state = State("default")
    state.write("manifest", {"format": manifest.FORMAT + 1})
    with pytest.raises(InputError, match="Upgrade"):
        lifecycle.take_down(state, wipe=True)
    assert state.read("manifest")


@pytest.mark.parametrize("given", [{"memory": "1g"}, {"nodes": 5}])
def test_a_size_does_not_replace_the_inventory_of_a_cluster(tmp_path, monkeypatch, given):
    monkeypatch.setenv("APRIORI_LAB_STATE", str(tmp_path))
    state = State("default")
    state.write("request", {"inventory": "/etc/lab.yml"})
    with pytest.raises(InputError, match=r"made from the inventory /etc/lab\.yml"):
        lifecycle.Request(**given).after(state)
    assert lifecycle.Request().after(state).inventory == "/etc/lab.yml"


def test_plain_ansible_refuses_a_misspelt_variable(tmp_path):
    playbook = [sys.executable, "-m", "ansible", "playbook", ASSETS / "ansible" / "site.yml"]
    done = subprocess.run(
        [*playbook, "-i", ASSETS / "inventory" / "small.yml", "-e", "cluster_prefx=/srv/kit"],
        env=os.environ | {"APRIORI_LAB_STATE": str(tmp_path), "PATH": str(tmp_path)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "Did you mean cluster_prefix?" in done.stdout
    assert list(tmp_path.iterdir()) == []
