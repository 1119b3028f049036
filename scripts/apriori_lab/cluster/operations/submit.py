"""Runs `apriori-kit` on the master, with files from and to this machine."""

import os
import time
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import click

from apriori_kit.cli import commands
from apriori_kit.errors import InputError, RunError
from apriori_kit.inputs.files.folders import find_delta_table, list_files
from apriori_kit.storage.files import is_local, replacing
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.operations.deploy import Deployment, deploy
from apriori_lab.cluster.operations.status import Health, ask_health, require_health
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.memory import Resources, count_slots
from apriori_lab.cluster.planning.state import State
from apriori_lab.places import files_under

_INPUT = "INPUT"
_SECONDS_TO_SETTLE = 90


class Workspace:
    """A folder on the master in which commands run. Its files have relative names."""

    def __init__(self, master: Remote, folder: str, environment: list[str], marker: str) -> None:
        self._master, self._folder = master, folder
        self._environment, self._marker = environment, marker
        self._uploads: Counter[str] = Counter()

    def upload(self, source: Path) -> str:
        """Copies a file or a folder, and returns its name in the workspace.

        An input that a run on this machine would refuse is refused here, and so is one that
        changes while it is copied.
        """
        if delta := find_delta_table(str(source)):
            # Only the log at the table's root says which files of a partition count.
            root = Path(delta.root)
            return "/".join([self._copy(root, files_under(root)), *delta.partitions])
        listed = list_files(str(source), "utf-8")
        name = self._copy(source, [Path(file.name) for file in listed.files])
        listed.check_unchanged()
        return name

    def _copy(self, source: Path, files: list[Path]) -> str:
        base = Path(os.path.abspath(source)).name  # noqa: PTH100  (a link keeps its own name)
        name = f"input{self._uploads[base] or ''}/{base}"
        self._uploads[base] += 1
        for file in files:
            target = Path(self._folder, name, file.relative_to(source))
            with file.open("rb") as content:
                self._master.write(str(target), content)
        return name

    def download(self, name: str, into: IO[bytes]) -> None:
        self._master.run("cat", f"{self._folder}/{name}", stdout=into)

    def mine(self, arguments: Sequence[str]) -> int:
        with self._master.running(*node_program("watch")):
            command = ["env", *self._environment, "apriori-kit", *arguments]
            code = self._master.run_attached(command, folder=self._folder)
        if code == 0 and self._master.run_attached(["test", "-e", self._marker]):
            raise RunError(
                "Another version of the mining library was deployed while the job ran, so its "
                "result is not kept. Submit it again."
            )
        return code


@contextmanager
def open_workspace(cluster: Manifest) -> Iterator[Workspace]:
    """Checks the cluster and deploys to it. The folder is removed afterwards."""
    executors, deployment = _prepare_workers(cluster)
    environment = []
    if executors < cluster.plan.executors:  # Spark would wait for the executors that have no room.
        options = f"--conf spark.executor.instances={executors} pyspark-shell"
        environment.append(f"PYSPARK_SUBMIT_ARGS={options}")
    name = uuid.uuid4().hex
    folder = f"{cluster.nodes[cluster.master].data}/submitted/{name}"
    with (
        Remote(cluster, cluster.master) as master,
        master.running(*node_program("workspace", name)),
    ):
        yield Workspace(master, folder, environment, deployment.marker)


