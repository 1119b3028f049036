"""Putting this machine's copy of the mining library on every node that lacks it."""

import io
import json
import tarfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path

import click
from filelock import FileLock

import apriori_kit
from apriori_kit.storage.files import replacing
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.state import State
from apriori_lab.places import cache_folder, files_under, fingerprint

PACKAGE = Path(apriori_kit.__file__).parent
# Numba's cache holds only while the sources' times do. Its folder's name follows their content.
_FILE_TIME = 1_000_000_000
_KEPT = 8


def pack(package: Path) -> bytes:
    """The same files give the same bytes."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for file in files_under(package):
            content = file.read_bytes()
            member = tarfile.TarInfo(file.relative_to(package.parent).as_posix())
            member.size, member.mtime = len(content), _FILE_TIME
            tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()


def deployed_marker(cluster: Manifest) -> str:
    """The file that a node has for as long as this machine's code is the one deployed."""
    return f"{cluster.prefix}/jobs/current/{fingerprint(pack(PACKAGE))}.ready"


def deploy(cluster: Manifest) -> None:
    package = pack(PACKAGE)
    version = fingerprint(package)

    def ask(remote: Remote, action: str, data: bytes = b"") -> bytes:
        command = [*node_program("package"), action, f"{cluster.prefix}/jobs", version]
        return remote.output(*command, stdin=io.BytesIO(data))

    with (
        FileLock(State(cluster.name).folder / "deploy.lock"),
        ExitStack() as opened,
        ThreadPoolExecutor(20) as pool,
    ):
        remotes = list(pool.map(lambda n: opened.enter_context(Remote(cluster, n)), cluster.nodes))
        behind: dict[str, list[Remote]] = defaultdict(list)
        compilers: dict[str, Remote] = {}
        for remote, said in zip(remotes, pool.map(ask, remotes, repeat("describe")), strict=True):
            status = json.loads(said)
            compilers.setdefault(status["cpu"], remote)
            if not status["ready"]:
                behind[status["cpu"]].append(remote)

        # Compiled kernels suit one model of CPU: one node of each compiles for the others.
        for cpu, nodes in behind.items():
            click.echo(f"Deploying the job package to {len(nodes)} nodes", err=True)
            list(pool.map(ask, nodes, repeat("unpack"), repeat(package)))
            saved = _saved_kernels(cluster, cpu)
            if not saved.exists():
                click.echo(f"Compiling its kernels on {compilers[cpu].name}", err=True)
                with replacing(saved) as file:
                    file.write(ask(compilers[cpu], "warm"))
            list(pool.map(ask, nodes, repeat("adopt"), repeat(saved.read_bytes())))


def _saved_kernels(cluster: Manifest, cpu: str) -> Path:
    """Containers share them, as they share an image. Machines trust only their own cluster's."""
    folder = (
        cache_folder() if cluster.docker_host else State(cluster.name).folder
    ) / "node-kernels"
    folder.mkdir(parents=True, exist_ok=True)
    for old in sorted(folder.glob("*.tar"), key=lambda file: file.stat().st_mtime)[:-_KEPT]:
        old.unlink(missing_ok=True)
    name = fingerprint(PACKAGE / "kernels", cluster.runtime, cluster.prefix, cpu)
    return folder / f"{name}.tar"
