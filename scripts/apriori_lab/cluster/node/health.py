"""health.py SECONDS: on the master, wait so long for health, and print a report as JSON."""

import getpass
import itertools
import json
import socket
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from apriori_lab.cluster.node.daemons import (
    FAILURES,
    address,
    ask,
    ask_hdfs,
    ask_yarn,
    cluster,
    request,
)


def listens(host: str, daemon: str) -> bool:
    """The master takes minutes to notice a dead worker, so each is asked as well."""
    try:
        socket.create_connection((host, cluster()["ports"][f"{daemon}_web"]), timeout=5).close()
    except OSError:
        return False
    return True


def is_current(manager: Any) -> bool:
    """Whether YARN's entry for a NodeManager comes from the process that runs there now."""
    host, port = manager["nodeHostName"], cluster()["ports"]["nodemanager_web"]
    if manager["healthReport"] == "Healthy" or not listens(host, "nodemanager"):
        return False  # that word stands in until the first heartbeat
    try:
        answer = request("GET", f"http://{host}:{port}/jmx?get=java.lang:type=Runtime::StartTime")
        return bool(manager["lastHealthUpdate"] > json.loads(answer)["beans"][0]["StartTime"])
    except FAILURES:
        return False


def round_trip() -> None:
    token, user = uuid.uuid4().hex, getpass.getuser()
    url = f"{address('namenode')}/webhdfs/v1/user/{user}/.health-{token}?user.name={user}&op="
    try:
        request("PUT", url + "CREATE", token.encode())
        if request("GET", url + "OPEN") != token.encode():
            raise ValueError("other bytes came back")
    finally:
        request("DELETE", url + "DELETE")


def describe_worker(name: str, datanode: Any, manager: Any) -> dict[str, Any]:
    used = manager.get("usedMemoryMB", 0)
    return {
        "daemons": {
            "datanode": bool(datanode) and listens(name, "datanode"),
            "nodemanager": manager.get("state") == "RUNNING",
        },
        "yarn_used_mib": used,
        "yarn_capacity_mib": used + manager.get("availMemoryMB", 0),
        "hdfs_used_mib": datanode.get("used", 0) >> 20,
        "hdfs_free_mib": datanode.get("remaining", 0) >> 20,
    }


def check_health() -> dict[str, Any]:
    """Healthy: every daemon up, every worker registered, safe mode off, and a write read back."""
    workers, hdfs, yarn = (
        cluster()["workers"],
        ask_hdfs(),
        ask_yarn("node", "states=RUNNING,UNHEALTHY"),
    )
    datanodes = hdfs.get("LiveNodes", {})
    master = {
        "namenode": bool(hdfs),
        "resourcemanager": yarn is not None,
        "historyserver": ask("historyserver", "ws/v1/history/info") is not None,
    }
    with ThreadPoolExecutor(32) as pool:
        current = itertools.compress(yarn or [], pool.map(is_current, yarn or []))
        managers = {node["nodeHostName"]: node for node in current}
        described = pool.map(
            lambda name: describe_worker(name, datanodes.get(name, {}), managers.get(name, {})),
            workers,
        )
    nodes = dict(zip(workers, described, strict=True))

    problems = [f"no {daemon}" for daemon, up in master.items() if not up]
    for daemon in ("datanode", "nodemanager"):
        if absent := [name for name in workers if not nodes[name]["daemons"][daemon]]:
            named = f" (none on {', '.join(absent)})" if len(absent) <= 3 else ""
            problems.append(f"{len(workers) - len(absent)} of {len(workers)} {daemon}s{named}")
    lasting = [
        f"{name} is unhealthy: {node['healthReport']}"
        for name, node in managers.items()
        if node["state"] == "UNHEALTHY"
    ] + [
        f"{name} is half removed, and `apriori-lab scale` finishes that"
        for name, node in datanodes.items()
        if node["adminState"] != "In Service"
    ]
    problems += lasting
    if hdfs.get("Safemode"):
        problems.append("HDFS is in safe mode")
    if not problems:
        try:
            round_trip()
        except FAILURES as error:
            problems.append(f"HDFS cannot write a file and read it back: {error}")
    return {
        "problems": problems,
        "settled": bool(lasting) or not problems,  # waiting would change nothing
        "nodes": {cluster()["master"]: {"daemons": master}} | nodes,
    }


if __name__ == "__main__":
    deadline = time.monotonic() + float(sys.argv[1])
    while not (report := check_health())["settled"] and time.monotonic() < deadline:
        time.sleep(1)
    print(json.dumps(report))
    print("; ".join(report["problems"]), file=sys.stderr)
