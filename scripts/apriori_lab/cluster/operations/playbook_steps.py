"""What the playbook asks of Python: `python -m apriori_lab.cluster.operations.playbook_steps STEP`, JSON in and out."""

import json
import sys
from dataclasses import asdict
from typing import Any

from apriori_kit.errors import AprioriError
from apriori_lab.cluster.connection import docker
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.planner import build_manifest, list_hosts, refuse_to_lose_data
from apriori_lab.cluster.planning.state import State
from apriori_lab.places import ASSETS, fingerprint


def plan(name: str, groups: Any, request: Any) -> object:
    """Refuse a cluster, or remember it with the request that it came from."""
    state = State(name)
    manifest = build_manifest(state, list_hosts(groups))
    refuse_to_lose_data(Manifest.last(state), manifest)
    state.write("request", request)
    manifest.save(state)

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
        "docker": docker.survey(name, node_image) if manifest.docker_host else None,
        "health_check": node_program("health"),
    }


def fetch(architecture: str) -> object:
    from apriori_lab.cluster.runtime.archive import fetch_archive  # slow to import

    return str(fetch_archive(architecture))


if __name__ == "__main__":
    steps: dict[str, Any] = {"plan": plan, "fetch": fetch}
    try:
        print(json.dumps(steps[sys.argv[1]](**json.load(sys.stdin))))
    except AprioriError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_code)
