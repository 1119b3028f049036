"""Runs commands on a node as the service user, in the cluster's environment."""

import io
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

import paramiko

from apriori_kit.errors import RunError
from apriori_lab.cluster.connection.ssh import connect
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.places import fingerprint

_CHUNK = 2**20
_SECONDS_TO_STOP = 60
_NO_EXIT_CODE = -1


class ConnectionLostError(RunError):
    def __init__(self, node: str) -> None:
        super().__init__(
            f"The connection to {node} was lost, and the command did not finish.\n"
            "`make cluster-status` shows what is down, and `make cluster-up` starts it again."
        )
        self.node = node


def as_service_user(cluster: Manifest) -> list[str]:
    return ["sudo", "-n", "-H", "-u", cluster.user, f"{cluster.prefix}/bin/apriori-env"]


class Remote:
    """An SSH connection to one node. With `as_root`, commands get no cluster environment."""

    def __init__(self, cluster: Manifest, name: str, *, as_root: bool = False) -> None:
        cluster.require_current()
        self.name = name
        self._prefix = cluster.prefix
        self._connection = connect(cluster.node(name))
        self._transport: paramiko.Transport = self._connection.transport
        self._sudo = ["sudo", "-n"] if as_root else as_service_user(cluster)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def output(self, *command: str, stdin: IO[bytes] | None = None) -> bytes:
        stdout = io.BytesIO()
        self.run(*command, stdin=stdin, stdout=stdout)
        return stdout.getvalue()

    def write(self, path: str, content: IO[bytes]) -> None:
        """Creates or replaces a file. A reader never sees a part of it."""
        script = 'mkdir -p "${0%/*}" && cat > "${0%/*}/.$$" && mv "${0%/*}/.$$" "$0"'
        self.output("sh", "-c", script, path, stdin=content)

    def install_script(self, script: Path) -> list[str]:
        """Copies a Python script to the node, and returns the command that runs it there."""
        source = script.read_bytes()
        path = f"{self._prefix}/jobs/scripts/{fingerprint(source)}/{script.name}"
        self.write(path, io.BytesIO(source))
        return ["python", "-I", path]

    def run(self, *command: str, stdin: IO[bytes] | None = None, stdout: IO[bytes]) -> None:
        stderr = io.BytesIO()
        if self._call(command, stdin or io.BytesIO(), stdout, stderr):
            said = stderr.getvalue().decode(errors="replace").strip()
            raise RunError(f"A command failed on {self.name}: {said or 'it gave no reason'}")

    def run_attached(self, command: Sequence[str], *, folder: str = ".") -> int:
        """Shows a command's output to the user, stops it on Ctrl-C, and returns its exit code."""
        attached = node_program("attached", folder, *command)
        return self._call(attached, None, sys.stdout.buffer, sys.stderr.buffer)

    @contextmanager
    def running(self, *command: str) -> Iterator[None]:
        """Keeps a command running until the block ends. The user sees its standard error.

        The block starts once the command has printed a line, which it does when it is ready.
        """
        attached = node_program("attached", ".", *command)
        with ThreadPoolExecutor(1) as pool, self._session(attached) as channel:
            pool.submit(_copy_output, channel, channel.recv_stderr, sys.stderr.buffer)
            try:
                if not channel.recv(1) and self._exit_code(channel):
                    raise RunError(f"A command failed on {self.name}, for the reason above.")
                yield
            finally:
                _interrupt(channel)

    @contextmanager
    def _session(self, command: Sequence[str]) -> Iterator[paramiko.Channel]:
        try:
            with self._transport.open_session() as channel:
                channel.exec_command(shlex.join([*self._sudo, *command]))
                yield channel
        except (paramiko.SSHException, EOFError, ConnectionResetError) as error:
            raise ConnectionLostError(self.name) from error

    def _call(
        self, command: Sequence[str], stdin: IO[bytes] | None, stdout: IO[bytes], stderr: IO[bytes]
    ) -> int:
        # Fabric's own `run` decodes its streams as text, and feeds its input a byte at a time.
        with ThreadPoolExecutor(2) as pool, self._session(command) as channel:
            copies = [
                pool.submit(_copy_output, channel, channel.recv, stdout),
                pool.submit(_copy_output, channel, channel.recv_stderr, stderr),
            ]
            try:
                if stdin is not None:
                    _copy_input(channel, stdin)
                channel.status_event.wait()
            except KeyboardInterrupt:
                _interrupt(channel)
                raise
            for copy in copies:
                copy.result()
            return self._exit_code(channel)

    def _exit_code(self, channel: paramiko.Channel) -> int:
        if (code := channel.recv_exit_status()) == _NO_EXIT_CODE:
            raise ConnectionLostError(self.name)
        return code


def _interrupt(channel: paramiko.Channel) -> None:
    """Ends a command's input, at which the program `attached` interrupts the command."""
    with suppress(paramiko.SSHException, EOFError, OSError):
        channel.shutdown_write()
        channel.status_event.wait(_SECONDS_TO_STOP)


def _copy_input(channel: paramiko.Channel, source: IO[bytes]) -> None:
    try:
        shutil.copyfileobj(source, channel.makefile("wb", 0), _CHUNK)
    except OSError:
        if not channel.closed:  # A closed channel has an exit code that tells what happened.
            raise
    channel.shutdown_write()


def _copy_output(
    channel: paramiko.Channel, receive: Callable[[int], bytes], target: IO[bytes]
) -> None:
    try:
        while chunk := receive(_CHUNK):
            target.write(chunk)
            target.flush()
    except OSError:
        channel.close()  # The command would otherwise block on its output for ever.
        raise