def _prepare_workers(cluster: Manifest) -> tuple[int, Deployment]:
    """Deploys to the workers that are alive, and returns how many tasks they can run at once."""
    health = ask_health(cluster)
    if health.obstacles:
        require_health(cluster, health)
    dead = [
        name
        for name in cluster.workers
        if not any(health.runs(cluster.nodes[name].address, d) for d in ("datanode", "nodemanager"))
    ]
    deployment = deploy(cluster, skip=dead)

    def is_changing(health: Health) -> bool:
        joining = [w for w in deployment.readmitted if not health.runs(w, "nodemanager")]
        return bool(health.unnoticed or joining)

    if is_changing(health):
        changing = ", ".join(health.unnoticed + deployment.readmitted)
        click.echo(f"Waiting until the master has noticed the state of {changing}", err=True)
        deadline = time.monotonic() + _SECONDS_TO_SETTLE
        while is_changing(health) and time.monotonic() < deadline:
            time.sleep(2)
            health = ask_health(cluster)

    executors = _count_executors(cluster, health, deployment.outdated)
    has_datanode = any(health.runs(address, "datanode") for address in health.nodes)
    if health.obstacles or executors < 1 or not has_datanode:
        problems = [*health.problems, "too few workers are left to run a job"]
        require_health(cluster, health if health.obstacles else replace(health, problems=problems))
    if health.problems:
        click.echo(
            f"The job runs although there are problems: {'; '.join(health.problems)}.", err=True
        )
    return executors, deployment


def _count_executors(cluster: Manifest, health: Health, outdated: list[str]) -> int:
    plan, nodes = cluster.plan, [cluster.nodes[name] for name in cluster.workers]
    offered = [
        Resources(sizes.yarn_memory, node.cores)
        for node, sizes in zip(nodes, plan.workers, strict=True)
        if health.runs(node.address, "nodemanager") and node.address not in outdated
    ]
    slots = count_slots(offered, task=plan.task, application_master=plan.application_master)
    return min(slots, plan.executors)


def submit(state: State, command: str, arguments: Sequence[str]) -> None:
    """Uploads the local files of a call, runs it, and downloads its local outputs."""
    given = {"--engine": "spark"} | parse_call(command, arguments)
    uploads = _files_to_upload(given)
    with ExitStack() as stack:
        downloads = {}
        for flag in ("--output", "--record"):
            if (target := given.get(flag)) and is_local(target):
                given[flag] = f"output/{Path(target).name}" if flag == "--output" else "record.json"
                downloads[given[flag]] = stack.enter_context(replacing(target))

        workspace = stack.enter_context(open_workspace(Manifest.require(state)))
        for flag, (file, suffix) in uploads.items():
            given[flag] = workspace.upload(file) + suffix
        if code := workspace.mine([command, *spell_call(given)]):
            raise click.exceptions.Exit(code)  # The command has printed the cause.
        for name, stream in downloads.items():
            workspace.download(name, stream)


def parse_call(command: str, arguments: Sequence[str]) -> dict[str, Any]:
    """The options that a call gives, by their long flags, as `apriori-kit` itself parses them."""
    parser = commands.commands[command]
    with parser.make_context(f"apriori-lab submit {command}", list(arguments)) as context:
        return {
            max(each.opts, key=len) if isinstance(each, click.Option) else _INPUT: value
            for each in parser.params
            if (value := context.params.get(str(each.name))) is not None
            and context.get_parameter_source(str(each.name))
            is click.core.ParameterSource.COMMANDLINE
        }


def spell_call(given: dict[str, Any]) -> list[str]:
    words = []
    for flag, value in given.items():
        for each in value if isinstance(value, tuple) else [value]:
            if isinstance(each, bool):
                words.append(flag if each else f"--no-{flag.removeprefix('--')}")
            else:
                words.append(each if flag == _INPUT else f"{flag}={each}")
    return words


def _files_to_upload(given: dict[str, Any]) -> dict[str, tuple[Path, str]]:
    """Each flag that names a local file, with that file and any `:function` after its name."""
    named = {flag: (given[flag], "") for flag in (_INPUT, "--from") if flag in given}
    script, colon, function = given.get("--algorithm", "").rpartition(":")
    if colon:
        named["--algorithm"] = (script, colon + function)
    uploads = {}
    for flag, (name, suffix) in named.items():
        if is_local(name):
            file = Path(name).expanduser()
            if not (os.access(file, os.R_OK) and (files_under(file) if file.is_dir() else True)):
                raise InputError(f"Cannot read {name}. Give a file on this machine, or a URI.")
            uploads[flag] = (file, suffix)
    return uploads
