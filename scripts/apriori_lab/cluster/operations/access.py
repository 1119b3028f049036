"""Opens a shell on a node, and shows its logs."""

import os
import re
import shlex
import sys
from collections.abc import Sequence

from apriori_kit.errors import InputError
from apriori_lab.cluster.connection.remote import Remote, as_service_user
from apriori_lab.cluster.planning.manifest import Manifest

_MASTER_DAEMONS = ("namenode", "resourcemanager", "historyserver")
_WORKER_DAEMONS = ("datanode", "nodemanager")


def open_shell(cluster: Manifest, name: str, command: Sequence[str]) -> None:
    """Replaces this process with `ssh`, which handles the terminal."""
    node = cluster.node(name)
    terminal = ["-t"] if sys.stdin.isatty() and sys.stdout.isatty() else []
    remote = shlex.join([*as_service_user(cluster), *(command or ["bash", "--norc"])])
    os.execvp("ssh", ["ssh", *terminal, *node.ssh_options, "--", node.ssh_host, remote])


def show_logs(cluster: Manifest, name: str, daemon: str | None, *, lines: int, follow: bool) -> int:
    """Shows the logs of a node, or of a finished YARN application, and returns an exit code."""
    if re.fullmatch(r"application_\d+_\d+", name):
        name, command = cluster.master, ["yarn", "logs", "-applicationId", name]
    else:
        folder = f"{cluster.node(name).data}/logs"
        daemons = _MASTER_DAEMONS if name == cluster.master else _WORKER_DAEMONS
        if daemon not in (None, "supervisord", *daemons):
            raise InputError(f"{name} runs no {daemon}. Choose from {', '.join(daemons)}.")
        files = [f"{folder}/{each}.log" for each in ([daemon] if daemon else daemons)]
        command = ["tail", f"--lines={lines}", *(["-F"] if follow else []), *files]
    with Remote(cluster, name) as remote:
        return remote.run_attached(command)
