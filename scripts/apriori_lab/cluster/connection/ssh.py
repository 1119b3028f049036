"""Opens Fabric connections to the nodes, with the settings and host keys that OpenSSH would use."""

import logging
import re
import shlex
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import fabric
import paramiko

from apriori_kit.errors import RunError
from apriori_lab.cluster.planning.manifest import Node

# paramiko logs a traceback for each failure that it also raises.
logging.getLogger("paramiko").addHandler(logging.NullHandler())

_SECONDS_BETWEEN_PINGS = 15
_SECONDS_TO_ANSWER = 90


class _RejectUnknownHosts(paramiko.MissingHostKeyPolicy):
    def missing_host_key(self, client: object, hostname: str, key: object) -> None:
        raise _UnknownHostError


class _UnknownHostError(paramiko.SSHException):
    pass


def connect(node: Node) -> Any:
    options = _options(node)
    host, port = options["hostname"][0], options["port"][0]
    keys = [path for key in options["identityfile"] if (path := Path(key).expanduser()).is_file()]
    arguments: dict[str, Any] = {"key_filename": [str(key) for key in keys], "banner_timeout": 60}
    proxy = None
    if command := _proxy_command(node, options):
        arguments["sock"], proxy = _start_proxy(command)
    connection = fabric.Connection(
        host,
        user=options["user"][0],
        port=int(port),
        config=fabric.Config(lazy=True),
        connect_timeout=60,
        connect_kwargs=arguments,
    )
    # Left alone, Fabric accepts any host key.
    connection.client.set_missing_host_key_policy(_RejectUnknownHosts())
    trusted = connection.client.get_host_keys()
    for key in _known_keys(options):
        trusted.add(host if port == "22" else f"[{host}]:{port}", key.get_name(), key)
    try:
        connection.open()
    except (paramiko.SSHException, OSError, EOFError) as error:
        connection.client.close()
        raise RunError(f"Cannot reach {node.address} by SSH: {_cause(error, proxy)}") from error
    threading.Thread(target=_close_when_silent, args=[connection.transport], daemon=True).start()
    return connection


def _close_when_silent(transport: paramiko.Transport) -> None:
    """Pings the node, since one that loses power does not close its connections.

    The pings also keep a bastion from dropping the connection of a job that prints nothing.
    """
    while transport.is_active():
        time.sleep(_SECONDS_BETWEEN_PINGS)
        deadline = threading.Timer(_SECONDS_TO_ANSWER, transport.close)
        deadline.start()
        with suppress(paramiko.SSHException, EOFError, OSError):
            transport.global_request("keepalive@openssh.com")
        deadline.cancel()


def _options(node: Node) -> dict[str, list[str]]:
    command = ["ssh", "-G", *node.ssh_options, "--", node.ssh_host]
    listing = subprocess.run(command, capture_output=True, text=True)
    if listing.returncode:
        raise RunError(f"The SSH settings of {node.address} are wrong: {listing.stderr.strip()}")
    options: dict[str, list[str]] = {}
    for line in listing.stdout.splitlines():
        key, _, value = line.partition(" ")
        options.setdefault(key, []).append(value)
    return options


def _known_keys(options: dict[str, list[str]]) -> Iterator[paramiko.PKey]:
    """The host's keys, as OpenSSH finds them. paramiko knows no patterns or revoked keys."""
    host, port = options["hostname"][0], options["port"][0]
    name = options.get("hostkeyalias", [host if port == "22" else f"[{host}]:{port}"])[0]
    lines: list[str] = []
    for listed in options["userknownhostsfile"] + options["globalknownhostsfile"]:
        # The value is either one path with a space in it, or several paths.
        for path in {listed, *listed.split()}:
            if (file := Path(path).expanduser()).is_file():
                search = ["ssh-keygen", "-F", name, "-f", str(file)]
                lines += subprocess.run(search, capture_output=True, text=True).stdout.splitlines()
    revoked = {line.split()[3] for line in lines if line.startswith("@revoked")}
    for line in lines:
        if not line.startswith(("#", "@")) and line.split()[2] not in revoked:
            entry = paramiko.hostkeys.HostKeyEntry.from_line(line)
            yield from [entry.key] if entry and entry.key else []


def _proxy_command(node: Node, options: dict[str, list[str]]) -> str | None:
    host, port = options["hostname"][0], options["port"][0]
    if "proxyjump" in options:
        # OpenSSH gives the jump hosts the configuration file, and no other option.
        before, _, last = options["proxyjump"][0].rpartition(",")
        config = [b for a, b in pairwise(node.ssh_options) if a == "-F"]
        jump = ["ssh", *(["-F", config[-1]] if config else []), *(["-J", before] if before else [])]
        return shlex.join([*jump, "-W", f"[{host}]:{port}", f"ssh://{last}"])
    tokens = {"%": "%", "h": host, "p": port, "r": options["user"][0], "n": node.ssh_host}
    command = options.get("proxycommand", [""])[0]
    return re.sub("%([%hprn])", lambda token: tokens[token[1]], command) or None


def _start_proxy(command: str) -> tuple[socket.socket, subprocess.Popen[bytes]]:
    """Unlike paramiko's own proxy, this one outlives Ctrl-C, so that a job can be stopped."""
    ours, theirs = socket.socketpair()
    with theirs:
        proxy = subprocess.Popen(
            ["sh", "-c", f"exec {command}"],
            stdin=theirs.fileno(),
            stdout=theirs.fileno(),
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    return ours, proxy


def _cause(error: Exception, proxy: subprocess.Popen[bytes] | None) -> str:
    if isinstance(error, paramiko.BadHostKeyException):
        return "its host key is not the one on record."
    if isinstance(error, _UnknownHostError):
        return "its host key is not known. Log in once with ssh, and check the key."
    if proxy:
        proxy.kill()
        if said := proxy.communicate()[1].decode(errors="replace").strip():
            return said.splitlines()[0]
    return str(error) or "it closed the connection."
