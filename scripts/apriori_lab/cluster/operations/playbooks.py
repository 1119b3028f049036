"""Running the playbooks, with a line of progress for each step."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path

from apriori_lab.cluster.planning.inventory import ansible_program
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.places import ASSETS

_SETTINGS = {
    "ANSIBLE_STDOUT_CALLBACK": "progress",
    "ANSIBLE_FORKS": "20",
    "ANSIBLE_HOST_PATTERN_MISMATCH": "ignore",
    "ANSIBLE_PYTHON_INTERPRETER": "auto_silent",
    "PYTHONWARNINGS": "ignore",  # Ansible's own deprecations, which a user cannot act on
}


def play(name: str, inventory: Path, variables: object, *, without: Sequence[str] = ()) -> bool:
    """Whether it succeeded. If not, it has said why."""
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
    cluster: Manifest, names: Collection[str], *, wipe: bool, skip_unreachable: bool
) -> bool:
    """They are reached as `up` reached them, whatever has become of the inventory since."""
    hosts = {
        name: {
            "ansible_host": node.ssh_host,
            "ansible_ssh_common_args": shlex.join(node.ssh_options),
        }
        for name, node in cluster.nodes.items()
        if name in names
    }
    with tempfile.TemporaryDirectory() as scratch:
        inventory = Path(scratch, "inventory.json")
        group = {"hosts": hosts, "vars": {"plan_cluster": asdict(cluster)}}
        inventory.write_text(json.dumps({"machines": group}))
        variables = {"removal_wipe": wipe, "removal_skip_unreachable": skip_unreachable}
        return play("down", inventory, variables)
