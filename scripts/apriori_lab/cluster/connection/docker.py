"""Talks to the Docker engine through the user's own client and context."""

import json
import os
import subprocess
from collections.abc import Collection, Sequence
from contextlib import suppress
from ipaddress import IPv4Network

from apriori_kit.errors import RunError
from apriori_lab.cluster.planning.containers import DockerEngine
from apriori_lab.cluster.planning.memory import Resources

LABEL = "apriori.cluster"
_SUBNET_LABEL = "apriori.subnet"
_SUBNET_ATTEMPTS = 5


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


def find_engine(cluster: str | None = None) -> DockerEngine:
    """The current engine, with the memory that clusters other than this one hold."""
    labels = f'--format={{{{.Label "{LABEL}"}}}}\t{{{{.Label "apriori.memory"}}}}'
    running = (line.split("\t") for line in docker("ps", labels).splitlines())
    taken = sum(int(memory) for owner, memory in running if memory and owner != cluster)
    info = json.loads(docker("info", "--format={{json .}}"))
    resources = Resources(memory=info["MemTotal"] // 2**20, cores=info["NCPU"], taken=taken)
    return DockerEngine(engine_address(), info["Architecture"], resources)


def engine_address() -> str:
    return (
        os.environ.get("DOCKER_HOST")
        or docker("context", "inspect", "--format={{.Endpoints.docker.Host}}").strip()
    )


def has_image(image: str) -> bool:
    return bool(docker("image", "ls", "--quiet", image))


def list_containers(cluster: str) -> dict[str, dict[str, object]]:
    """Whether each of a cluster's containers runs, and a digest of the options that made it."""
    fields = '--format={{.Names}}\t{{.State}}\t{{.Label "apriori.definition"}}'
    listing = docker("ps", "--all", f"--filter=label={LABEL}={cluster}", fields)
    return {
        name: {"running": state == "running", "definition": definition}
        for name, state, definition in (line.split("\t") for line in listing.splitlines())
    }


def find_subnet(cluster: str) -> IPv4Network | None:
    """The addresses of the cluster's network, or None if it has none that allows fixed ones."""
    label = f'--format={{{{.Label "{_SUBNET_LABEL}"}}}}'
    subnet = docker("network", "ls", f"--filter=label={LABEL}={cluster}", label).strip()
    return IPv4Network(subnet) if subnet else None


def create_network(cluster: str) -> IPv4Network:
    """Replaces the cluster's network, and removes the containers on it. Their volumes are kept."""
    remove_cluster(cluster, wipe=False)
    for _ in range(_SUBNET_ATTEMPTS - 1):
        with suppress(RunError):  # Another program may take the subnet between the two steps.
            return _create_network_with_subnet(cluster)
    return _create_network_with_subnet(cluster)


def _create_network_with_subnet(cluster: str) -> IPv4Network:
    """Fixed addresses need an explicit subnet, so Docker first picks a free one for a trial."""
    name = f"apriori-{cluster}"
    create = ["network", "create", "--internal", f"--label={LABEL}={cluster}"]
    # With no address on the bridge, other users of Docker's own machine have no way in.
    create.append("--opt=com.docker.network.bridge.inhibit_ipv4=true")
    docker(*create, name)
    ranges = json.loads(docker("network", "inspect", "--format={{json .IPAM.Config}}", name))
    docker("network", "rm", name)
    subnet = next(each["Subnet"] for each in ranges if ":" not in each["Subnet"])
    docker(*create, f"--subnet={subnet}", f"--label={_SUBNET_LABEL}={subnet}", name)
    return IPv4Network(subnet)


def start_containers(cluster: str, containers: Collection[str]) -> None:
    if found := _existing(cluster, containers):
        docker("start", *found)


def stop_containers(cluster: str, containers: Collection[str]) -> None:
    if found := _existing(cluster, containers):
        docker("stop", "-t", "30", *found)


def erase_containers(cluster: str, containers: Collection[str]) -> None:
    """Removes containers and their volumes, whose names are CONTAINER.0, CONTAINER.1 and so on."""
    _remove("container", _existing(cluster, containers))
    _remove("volume", [v for v in _owned("volume", cluster) if v.rpartition(".")[0] in containers])


def remove_cluster(cluster: str, *, wipe: bool) -> None:
    containers = _owned("container", cluster)
    if not wipe:
        stop_containers(cluster, containers)
    _remove("container", containers)
    _remove("network", _owned("network", cluster))
    _remove("volume", _owned("volume", cluster) if wipe else [])


def _owned(kind: str, cluster: str) -> list[str]:
    """The names of a cluster's objects of one kind: container, network or volume."""
    listing = ("--all", "--format={{.Names}}") if kind == "container" else ("--format={{.Name}}",)
    return docker(kind, "ls", f"--filter=label={LABEL}={cluster}", *listing).split()


def _existing(cluster: str, containers: Collection[str]) -> list[str]:
    return [name for name in _owned("container", cluster) if name in containers]


def _remove(kind: str, names: Sequence[str]) -> None:
    if names:
        docker(kind, "rm", *(["--force"] if kind == "container" else []), *names)
