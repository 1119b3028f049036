"""Installs this machine's copy of the mining library on every node that lacks it."""

import io
import json
import tarfile
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import click
from filelock import FileLock

import apriori_kit
from apriori_kit.errors import RunError
from apriori_kit.storage.files import replacing
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.state import State
from apriori_lab.places import cache_folder, files_under, fingerprint

PACKAGE = Path(apriori_kit.__file__).parent
_SAVED_KERNEL_ARCHIVES = 8


@dataclass(frozen=True)
class Deployment:
    """Workers are named by their addresses."""

    marker: str  # See `deployed_marker`.
    outdated: list[str]  # These workers missed the deploy, and YARN refuses them.
    readmitted: list[str]  # These had missed an earlier deploy, and are about to join YARN again.


class _Package:
    """The library as it is on this machine at one moment."""

    def __init__(self, cluster: Manifest) -> None:
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for file in files_under(PACKAGE):
                content = file.read_bytes()
                member = tarfile.TarInfo(file.relative_to(PACKAGE.parent).as_posix())
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        self.archive = archive.getvalue()
        self._folder = f"{cluster.prefix}/jobs"
        self._version = fingerprint(self.archive, cluster.runtime)
        self.marker = f"{self._folder}/current/{self._version}.ready"

    def ask(self, node: Remote, action: str, data: bytes = b"") -> bytes:
        command = node_program("package", action, self._folder, self._version)
        return node.output(*command, stdin=io.BytesIO(data))


@dataclass(frozen=True)
class _Target:
    remote: Remote
    ready: bool
    cpu: str


def deployed_marker(cluster: Manifest) -> str:
    """The file that a node has for as long as this machine's library is the one deployed."""
    return _Package(cluster).marker


def deploy(cluster: Manifest, *, skip: Collection[str] = ()) -> Deployment:
    """Deploys to the master and to every worker that answers, except those to `skip`.

    YARN refuses the other workers until a later deploy reaches them, so none runs older code.
    """
    package = _Package(cluster)
    with (
        FileLock(State(cluster.name).folder / "deploy.lock"),
        ExitStack() as opened,
        ThreadPoolExecutor(20) as pool,
    ):

        def describe(name: str) -> _Target:
            remote = opened.enter_context(Remote(cluster, name))
            return _Target(remote, **json.loads(package.ask(remote, "describe")))

        def describe_worker(name: str) -> _Target | None:
            try:
                return describe(name)
            except RunError as error:
                _report_missed(name, error)
                return None

        def update_worker(worker: _Target) -> bool:
            try:
                if not worker.ready:
                    package.ask(worker.remote, "install", archives[worker.cpu])
            except RunError as error:
                _report_missed(worker.remote.name, error)
                return False
            return True

        asked = pool.map(describe_worker, [name for name in cluster.workers if name not in skip])
        master, workers = describe(cluster.master), [worker for worker in asked if worker]
        behind = [node for node in (master, *workers) if not node.ready]
        if behind:
            click.echo(f"Deploying the mining library to {len(behind)} nodes", err=True)
        # Compiled kernels suit one model of CPU. The first node of each compiles for the others.
        compilers = {node.cpu: node for node in reversed((master, *workers))}
        archives = {
            cpu: package.archive + _kernels(cluster, package, compilers[cpu])
            for cpu in {node.cpu for node in behind}
        }
        # The master comes first: its record of up-to-date workers starts afresh with each version.
        if not master.ready:
            package.ask(master.remote, "install", archives[master.cpu])
        updated = [
            cluster.nodes[worker.remote.name].address
            for worker, has_it in zip(workers, pool.map(update_worker, workers), strict=True)
            if has_it
        ]
        admitted = package.ask(master.remote, "admit", json.dumps(updated).encode())
    return Deployment(package.marker, **json.loads(admitted))


def _report_missed(worker: str, error: RunError) -> None:
    click.echo(f"Cannot deploy to {worker}. {str(error).splitlines()[0]}", err=True)


def _kernels(cluster: Manifest, package: _Package, compiler: _Target) -> bytes:
    """A tar file of the kernels for one node's CPU, which is saved on this machine.

    Clusters of containers share the saved files. Machines trust only their own cluster's.
    """
    root = cache_folder() if cluster.docker_host else State(cluster.name).folder
    folder = root / "node-kernels"
    folder.mkdir(parents=True, exist_ok=True)
    by_age = sorted(folder.glob("*.tar"), key=lambda file: file.stat().st_mtime)
    for old in by_age[:-_SAVED_KERNEL_ARCHIVES]:
        old.unlink(missing_ok=True)
    saved = folder / f"{fingerprint(PACKAGE / 'kernels', cluster.runtime, compiler.cpu)}.tar"
    if not saved.exists():
        click.echo(f"Compiling its kernels on {compiler.remote.name}", err=True)
        with replacing(saved) as file:
            file.write(package.ask(compiler.remote, "compile", package.archive))
    return saved.read_bytes()
