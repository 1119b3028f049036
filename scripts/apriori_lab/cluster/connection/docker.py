"""The Docker engine, reached through the user's own client and context."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from apriori_kit.errors import InputError, RunError
from apriori_lab.cluster.planning.memory import Resources

LABEL = "apriori.cluster"


@dataclass(frozen=True)
class Engine:
    address: str
    architecture: str
    resources: Resources


def docker(*arguments: str) -> str:
    try:
        done = subprocess.run(["docker", *arguments], capture_output=True, text=True)
    except FileNotFoundError:
        raise RunError(
            "A cluster of containers needs Docker, and there is no docker command.\n"
            "Install Docker, or use `make run-experiments`, which also runs without a cluster."
        ) from None
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        raise RunError(
            f"Docker failed: {cause}\nStart Docker, or choose its engine with DOCKER_HOST."
        )
    return done.stdout


def find_engine(cluster: str | None = None) -> Engine:
    """The engine, with the memory that clusters other than this one hold."""
    labels = f'--format={{{{.Label "{LABEL}"}}}}\t{{{{.Label "apriori.memory"}}}}'
    running = (line.split("\t") for line in docker("ps", labels).splitlines())
    taken = sum(int(memory) for owner, memory in running if memory and owner != cluster)
    info = json.loads(docker("info", "--format={{json .}}"))
    resources = Resources(memory=info["MemTotal"] // 2**20, cores=info["NCPU"], taken=taken)
    return Engine(engine_address(), info["Architecture"], resources)


def engine_address() -> str:
    return (
        os.environ.get("DOCKER_HOST")
        or docker("context", "inspect", "--format={{.Endpoints.docker.Host}}").strip()
    )


def require_engine(made_on: str | None, current: str | None) -> None:
    """On another engine a cluster would seem to be gone, and its data would be forgotten."""
    if made_on != current:
        raise InputError(
            f"This cluster is on the Docker engine {made_on}, and the current one is {current}.\n"
            "Switch Docker's context back, or name another cluster with CLUSTER=."
        )


def survey(cluster: str, image: str) -> dict[str, object]:
    """What exists already, for the playbook."""
    fields = '--format={{.Names}}\t{{.State}}\t{{.Label "apriori.definition"}}'
    listing = docker("ps", "--all", f"--filter=label={LABEL}={cluster}", fields)
    return {
        "containers": {
            name: {"running": state == "running", "definition": definition}
            for name, state, definition in (line.split("\t") for line in listing.splitlines())
        },
        "network": bool(owned("network", cluster)),
        "image": bool(docker("image", "ls", "--quiet", image)),
    }


def owned(kind: str, cluster: str) -> list[str]:
    """The names of a cluster's objects of one kind: container, network or volume."""
    listing = ("--all", "--format={{.Names}}") if kind == "container" else ("--format={{.Name}}",)
    return docker(kind, "ls", f"--filter=label={LABEL}={cluster}", *listing).split()


def remove_cluster(cluster: str, *, wipe: bool) -> None:
    containers = owned("container", cluster)
    if containers and not wipe:
        docker("stop", "-t", "30", *containers)
    _remove("container", containers)
    _remove("network", owned("network", cluster))
    _remove("volume", owned("volume", cluster) if wipe else [])


def remove_nodes(cluster: str, containers: Sequence[str]) -> None:
    """A node's volumes are called CONTAINER.0, CONTAINER.1 and so on."""
    _remove("container", [name for name in owned("container", cluster) if name in containers])
    _remove("volume", [v for v in owned("volume", cluster) if v.rpartition(".")[0] in containers])


def _remove(kind: str, names: Sequence[str]) -> None:
    if names:
        docker(kind, "rm", *(["--force"] if kind == "container" else []), *names)
