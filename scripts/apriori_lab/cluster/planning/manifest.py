"""The manifest: an inventory, checked and sized. The playbooks and the commands work from it."""

import functools
from dataclasses import asdict, dataclass, field
from typing import Self

from apriori_kit.errors import InputError, RunError
from apriori_lab.cluster.node import program_sources
from apriori_lab.cluster.planning.memory import Plan, WorkerPlan
from apriori_lab.cluster.planning.state import State
from apriori_lab.cluster.runtime.pins import runtime_id
from apriori_lab.places import fingerprint

# The format of the whole state folder. Format 1 lacks `number`, `programs` and `retired`.
FORMAT = 2


@functools.cache
def programs_id() -> str:
    """Changes whenever a node program does."""
    return fingerprint(*program_sources().values())


@dataclass(frozen=True)
class Node:
    address: str  # The host name by which the other nodes know it.
    memory: int
    cores: int
    disks: list[str]
    ssh_host: str
    ssh_options: list[str]
    container: str | None = None
    number: int | None = None  # A container's fixed place in its network's range of addresses.
    ip: str | None = None  # A machine's address.
    own_user: bool = True  # Whether the kit makes the service user, and removes it at a wipe.

    @property
    def data(self) -> str:
        """The data folder that also holds logs and temporary files."""
        return self.disks[0]


@dataclass(frozen=True)
class Manifest:
    name: str
    kind: str
    prefix: str
    user: str
    base_image: str
    architecture: str
    docker_host: str | None
    firewall: bool
    free_disk: int
    ports: dict[str, int]
    master: str
    workers: list[str]  # In the order of `plan.workers`.
    nodes: dict[str, Node]
    plan: Plan
    runtime: str = ""
    programs: str = ""
    # Workers that `scale` has removed from the cluster, and has yet to erase.
    retired: dict[str, Node] = field(default_factory=dict)

    @classmethod
    def last(cls, state: State) -> Self | None:
        """The manifest of a cluster that has data, whether it is up or down."""
        if (stored := state.read("manifest")) is None:
            return None
        if (found := stored.pop("format", 1)) > FORMAT:
            raise InputError(
                f"The cluster {state.name} has state of format {found}, which a newer apriori-lab "
                "wrote. Upgrade to use it."
            )
        plan = stored["plan"] | {"workers": [WorkerPlan(**w) for w in stored["plan"]["workers"]]}
        for key in ("nodes", "retired"):
            stored[key] = {name: Node(**node) for name, node in stored.get(key, {}).items()}
        return cls(**stored | {"plan": Plan(**plan)})

    @classmethod
    def load(cls, state: State) -> Self | None:
        """The manifest of a cluster that is up, or that `up` began to make."""
        return None if state.read("down") else cls.last(state)

    @classmethod
    def require(cls, state: State) -> Self:
        if (manifest := cls.load(state)) is None:
            raise RunError(f"The cluster {state.name} is not up. Start it with `make cluster-up`.")
        return manifest

    def save(self, state: State) -> None:
        state.write("manifest", {"format": FORMAT} | asdict(self))

    def require_current(self) -> None:
        """Refuses a cluster whose runtime or node programs are not those of this apriori-lab."""
        if (self.runtime, self.programs) != (runtime_id(self.architecture), programs_id()):
            raise InputError(
                f"Another version of apriori-lab set up the cluster {self.name}.\n"
                "`make cluster-up` upgrades it, and keeps its data."
            )

    def node(self, name: str) -> Node:
        if name not in self.nodes:
            raise InputError(
                f"The cluster {self.name} has no node {name}. `apriori-lab status` lists them."
            )
        return self.nodes[name]
