"""What the node programs share: the cluster's description, and requests to its daemons."""

import functools
import getpass
import http.client
import json
import os
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

FAILURES = (OSError, ValueError, LookupError, http.client.HTTPException)


@functools.cache
def cluster() -> Any:
    """The members and their ports, as the configuration role wrote them."""
    file = Path(os.environ["HADOOP_CONF_DIR"], "cluster.json")
    if not file.exists():
        raise SystemExit("The node is not configured yet. `make cluster-up` does that.")
    return json.loads(file.read_text())


def run(*command: str) -> None:
    """Runs a command, and exits with the end of its output if it fails."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        said = (done.stderr or done.stdout).strip()[-300:]
        raise SystemExit(f"`{' '.join(command)}` failed: {said}")


def address(daemon: str) -> str:
    return f"http://{cluster()['master']}:{cluster()['ports'][f'{daemon}_web']}"


def send(method: str, url: str, body: bytes | None = None, **headers: str) -> Any:
    server = urlsplit(url).netloc
    connection = http.client.HTTPConnection(server, timeout=20)
    connection.request(method, url.removeprefix(f"http://{server}"), body, headers)
    return connection.getresponse()


def request(method: str, url: str, body: bytes | None = None) -> bytes:
    response = send(method, url, body)
    if response.status == 307:  # WebHDFS redirects to the DataNode that takes the request.
        return request(method, response.headers["Location"], body)
    if response.status >= 400:
        raise OSError(f"{urlsplit(url).netloc} answered {response.status} {response.reason}")
    return bytes(response.read())


def webhdfs(method: str, path: str, operation: str, body: bytes | None = None) -> bytes:
    query = f"user.name={getpass.getuser()}&op={operation}"
    return request(method, f"{address('namenode')}/webhdfs/v1{quote(path)}?{query}", body)


def ask(daemon: str, path: str) -> Any:
    """The JSON at a path of a daemon's web server, or None if it does not answer."""
    try:
        return json.loads(request("GET", f"{address(daemon)}/{path}"))
    except FAILURES:
        return None


def ask_hdfs() -> Any:
    """The NameNode's report, with its live DataNodes by name. Empty if it does not answer."""
    answer = ask("namenode", "jmx?qry=Hadoop:service=NameNode,name=NameNodeInfo")
    if not (answer and answer["beans"]):
        return {}
    report = answer["beans"][0]
    live = json.loads(report.get("LiveNodes") or "{}")
    return report | {"LiveNodes": {name.split(":")[0]: node for name, node in live.items()}}


def ask_yarn(kind: str, query: str = "") -> list[Any] | None:
    """The ResourceManager's list of one kind, `node` or `app`. None if it does not answer."""
    answer = ask("resourcemanager", f"ws/v1/cluster/{kind}s?{query}")
    return answer and (answer[f"{kind}s"] or {}).get(kind, [])  # type: ignore[no-any-return]
