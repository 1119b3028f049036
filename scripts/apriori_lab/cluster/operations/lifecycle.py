"""Brings a cluster up, changes its size, and takes it down."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import click

from apriori_kit.errors import InputError, RunError
from apriori_lab.cluster.connection import docker
from apriori_lab.cluster.operations.playbooks import play, stop_machines
from apriori_lab.cluster.operations.scaling import erase_retired, retire_workers
from apriori_lab.cluster.planning.containers import require_same_engine
from apriori_lab.cluster.planning.inventory import generate_inventory, read_inventory
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.planner import (
    are_containers,
    build_manifest,
    list_hosts,
)
from apriori_lab.cluster.planning.state import State
from apriori_lab.cluster.planning.variables import Host


@dataclass(frozen=True)
class Request:
    """The arguments of `up`. One that is left out keeps its value from the last time."""

    inventory: str | None = None
    nodes: int | None = None  # With an inventory, the number of its hosts that `scale` has kept.
    memory: str | None = None
    base_image: str | None = None

    def after(self, state: State) -> Request:
        """This request, completed with what the cluster's last one said."""
        given = {key: value for key, value in asdict(self).items() if value is not None}
        shape = given.keys() & {"nodes", "memory"}
        if self.inventory and shape:
            raise InputError(
                "An inventory sets its own nodes and memory. Leave out NODES and MEMORY."
            )
        last = state.read("request") or {}
        if shape and last.get("inventory"):
            raise InputError(
                f"The cluster {state.name} is made from the inventory {last['inventory']}, which "
                "sets its nodes and memory.\nLeave out NODES and MEMORY. Set node_memory there, "
                "or use `apriori-lab scale N`."
            )
        if self.inventory not in (None, last.get("inventory")):
            last = {"base_image": last.get("base_image")}
        return Request(**last | given)

    @property
    def overrides(self) -> dict[str, str]:
        return {"base_image": self.base_image} if self.base_image else {}


def bring_up(state: State, request: Request) -> Manifest:
    with _changing(state):
        return _provision(state, request.after(state))


def scale(state: State, nodes: int) -> Manifest:
    """Adds workers, or moves the data off the last ones and erases them."""
    with _changing(state):
        cluster = Manifest.require(state)
        request = replace(Request().after(state), nodes=nodes)
        with _inventory_of(request) as (_, hosts):
            if not 2 <= nodes <= len(hosts):
                raise InputError(
                    f"The inventory has {len(hosts)} hosts, with the master. "
                    f"Scale to 2 to {len(hosts)}, or add hosts to it."
                )
            if request.inventory and nodes == len(hosts):
                request = replace(request, nodes=None)  # Hosts that are listed later join too.
            staying = [host.name for host in hosts[:nodes]]
            if leaving := [name for name in cluster.workers if name not in staying]:
                if cluster.master != staying[0]:
                    raise InputError("The inventory has another master now. Put the old one back.")
                retire_workers(state, cluster, leaving)
                state.write("request", asdict(request))
                erase_retired(state)
        return _provision(state, request)


def take_down(state: State, *, wipe: bool, skip_unreachable: bool = False) -> None:
    with _changing(state):
        cluster = Manifest.last(state)
        if cluster and cluster.kind == "machines":
            if not stop_machines(
                cluster, cluster.nodes, wipe=wipe, skip_unreachable=skip_unreachable
            ):
                raise RunError(
                    f"The cluster {state.name} is not down, for the reason above.\n"
                    "Run this again, with --skip-unreachable if a machine is gone for good."
                )
        elif cluster or _has_docker():  # Containers may have outlived their state folder.
            docker.remove_cluster(state.name, wipe=wipe)
        if wipe:
            state.erase()
        elif cluster:
            state.write("down", True)


@contextmanager
def _changing(state: State) -> Iterator[None]:
    """Locks the cluster, checks its Docker engine, and finishes an interrupted `scale`."""
    with state.locked():
        if (cluster := Manifest.last(state)) and cluster.docker_host:
            require_same_engine(cluster.docker_host, docker.engine_address())
        erase_retired(state)
        yield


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
        # Containers can be refused at once. Machines must first tell the playbook their sizes.
        if are_containers(hosts):
            build_manifest(state, hosts[:size], docker.find_engine(state.name))
        if not request.inventory:
            inventory = state.keep(inventory)
    variables = {"cluster_name": state.name, "lab_request": asdict(request)} | request.overrides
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
