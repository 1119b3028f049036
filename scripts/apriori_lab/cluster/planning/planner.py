"""Builds a manifest from an inventory's hosts, and refuses a change that would lose data."""

from apriori_kit.errors import InputError
from apriori_lab.cluster.planning import containers, machines
from apriori_lab.cluster.planning.inventory import Groups
from apriori_lab.cluster.planning.manifest import Manifest, Node, programs_id
from apriori_lab.cluster.planning.memory import Resources, plan_cluster
from apriori_lab.cluster.planning.ports import assign_ports
from apriori_lab.cluster.planning.state import State
from apriori_lab.cluster.planning.variables import Host
from apriori_lab.cluster.runtime.pins import runtime_id

_SAME_ON_ALL = ("kind", "prefix", "user", "first_port", "firewall", "patience")


def list_hosts(groups: Groups) -> list[Host]:
    """The checked hosts of an inventory: the master first, then the workers."""
    if len(groups["master"]) != 1 or not groups["workers"]:
        raise InputError("The inventory needs one host in `master`, and one or more in `workers`.")
    hosts = [Host(*host) for host in (groups["master"] | groups["workers"]).items()]
    if hosts[0].name in groups["workers"]:
        raise InputError(f"{hosts[0].name} is the master and a worker. Take it out of `workers`.")
    for host in hosts:
        host.refuse_unknown_variables()
    for key in (f"cluster_{name}" for name in _SAME_ON_ALL):
        if len({host.text(key) for host in hosts}) > 1:
            raise InputError(f"The hosts differ in {key}. Set it once, for the group `all`.")
    return hosts


def are_containers(hosts: list[Host]) -> bool:
    return hosts[0].text("cluster_kind") == "containers"


def build_manifest(
    state: State, hosts: list[Host], engine: containers.DockerEngine | None
) -> Manifest:
    """The manifest that follows the cluster's last one. `engine` is None for machines."""
    master, last = hosts[0], Manifest.last(state)
    if engine:
        nodes = containers.describe_containers(state, hosts, engine, last.nodes if last else {})
    else:
        nodes = machines.check_machines(state.name, hosts)
    architecture = engine.architecture if engine else master.get("survey")["architecture"]
    sizes = [Resources(node.memory, node.cores) for node in nodes.values()]
    manifest = Manifest(
        name=state.name,
        kind=master.text("cluster_kind"),
        prefix=master.text("cluster_prefix"),
        user=master.text("cluster_user"),
        base_image=master.text("base_image"),
        architecture=architecture,
        runtime=runtime_id(architecture),
        programs=programs_id(),
        docker_host=engine.address if engine else None,
        firewall=master.firewall,
        free_disk=master.size("cluster_free_disk") or 0,
        ports=assign_ports(master.first_port),
        master=master.name,
        workers=list(nodes)[1:],
        nodes=nodes,
        plan=plan_cluster(
            master=sizes[0], workers=sizes[1:], shared=engine.resources if engine else None
        ),
        retired=_not_among(nodes, last.retired) if last else {},
    )
    if last:
        refuse_to_lose_data(last, manifest)
    return manifest


def _not_among(members: dict[str, Node], retired: dict[str, Node]) -> dict[str, Node]:
    """A retired worker that has joined again, even under another name, must not be erased."""
    ips = {node.ip for node in members.values() if node.ip}
    return {name: n for name, n in retired.items() if name not in members and n.ip not in ips}


def refuse_to_lose_data(old: Manifest, new: Manifest) -> None:
    """Refuses a change that would leave some of HDFS's data outside the cluster."""
    changes = [f"its {key}" for key in ("kind", "master") if getattr(old, key) != getattr(new, key)]
    if not changes:
        containers.require_same_engine(old.docker_host, new.docker_host)
        changes = [f"cluster_{k}" for k in ("prefix", "user") if getattr(old, k) != getattr(new, k)]
        changes += [
            f"the node_data of {name}"
            for name, node in old.nodes.items()
            if name in new.nodes and new.nodes[name].disks[: len(node.disks)] != node.disks
        ]
    if changes:
        raise InputError(
            f"The cluster {old.name} has data, which a change of {changes[0]} would leave behind.\n"
            "Erase it first with `apriori-lab down --wipe`, or name another with CLUSTER=."
        )
    if dropped := old.nodes.keys() - new.nodes.keys():
        raise InputError(
            f"The cluster {old.name} has data on {len(old.nodes)} nodes, and this would drop "
            f"{len(dropped)} of them.\n`apriori-lab scale {len(new.nodes)}` moves their data "
            "first, and `apriori-lab down --wipe` erases all of it."
        )
