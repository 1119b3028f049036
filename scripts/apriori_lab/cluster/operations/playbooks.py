"""Runs the playbooks, with a line of progress for each step."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from apriori_lab.cluster.planning.inventory import ansible_program
from apriori_lab.cluster.planning.manifest import Manifest, Node
from apriori_lab.places import ASSETS

_SETTINGS = {
    "ANSIBLE_STDOUT_CALLBACK": "progress",
    "ANSIBLE_FORKS": "20",
    "ANSIBLE_HOST_PATTERN_MISMATCH": "ignore",
    "ANSIBLE_PYTHON_INTERPRETER": "auto_silent",
    "PYTHONWARNINGS": "ignore",  # Ansible's libraries warn of things that a user cannot change.
}


def play(name: str, inventory: Path, variables: object, *, without: Sequence[str] = ()) -> bool:
    """Runs a playbook, and returns whether it succeeded. Ansible prints the cause of a failure."""
    # Ansible tells shared connections apart by address alone, and two clouds may use the same one.
    with tempfile.TemporaryDirectory(prefix="apriori-", dir="/tmp") as sockets:
        played = subprocess.run(
            [
                *(*ansible_program("playbook"), str(ASSETS / "ansible" / f"{name}.yml")),
                *("--inventory", str(inventory), "--extra-vars", json.dumps(variables)),
                *(["--limit", ",".join(f"!{host}" for host in without)] if without else []),
            ],
            env=_SETTINGS | {"ANSIBLE_SSH_CONTROL_PATH_DIR": sockets} | dict(os.environ),
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
        )
    return played.returncode == 0


def stop_machines(
    cluster: Manifest, nodes: dict[str, Node], *, wipe: bool, skip_unreachable: bool
) -> bool:
    variables = {"removal_wipe": wipe, "removal_skip_unreachable": skip_unreachable}
    return _play_on("down", cluster, nodes, variables)


def start_machines(cluster: Manifest, nodes: dict[str, Node]) -> bool:
    return _play_on("resume", cluster, nodes, {})


def _play_on(name: str, cluster: Manifest, nodes: dict[str, Node], variables: object) -> bool:
    """Reaches machines as `up` reached them, since the inventory may have changed."""
    hosts = {
        host: {
            "ansible_host": node.ssh_host,
            "ansible_ssh_common_args": shlex.join(node.ssh_options),
        }
        for host, node in nodes.items()
    }
    described = asdict(replace(cluster, nodes=cluster.nodes | nodes))
    with tempfile.TemporaryDirectory() as scratch:
        inventory = Path(scratch, "inventory.json")
        group = {"hosts": hosts, "vars": {"plan_cluster": described}}
        inventory.write_text(json.dumps({"machines": group}))
        return play(name, inventory, variables)
