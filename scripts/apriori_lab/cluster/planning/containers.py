"""Describes the nodes of a cluster of Docker containers."""

import itertools
from dataclasses import dataclass

from apriori_kit.errors import InputError
from apriori_lab.cluster.planning.manifest import Node
from apriori_lab.cluster.planning.memory import Resources
from apriori_lab.cluster.planning.state import State
from apriori_lab.cluster.planning.variables import Host, is_host_name

_LONGEST_LABEL = 63
# Docker keeps a network's first address for itself, and the second for a gateway.
_FIRST_NUMBER = 2


@dataclass(frozen=True)
class DockerEngine:
    address: str
    architecture: str
    resources: Resources


def describe_containers(
    state: State, hosts: list[Host], engine: DockerEngine, earlier: dict[str, Node]
) -> dict[str, Node]:
    """A node keeps its earlier number, and so its address: Hadoop's daemons remember addresses."""
    kept = {name: node.number for name, node in earlier.items() if node.number}
    unused = (number for number in itertools.count(_FIRST_NUMBER) if number not in kept.values())
    nodes = {}
    for host in hosts:
        container = _container_name(state, host)
        if (memory := host.size("node_memory")) is None:
            raise InputError(
                f"The container {host.name} has no size. Give it a node_memory, as 2g."
            )
        nodes[host.name] = Node(
            address=host.name,
            memory=memory,
            cores=host.cores(engine.resources.cores),
            disks=hosts[0].disks,  # All containers come from one image, which has these folders.
            ssh_host=container,
            ssh_options=["-F", str(state.folder / "ssh_config")],
            container=container,
            number=kept.get(host.name) or next(unused),
        )
    return nodes


def require_same_engine(made_on: str | None, current: str | None) -> None:
    """On another engine a cluster would seem to be gone, and its data would be forgotten."""
    if made_on != current:
        raise InputError(
            f"This cluster is on the Docker engine {made_on}, and the current one is {current}.\n"
            "Switch Docker's context back, or name another cluster with CLUSTER=."
        )


def _container_name(state: State, host: Host) -> str:
    container = f"apriori-{state.name}-{host.name}"
    if not is_host_name(host.name) or not host.name.islower() or len(container) > _LONGEST_LABEL:
        raise InputError(
            f"Hadoop cannot use {host.name!r} as a host name. "
            "Use up to 30 lower-case letters, digits and inner hyphens."
        )
    return container
