"""Running commands on a node as the service user, in the cluster's environment."""

import io
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import IO, Any, Self

import paramiko

from apriori_kit.errors import RunError
from apriori_lab.cluster.connection.ssh import connect
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.planning.manifest import Manifest

_CHUNK = 2**20


def as_service_user(cluster: Manifest) -> list[str]:
    return ["sudo", "-n", "-H", "-u", cluster.user, f"{cluster.prefix}/bin/apriori-env"]


class Remote:
    def __init__(self, cluster: Manifest, name: str) -> None:
        self.name = name
        self._connection = connect(cluster.node(name))
        self._enter = as_service_user(cluster)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def output(self, *command: str, stdin: IO[bytes] | None = None) -> bytes:
        stdout = io.BytesIO()
        self.run(*command, stdin=stdin, stdout=stdout)
        return stdout.getvalue()

    def write(self, path: str, content: IO[bytes]) -> None:
        self.output("sh", "-c", 'mkdir -p "${0%/*}" && cat > "$0"', path, stdin=content)

    def run(self, *command: str, stdin: IO[bytes] | None = None, stdout: IO[bytes]) -> None:
        stderr = io.BytesIO()
        if self._call(command, stdin or io.BytesIO(), stdout, stderr):
            said = stderr.getvalue().decode(errors="replace").strip().rpartition("\n")[2]
            raise RunError(f"A command failed on {self.name}: {said or 'it gave no reason'}")

    def run_attached(self, command: Sequence[str], *, folder: str = ".") -> int:
        """Run a command that talks to the user, and stop it on Ctrl-C. Return its exit code."""
        attended = [*node_program("attached"), folder, *command]
        return self._call(attended, None, sys.stdout.buffer, sys.stderr.buffer)

    @contextmanager
    def running(self, *command: str) -> Iterator[None]:
        """Keep a command running until the block ends. The user sees its standard error."""
        with ThreadPoolExecutor(1) as pool, self._connection.create_session() as channel:
            channel.exec_command(
                shlex.join([*self._enter, *node_program("attached"), ".", *command])
            )
            pool.submit(_drain, channel, channel.recv_stderr, sys.stderr.buffer)
            yield

    def _call(
        self, command: Sequence[str], stdin: IO[bytes] | None, stdout: IO[bytes], stderr: IO[bytes]
    ) -> int:
        # Fabric's own `run` decodes its streams as text, and feeds its input a byte at a time.
        try:
            with ThreadPoolExecutor(2) as pool, self._connection.create_session() as channel:
                channel.exec_command(shlex.join([*self._enter, *command]))
                copies = [
                    pool.submit(_drain, channel, channel.recv, stdout),
                    pool.submit(_drain, channel, channel.recv_stderr, stderr),
                ]
                try:
                    if stdin is not None:
                        _feed(channel, stdin)
                    code = int(channel.recv_exit_status())
                except KeyboardInterrupt:
                    channel.shutdown_write()  # the end of its input tells `attend` to stop
                    channel.status_event.wait(60)
                    raise
                for copy in copies:
                    copy.result()
        except paramiko.SSHException, EOFError:
            code = -1
        if code == -1:
            raise RunError(f"The connection to {self.name} was lost. Try `make cluster-status`.")
        return code


def _feed(channel: Any, source: IO[bytes]) -> None:
    try:
        shutil.copyfileobj(source, channel.makefile("wb", 0), _CHUNK)
    except OSError:
        if not channel.closed:  # otherwise the command has failed, and says why
            raise
    channel.shutdown_write()


def _drain(channel: Any, receive: Any, target: IO[bytes]) -> None:
    try:
        while chunk := receive(_CHUNK):
            target.write(chunk)
            target.flush()
    except OSError:
        channel.close()  # or the command would wait for ever to be heard
        raise
