"""Asking a cluster how it is."""

import json
from dataclasses import dataclass
from typing import Any

from tabulate import tabulate

from apriori_kit.errors import RunError
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.sizes import in_words


@dataclass(frozen=True)
class Health:
    problems: list[str]
    nodes: dict[str, dict[str, Any]]  # by address: its daemons, and a worker's capacity and use


def ask_health(cluster: Manifest) -> Health:
    try:
        with Remote(cluster, cluster.master) as remote:
            report = json.loads(remote.output(*node_program("health"), "0"))
    except RunError as error:
        return Health(problems=[str(error).rstrip(".")], nodes={})
    return Health(report["problems"], report["nodes"])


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
