"""From an inventory to a manifest. Nothing is changed, here or on any node."""

from apriori_kit.errors import InputError
from apriori_lab.cluster.connection import docker
from apriori_lab.cluster.planning import machines
from apriori_lab.cluster.planning.inventory import Groups
from apriori_lab.cluster.planning.manifest import Manifest, Node
from apriori_lab.cluster.planning.memory import Resources, plan_cluster
from apriori_lab.cluster.planning.ports import assign_ports
from apriori_lab.cluster.planning.state import State
from apriori_lab.cluster.planning.variables import Host, is_host_name
from apriori_lab.cluster.runtime.pins import runtime_id

_SAME_ON_ALL = ("kind", "prefix", "user", "first_port", "firewall", "patience")
_LONGEST_LABEL = 63


def list_hosts(groups: Groups) -> list[Host]:
    """The master, then the workers."""
    if len(groups["master"]) != 1 or not groups["workers"]:
        raise InputError("The inventory needs one host in `master`, and one or more in `workers`.")
    hosts = [Host(*host) for host in (groups["master"] | groups["workers"]).items()]
    if hosts[0].name in groups["workers"]:
        raise InputError(f"{hosts[0].name} is the master and a worker. Take it out of `workers`.")
    for key in (f"cluster_{name}" for name in _SAME_ON_ALL):
        if len({host.text(key) for host in hosts}) > 1:
            raise InputError(f"The hosts differ in {key}. Set it once, for the group `all`.")
    return hosts


def are_containers(hosts: list[Host]) -> bool:
    return hosts[0].text("cluster_kind") == "containers"


def build_manifest(state: State, hosts: list[Host]) -> Manifest:
    master = hosts[0]
    engine = docker.find_engine(state.name) if are_containers(hosts) else None
    if engine:
        nodes = {host.name: _describe_container(state, host, master, engine) for host in hosts}
    else:
        nodes = machines.check_machines(state.name, hosts)
    architecture = engine.architecture if engine else master.get("survey")["architecture"]
    sizes = [Resources(node.memory, node.cores) for node in nodes.values()]
    return Manifest(
        name=state.name,
        kind=master.text("cluster_kind"),
        prefix=master.text("cluster_prefix"),
        user=master.text("cluster_user"),
        base_image=master.text("base_image"),
        architecture=architecture,
        runtime=runtime_id(architecture),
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
    )


def refuse_to_lose_data(old: Manifest | None, new: Manifest) -> None:
    """HDFS would miss the blocks that a change leaves behind, and never leave safe mode."""
    if old is None:
        return
    changes = [f"its {key}" for key in ("kind", "master") if getattr(old, key) != getattr(new, key)]
    if not changes:
        docker.require_engine(old.docker_host, new.docker_host)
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


def _describe_container(state: State, host: Host, master: Host, engine: docker.Engine) -> Node:
    container = f"apriori-{state.name}-{host.name}"
    if not is_host_name(host.name) or not host.name.islower() or len(container) > _LONGEST_LABEL:
        raise InputError(
            f"Hadoop cannot use {host.name!r} as a host name. "
            "Use up to 30 lower-case letters, digits and inner hyphens."
        )
    if (memory := host.size("node_memory")) is None:
        raise InputError(f"The container {host.name} has no size. Give it a node_memory, as 2g.")
    return Node(
        address=host.name,
        memory=memory,
        cores=host.cores(engine.resources.cores),
        disks=master.disks,  # they are made in the one image
        ssh_host=container,
        ssh_options=["-F", str(state.folder / "ssh_config")],
        container=container,
    )
