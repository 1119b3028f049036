"""Bringing a cluster up, changing its size, and taking it down."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import click

from apriori_kit.errors import InputError, RunError
from apriori_lab.cluster.connection import docker
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.operations.playbooks import play, stop_machines
from apriori_lab.cluster.planning.inventory import generate_inventory, read_inventory
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.memory import Resources, plan_cluster
from apriori_lab.cluster.planning.planner import (
    are_containers,
    build_manifest,
    list_hosts,
    refuse_to_lose_data,
)
from apriori_lab.cluster.planning.state import State
from apriori_lab.cluster.planning.variables import Host


@dataclass(frozen=True)
class Request:
    """The arguments of `up`. One that is left out keeps its value from the last time."""

    inventory: str | None = None
    nodes: int | None = None  # of an inventory, which only `scale` asks for: its first so many
    memory: str | None = None
    base_image: str | None = None

    def after(self, state: State) -> Request:
        given = {key: value for key, value in asdict(self).items() if value is not None}
        shape = given.keys() & {"nodes", "memory"}
        if self.inventory and shape:
            raise InputError(
                "An inventory sets its own nodes and memory. Leave out NODES and MEMORY."
            )
        last = state.read("request") or {}
        if self.inventory not in (None, last.get("inventory")) or (shape and last.get("inventory")):
            last = {"base_image": last.get("base_image")}
        return Request(**last | given)

    @property
    def overrides(self) -> dict[str, str]:
        return {"base_image": self.base_image} if self.base_image else {}


def bring_up(state: State, request: Request) -> Manifest:
    with state.changing():
        return _provision(state, request.after(state))


def scale(state: State, nodes: int) -> Manifest:
    """Add workers, or move the data off the last ones and erase them."""
    with state.changing():
        cluster = Manifest.require(state)
        request = replace(Request().after(state), nodes=nodes)
        with _inventory_of(request) as (_, hosts):
            if not 2 <= nodes <= len(hosts):
                raise InputError(
                    f"The inventory has {len(hosts)} hosts, with the master. "
                    f"Scale to 2 to {len(hosts)}, or add hosts to it."
                )
            if request.inventory and nodes == len(hosts):
                request = replace(request, nodes=None)  # hosts that are listed later join too
            staying = [host.name for host in hosts[:nodes]]
            if leaving := [name for name in cluster.workers if name not in staying]:
                if cluster.master != staying[0]:
                    raise InputError("The inventory has another master now. Put the old one back.")
                smaller = _without(cluster, leaving)
                _retire(cluster, leaving, smaller.plan.replication)
                state.write("request", asdict(request))
                smaller.save(state)
        return _provision(state, request)


def take_down(state: State, *, wipe: bool, skip_unreachable: bool = False) -> None:
    with state.changing():
        cluster = Manifest.last(state)
        if cluster and cluster.kind == "machines":
            if not stop_machines(
                cluster, cluster.nodes, wipe=wipe, skip_unreachable=skip_unreachable
            ):
                raise RunError(
                    f"The cluster {state.name} is not down, for the reason above.\n"
                    "Run this again, with --skip-unreachable if a machine is gone for good."
                )
        elif cluster or _has_docker():  # containers may have outlived their state folder
            if cluster:
                docker.require_engine(cluster.docker_host, docker.engine_address())
            docker.remove_cluster(state.name, wipe=wipe)
        if wipe:
            state.erase()
        elif cluster:
            state.write("down", True)


def _has_docker() -> bool:
    try:
        docker.docker("version")
    except RunError:
        return False
    return True


@contextmanager
def _inventory_of(request: Request) -> Iterator[tuple[Path, list[Host]]]:
    with tempfile.TemporaryDirectory() as scratch:
        inventory = Path(request.inventory or Path(scratch, "inventory.yml"))
        if not request.inventory:
            inventory.write_text(generate_inventory(nodes=request.nodes, memory=request.memory))
        groups = read_inventory(inventory)
        groups["master"] = {name: v | request.overrides for name, v in groups["master"].items()}
        yield inventory, list_hosts(groups)


def _provision(state: State, request: Request) -> Manifest:
    if not shutil.which("ssh"):
        raise RunError("Nodes are reached by SSH, and there is no ssh command. Install OpenSSH.")
    with _inventory_of(request) as (inventory, hosts):
        size = request.nodes or len(hosts)
        # Machines are planned by the playbook alone, once it has asked them their size.
        if are_containers(hosts):
            refuse_to_lose_data(Manifest.last(state), build_manifest(state, hosts[:size]))
        if not request.inventory:
            inventory = state.keep(inventory)
    variables = {"cluster_name": state.name, "cluster_request": asdict(request)} | request.overrides
    if spare := [host.name for host in hosts[size:]]:
        click.echo(
            f"Leaving out {', '.join(spare)}, until `apriori-lab scale` adds them.", err=True
        )
    if not play("site", inventory, variables, without=spare):
        raise RunError(
            f"The cluster {state.name} did not come up, for the reason above. "
            "`make cluster-up` goes on from here."
        )
    return Manifest.require(state)


def _without(cluster: Manifest, leaving: list[str]) -> Manifest:
    """Refuses, before any data moves, a cluster that would be too small to run a job."""
    nodes = {name: node for name, node in cluster.nodes.items() if name not in leaving}
    master, *workers = (Resources(node.memory, node.cores) for node in nodes.values())
    if not workers:
        raise InputError("No worker would stay to take the data. Add the new ones first.")
    shared = docker.find_engine(cluster.name).resources if cluster.docker_host else None
    plan = plan_cluster(master=master, workers=workers, shared=shared)
    return replace(cluster, nodes=nodes, workers=list(nodes)[1:], plan=plan)


def _retire(cluster: Manifest, leaving: list[str], replication: int) -> None:
    click.echo(f"Moving HDFS's blocks off {', '.join(leaving)}", err=True)
    addresses = [cluster.nodes[name].address for name in leaving]
    fewer_copies = replication if replication < cluster.plan.replication else 0
    with Remote(cluster, cluster.master) as master:
        if master.run_attached([*node_program("drain"), "drain", str(fewer_copies), *addresses]):
            raise RunError("No worker was removed.")
        if cluster.docker_host:
            docker.remove_nodes(cluster.name, [str(cluster.nodes[n].container) for n in leaving])
        elif not stop_machines(cluster, leaving, wipe=True, skip_unreachable=True):
            raise RunError("The workers are drained, but not erased. Run this again.")
        master.output(*node_program("drain"), "forget")
