"""Checks a cluster's health, and describes it."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any

from tabulate import tabulate

from apriori_kit.errors import RunError
from apriori_lab.cluster.connection.remote import ConnectionLostError, Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.sizes import in_words


@dataclass(frozen=True)
class Health:
    """The report of the node program `health`. Nodes are named by their addresses."""

    problems: list[str]
    obstacles: list[str]  # The problems that keep every job from running.
    unnoticed: list[str] = field(default_factory=list)  # Dead workers that HDFS still counts on.
    # Each node's daemons, and each worker's capacity and use.
    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)

    def runs(self, address: str, daemon: str) -> bool:
        return bool(self.nodes.get(address, {}).get("daemons", {}).get(daemon))


def ask_health(cluster: Manifest, *, wait: float = 0) -> Health:
    """Asks the master, which waits up to `wait` seconds for the cluster to become healthy."""
    try:
        with Remote(cluster, cluster.master) as remote:
            report = json.loads(remote.output(*node_program("health", wait)))
    except RunError as error:
        return Health(problems=[_cause(error)], obstacles=[_cause(error)])
    return Health(report["problems"], report["obstacles"], report["unnoticed"], report["nodes"])


def with_firewall_problems(cluster: Manifest, health: Health) -> Health:
    """Adds the machines on which the firewall's rules are not in force, or cannot be checked."""
    if cluster.kind != "machines" or not cluster.firewall:
        return health

    def check(name: str) -> str | None:
        try:
            with Remote(cluster, name, as_root=True) as machine:
                is_closed = json.loads(machine.output(f"{cluster.prefix}/bin/firewall", "check"))
        except RunError as error:
            return f"the firewall of {name} cannot be checked ({_cause(error)})"
        return None if is_closed else f"the firewall's rules are not in force on {name}"

    with ThreadPoolExecutor(20) as pool:
        found = [problem for problem in pool.map(check, cluster.nodes) if problem]
    return replace(health, problems=health.problems + found)


def _cause(error: RunError) -> str:
    if isinstance(error, ConnectionLostError):
        return f"the connection to {error.node} was lost"
    return str(error).rstrip(".")


def require_health(cluster: Manifest, health: Health) -> None:
    if health.problems:
        raise RunError(
            f"The cluster {cluster.name} is not healthy: {'; '.join(health.problems)}.\n"
            "`make cluster-up` restarts what has stopped, and `apriori-lab logs NODE` shows why."
        )


def describe(cluster: Manifest, health: Health) -> dict[str, Any]:
    nodes = {
        name: {"address": node.address, "memory_mib": node.memory, "cores": node.cores}
        | health.nodes.get(node.address, {"daemons": {}})
        for name, node in cluster.nodes.items()
    }
    return {
        "cluster": cluster.name,
        "healthy": not health.problems,
        "problems": health.problems,
        "nodes": nodes,
    }


def node_table(cluster: Manifest, health: Health) -> str:
    rows = []
    for name, node in describe(cluster, health)["nodes"].items():
        states = [f"{daemon} {'up' if up else 'DOWN'}" for daemon, up in node["daemons"].items()]
        use = ["", "", ""]
        if "yarn_used_mib" in node:
            yarn = f"{in_words(node['yarn_used_mib'])} of {in_words(node['yarn_capacity_mib'])}"
            use = [yarn, in_words(node["hdfs_used_mib"]), in_words(node["hdfs_free_mib"])]
        rows.append([name, in_words(node["memory_mib"]), *use, ", ".join(states) or "unknown"])
    return tabulate(rows, ["node", "memory", "YARN in use", "HDFS used", "HDFS free", "daemons"])


def summary(cluster: Manifest) -> str:
    plan = cluster.plan
    return (
        f"The cluster {cluster.name} is healthy: {len(cluster.nodes)} nodes, sized for "
        f"{plan.executors} task{'s' * (plan.executors > 1)} of {in_words(plan.task)} at once."
    )
