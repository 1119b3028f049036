"""health SECONDS: on the master, waits up to so long for health, and prints a report as JSON."""

import getpass
import itertools
import json
import socket
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from apriori_lab.cluster.node.daemons import (
    FAILURES,
    ask,
    ask_hdfs,
    ask_yarn,
    cluster,
    request,
    webhdfs,
)


def listens(host: str, daemon: str) -> bool:
    """Whether a worker's daemon accepts a connection. The master notices a death only later."""
    try:
        socket.create_connection((host, cluster()["ports"][f"{daemon}_web"]), timeout=5).close()
    except OSError:
        return False
    return True


def is_current(manager: Any) -> bool:
    """Whether YARN's entry for a NodeManager comes from the process that runs there now."""
    host, port = manager["nodeHostName"], cluster()["ports"]["nodemanager_web"]
    if manager["healthReport"] == "Healthy" or not listens(host, "nodemanager"):
        return False  # YARN reports "Healthy" only until the first heartbeat.
    try:
        answer = request("GET", f"http://{host}:{port}/jmx?get=java.lang:type=Runtime::StartTime")
        return bool(manager["lastHealthUpdate"] > json.loads(answer)["beans"][0]["StartTime"])
    except FAILURES:
        return False


def round_trip() -> None:
    token = uuid.uuid4().hex
    path = f"/user/{getpass.getuser()}/.health-{token}"
    try:
        webhdfs("PUT", path, "CREATE", token.encode())
        if webhdfs("GET", path, "OPEN") != token.encode():
            raise ValueError("other bytes came back")
    finally:
        webhdfs("DELETE", path, "DELETE")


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


def absent_daemons(workers: dict[str, Any]) -> list[str]:
    problems = []
    for daemon in ("datanode", "nodemanager"):
        if absent := [name for name, worker in workers.items() if not worker["daemons"][daemon]]:
            named = f" (none on {', '.join(absent)})" if len(absent) <= 3 else ""
            problems.append(f"{len(workers) - len(absent)} of {len(workers)} {daemon}s{named}")
    return problems


def lasting_problems(managers: dict[str, Any]) -> list[str]:
    """The problems that do not pass by waiting."""
    unhealthy = [
        f"{name} is unhealthy: {node['healthReport']}"
        for name, node in managers.items()
        if node["state"] == "UNHEALTHY"
    ]
    outdated = [
        f"{name} missed a deploy of the mining library, and takes no tasks"
        for name in Path(cluster()["outdated"]).read_text().split()
        if name in cluster()["workers"]
    ]
    return unhealthy + outdated


def check_health() -> dict[str, Any]:
    """A cluster is healthy if it has no `problems`. Only the `obstacles` among them stop a job."""
    hdfs, yarn = ask_hdfs(), ask_yarn("node", "states=RUNNING,UNHEALTHY")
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
            cluster()["workers"],
        )
    workers = dict(zip(cluster()["workers"], described, strict=True))
    serving = {name for name, worker in workers.items() if worker["daemons"]["datanode"]}
    # The NameNode sends clients to a dead DataNode until it notices the death.
    unnoticed = sorted(datanodes.keys() & workers.keys() - serving)

    obstacles = [f"no {daemon}" for daemon, up in master.items() if not up]
    if hdfs.get("Safemode"):
        obstacles.append("HDFS is in safe mode")
    if not obstacles and serving and not unnoticed:
        try:
            round_trip()
        except FAILURES as error:
            obstacles.append(f"HDFS cannot write a file and read it back: {error}")

    lasting = lasting_problems(managers)
    problems = obstacles + absent_daemons(workers) + lasting
    problems += [
        f"{name} is half removed"
        for name, node in datanodes.items()
        if node["adminState"] != "In Service"
    ]
    # The NameNode counts a block as missing if it has no copy, or only corrupt ones.
    if damaged := hdfs.get("NumberOfMissingBlocks"):
        problems.append(f"HDFS has {damaged} missing or corrupt blocks, which `hdfs fsck /` lists")
    return {
        "problems": problems,
        "obstacles": obstacles,
        "unnoticed": unnoticed,
        "settled": bool(lasting) or not problems,
        "nodes": {cluster()["master"]: {"daemons": master}} | workers,
    }


if __name__ == "__main__":
    deadline = time.monotonic() + float(sys.argv[1])
    while not (report := check_health())["settled"] and time.monotonic() < deadline:
        time.sleep(1)
    print(json.dumps(report))
    print("; ".join(report["problems"]), file=sys.stderr)
