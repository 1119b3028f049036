"""Reads Ansible inventories, and makes one from NODES and MEMORY."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from apriori_kit.errors import InputError
from apriori_lab.places import ASSETS

# The groups `master` and `workers`, each with its hosts' variables by host name.
Groups = dict[str, dict[str, dict[str, Any]]]
MOST_NODES = 1000


def ansible_program(name: str) -> list[str]:
    """The command for one of Ansible's programs in this Python's environment."""
    return [sys.executable, "-m", "ansible", name]


def generate_inventory(*, nodes: int | None, memory: str | None) -> str:
    """The bundled small inventory, with another number of nodes or size of worker."""
    inventory = yaml.safe_load((ASSETS / "inventory" / "small.yml").read_text())
    workers = inventory["workers"]
    if nodes is not None:
        if not 2 <= nodes <= MOST_NODES:
            raise InputError(
                f"NODES={nodes} is out of range. It counts the master: use 2 to {MOST_NODES}."
            )
        workers["hosts"] = {f"worker-{number:02}": None for number in range(1, nodes)}
    if memory is not None:
        workers["vars"]["node_memory"] = memory
    return yaml.safe_dump(inventory)


def read_inventory(path: Path) -> Groups:
    if not path.exists():
        raise InputError(f"There is no inventory at {path}. Give an Ansible inventory's path.")
    listed = subprocess.run(
        [*ansible_program("inventory"), "--inventory", path, "--list"],
        env={**os.environ, "ANSIBLE_INVENTORY_UNPARSED_FAILED": "true"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if listed.returncode:
        raise InputError(
            f"Ansible cannot read the inventory {path}.\n"
            f"`ansible-inventory --list -i {path}` shows where it is wrong."
        )
    listing = json.loads(listed.stdout)

    def members(name: str) -> list[str]:
        group = listing.get(name, {})
        return [
            *group.get("hosts", []),
            *(h for c in group.get("children", []) for h in members(c)),
        ]

    variables = listing["_meta"]["hostvars"]
    return {
        group: {host: variables.get(host, {}) for host in members(group)}
        for group in ("master", "workers")
    }
