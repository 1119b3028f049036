"""Running `apriori-kit` on the master, with files from and to this machine."""

import os
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import click

from apriori_kit.cli import commands
from apriori_kit.errors import InputError, RunError
from apriori_kit.storage.files import is_local, replacing
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.operations.deploy import deploy
from apriori_lab.cluster.operations.status import ask_health, require_health
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.state import State
from apriori_lab.places import files_under

_INPUT = "INPUT"


class Workspace:
    """A folder on the master in which commands run. Its files have relative names."""

    def __init__(self, master: Remote, folder: str) -> None:
        self._master, self._folder = master, folder
        self._uploads: Counter[str] = Counter()

    def upload(self, source: Path) -> str:
        """Copy a file or a folder, and return its name there."""
        base = Path(os.path.abspath(source)).name  # noqa: PTH100  (a link keeps its own name)
        name = f"input{self._uploads[base] or ''}/{base}"
        self._uploads[base] += 1
        for file in files_under(source) if source.is_dir() else [source]:
            target = Path(self._folder, name, file.relative_to(source))
            with file.open("rb") as content:
                self._master.write(str(target), content)
        return name

    def download(self, name: str, into: IO[bytes]) -> None:
        self._master.run("cat", f"{self._folder}/{name}", stdout=into)

    def mine(self, arguments: Sequence[str]) -> int:
        with self._master.running(*node_program("watch")):
            return self._master.run_attached(["apriori-kit", *arguments], folder=self._folder)


@contextmanager
def open_workspace(cluster: Manifest) -> Iterator[Workspace]:
    """Check the cluster and deploy to it. The folder is removed afterwards."""
    require_health(cluster, ask_health(cluster))
    deploy(cluster)
    folder = f"{cluster.nodes[cluster.master].data}/submitted/{uuid.uuid4().hex}"
    with Remote(cluster, cluster.master) as master:
        master.output("mkdir", "-p", f"{folder}/output")
        try:
            yield Workspace(master, folder)
        finally:
            with suppress(RunError):  # a lost connection has been reported already
                master.output("rm", "-rf", folder)


def submit(state: State, command: str, arguments: Sequence[str]) -> None:
    """Upload, mine and download. A URI is left for the engine to reach."""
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
            raise click.exceptions.Exit(code)  # the command has said why
        for name, stream in downloads.items():
            workspace.download(name, stream)


def parse_call(command: str, arguments: Sequence[str]) -> dict[str, Any]:
    """What was given, by its long flag, as `apriori-kit` itself reads it."""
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
            words.append(each if flag == _INPUT else flag if each is True else f"{flag}={each}")
    return words


def _files_to_upload(given: dict[str, Any]) -> dict[str, tuple[Path, str]]:
    """For each flag that names a file here: the file, and what follows its name."""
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
