"""The manifest: an inventory, checked and sized. The playbooks and the commands work from it."""

from dataclasses import asdict, dataclass
from typing import Self

from apriori_kit.errors import InputError, RunError
from apriori_lab.cluster.planning.memory import Plan, WorkerPlan
from apriori_lab.cluster.planning.state import State

FORMAT = 1  # of the whole state folder


@dataclass(frozen=True)
class Node:
    address: str  # its name within the cluster
    memory: int
    cores: int
    disks: list[str]
    ssh_host: str
    ssh_options: list[str]
    container: str | None = None
    ip: str | None = None  # a container's is Docker's business
    own_user: bool = True  # the service user is the kit's to make and to remove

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
    workers: list[str]  # in the order of `plan.workers`
    nodes: dict[str, Node]
    plan: Plan
    runtime: str = ""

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
        nodes = {name: Node(**node) for name, node in stored["nodes"].items()}
        return cls(**stored | {"nodes": nodes, "plan": Plan(**plan)})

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
        state.forget("down")

    def node(self, name: str) -> Node:
        if name not in self.nodes:
            raise InputError(
                f"The cluster {self.name} has no node {name}. `apriori-lab status` lists them."
            )
        return self.nodes[name]
