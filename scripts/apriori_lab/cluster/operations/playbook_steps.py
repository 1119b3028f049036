"""The steps that the playbook leaves to Python.

It runs this module with a step's name, and passes JSON on standard input and output.
"""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from apriori_kit.errors import AprioriError, RunError
from apriori_lab.cluster.connection import docker
from apriori_lab.cluster.node import program_sources
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.planner import are_containers, build_manifest, list_hosts
from apriori_lab.cluster.planning.state import State
from apriori_lab.places import ASSETS, fingerprint
lazy from apriori_lab.cluster.operations.deploy import deploy
lazy from apriori_lab.cluster.runtime.archive import fetch_archive


def plan(name: str, groups: Any, request: Any) -> object:
    """Refuses a cluster, or saves its manifest with the request that it came from."""
    state, hosts = State(name), list_hosts(groups)
    engine = docker.find_engine(name) if are_containers(hosts) else None
    manifest = build_manifest(state, hosts, engine)
    state.write("request", request)
    manifest.save(state)
    state.forget("down")

    installation = fingerprint(ASSETS / "ansible" / "roles" / "runtime", manifest.runtime)
    host_image = fingerprint(ASSETS / "docker", manifest.base_image)
    places = (manifest.prefix, manifest.user, *manifest.nodes[manifest.master].disks)
    node_image = f"apriori-node:{fingerprint(installation, host_image, *places)}"
    derived = {
        "state": str(state.folder),
        "installation": installation,
        "host_image": f"apriori-host:{host_image}",
        "node_image": node_image,
    }
    return {
        "cluster": asdict(manifest) | derived,
        "has_image": bool(engine) and docker.has_image(node_image),
        "programs": program_sources(),
    }


def network(name: str) -> object:
    """Gives the containers a network with fixed addresses, and lists those that exist."""
    cluster, found = Manifest.require(State(name)), docker.find_subnet(name)
    subnet = found or docker.create_network(name)
    numbers = {host: node.number or 0 for host, node in cluster.nodes.items()}
    if max(numbers.values()) >= subnet.num_addresses - 1:
        raise RunError(
            f"Docker gave the cluster the subnet {subnet}, which is too small for {len(numbers)} "
            "nodes.\nSet a larger size in its default-address-pools, and run `make cluster-down`."
        )
    return {
        "changed": found is None,
        "addresses": {host: str(subnet[number]) for host, number in numbers.items()},
        "containers": docker.list_containers(name),
    }


def fetch(architecture: str) -> object:
    return str(fetch_archive(architecture))


def redeploy(name: str) -> object:
    return asdict(deploy(Manifest.require(State(name))))


if __name__ == "__main__":
    steps: list[Callable[..., object]] = [plan, network, fetch, redeploy]
    [step] = (step for step in steps if step.__name__ == sys.argv[1])
    try:
        print(json.dumps(step(**json.load(sys.stdin))))
    except AprioriError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
