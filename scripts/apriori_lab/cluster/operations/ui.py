"""Serves the master's web pages on this machine's loopback.

SSH's port forwarding would connect as the SSH user, whom the firewall refuses, and would let any
web page that the operator visits start a job. So pages are fetched as the service user, by GET.
Other users of this machine can reach loopback too, so each request must carry a secret token.
"""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from apriori_kit.errors import RunError
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.planning.manifest import Manifest

PAGES = {
    "namenode": "HDFS",
    "resourcemanager": "YARN",
    "historyserver": "MapReduce history",
    "spark_history": "Spark history",
}
_LOOPBACK = "127.0.0.1"
_PASSED_HEADERS = ("content-type", "content-disposition", "location", "refresh")
_SESSIONS = 8  # sshd allows ten sessions on one connection.


class Tunnel:
    def __init__(self, master: Remote) -> None:
        self._master = master
        self._sessions = threading.Semaphore(_SESSIONS)
        self.links: dict[str, str] = {}  # Each web server's address, and ours for it.
        self.token = secrets.token_urlsafe(24)
        # Cookies are not kept apart by port, so two clusters' cookies need different names.
        self.cookie = f"apriori-{secrets.token_hex(4)}"

    def fetch(self, daemon: str, path: str, accept: str) -> tuple[int, dict[str, str], bytes]:
        with self._sessions:
            answer = self._master.output(*node_program("page", daemon, path, accept))
        head, _, body = answer.partition(b"\n")
        for theirs, ours in self.links.items():
            head = head.replace(theirs.encode(), ours.encode())
            if b"text/html" in head:
                body = body.replace(theirs.encode(), ours.encode())
        status, headers = json.loads(head)
        return status, {k: v for k, v in headers if k.lower() in _PASSED_HEADERS}, body


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, tunnel: Tunnel, daemon: str, *arguments: Any) -> None:
        self._tunnel, self._daemon = tunnel, daemon
        super().__init__(*arguments)

    def do_GET(self) -> None:
        # A foreign page can reach loopback under a name of its own.
        host = self.headers.get("Host", "").partition(":")[0]
        if host not in (_LOOPBACK, "localhost") or not self.path.startswith("/"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return
        tunnel = self._tunnel
        if self._is_token(self.path.removeprefix("/?token=")):
            cookie = f"{tunnel.cookie}={tunnel.token}; Path=/; HttpOnly; SameSite=Lax"
            self._answer(HTTPStatus.FOUND, {"Location": "/", "Set-Cookie": cookie}, b"")
            return
        cookies = self.headers.get("Cookie", "").split("; ")
        if not any(self._is_token(each.removeprefix(f"{tunnel.cookie}=")) for each in cookies):
            self.send_error(HTTPStatus.FORBIDDEN, explain="Open the address that `ui` printed")
            return
        try:
            page = tunnel.fetch(self._daemon, self.path, self.headers.get("Accept", "*/*"))
        except RunError as error:
            self.send_error(HTTPStatus.BAD_GATEWAY, explain=f"It may still be starting. {error}")
            return
        self._answer(*page)

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), self._tunnel.token.encode())

    def _answer(self, status: int, headers: dict[str, str], body: bytes) -> None:
        with suppress(ConnectionError):  # The browser may have left the page.
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def open_pages(cluster: Manifest) -> Iterator[dict[str, str]]:
    """Yields each page's address by its title. Spark's history server runs only meanwhile."""
    with ExitStack() as stack:
        master = stack.enter_context(Remote(cluster, cluster.master))
        stack.enter_context(master.running("spark-history"))
        tunnel, addresses = Tunnel(master), {}
        for daemon, title in PAGES.items():
            port, handler = cluster.ports[f"{daemon}_web"], partial(_Handler, tunnel, daemon)
            try:
                server = ThreadingHTTPServer((_LOOPBACK, port), handler)
            except OSError:
                server = ThreadingHTTPServer((_LOOPBACK, 0), handler)
            stack.enter_context(server)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)
            here = f"{_LOOPBACK}:{server.server_port}"
            tunnel.links[f"{cluster.nodes[cluster.master].address}:{port}"] = here
            addresses[title] = f"http://{here}/?token={tunnel.token}"
        yield addresses
