"""drain ACTION: on the master, the steps by which `scale` takes workers out of HDFS.

check STAYING...        refuses unless HDFS is whole and YARN is idle.
move STAYING LEAVING... copies the leaving workers' blocks to the others. STAYING is their number.
verify STAYING...       restarts the NameNode, and refuses unless it finds every block.
reset                   ends what `move` began, and adds copies of files if the cluster has grown.
"""

import fcntl
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from apriori_lab.cluster.node.daemons import ask_hdfs, ask_yarn, cluster, run

STALLED_SECONDS = 300
# How long block reports may take to arrive, once every DataNode has registered.
REPORT_SECONDS = 20
RESET_SECONDS = 90
# Both files are in the data folder.
EXCLUDED = Path("drain.excluded")  # It exists until `reset` has readmitted the excluded workers.
COPIES = Path("drain.copies")  # It holds the lowest replication that files were last given.


def find_damage() -> str | None:
    """None if a live DataNode has a sound copy of every block. Otherwise, what fsck says."""
    command = ["hdfs", "fsck", "/", "-openforwrite", "-includeSnapshots"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 0:
        return None
    files = [line for line in done.stdout.splitlines() if line.startswith("/") and ": " in line]
    return "\n".join(files[:5] or (done.stdout + done.stderr).strip().splitlines()[-2:])


def exclude(workers: list[str]) -> None:
    Path(cluster()["leaving"]).write_text("".join(f"{worker}\n" for worker in workers))
    run("hdfs", "dfsadmin", "-refreshNodes")


def check(*staying: str) -> None:
    hdfs = ask_hdfs()
    if not hdfs or hdfs["Safemode"] or not hdfs["LiveNodes"].keys() >= set(staying):
        sys.exit("HDFS must be healthy on the workers that stay. See `make cluster-status`.")
    if running := ask_yarn("app", "states=ACCEPTED,RUNNING"):
        sys.exit(f"The application {running[0]['id']} is running. Wait for it to end.")
    if damage := find_damage():
        sys.exit(
            f"{damage}\nHDFS cannot find every block. `make cluster-up` starts stopped workers, "
            "and `hdfs fsck / -delete` deletes the files whose workers are gone for good."
        )


def move(staying: str, *leaving: str) -> None:
    EXCLUDED.touch()
    exclude(list(leaving))
    # HDFS would wait for ever to place more copies than there are workers.
    if int(staying) < int(cluster()["replication"]):
        COPIES.write_text(staying)
        run("hdfs", "dfs", "-setrep", staying, "/")

    least_free, since = sys.maxsize, time.monotonic()
    while time.monotonic() - since < STALLED_SECONDS:
        time.sleep(1)
        if not (hdfs := ask_hdfs()):
            continue
        if missing := hdfs["NumberOfMissingBlocks"]:
            sys.exit(f"HDFS cannot find {missing} blocks, because a worker has stopped.")
        nodes = [node for name, node in hdfs["LiveNodes"].items() if name in leaving]
        if all(node["adminState"] == "Decommissioned" for node in nodes):
            return
        if hdfs["Free"] < least_free:  # Free space falls for as long as blocks are being copied.
            least_free, since = hdfs["Free"], time.monotonic()
    sys.exit("HDFS has stopped moving blocks. The workers that stay may have no room for them.")


def verify(*staying: str) -> None:
    """A NameNode stores no block's location, so a new one knows only what DataNodes now report."""
    run("supervisorctl", "restart", "namenode", "resourcemanager")
    reported: dict[str, int] = {}
    since = time.monotonic()
    while True:
        time.sleep(1)
        hdfs = ask_hdfs()
        blocks = {name: node["numBlocks"] for name, node in hdfs.get("LiveNodes", {}).items()}
        if blocks != reported:
            reported, since = blocks, time.monotonic()
        waited = time.monotonic() - since
        if others := blocks.keys() - set(staying):
            sys.exit(f"The DataNode of {min(others)} still runs, so HDFS may depend on it.")
        if absent := set(staying) - blocks.keys():
            if waited > STALLED_SECONDS:
                sys.exit(f"The DataNode of {min(absent)} does not report to the NameNode.")
        elif not hdfs["Safemode"] and not find_damage():
            return
        elif waited > REPORT_SECONDS:
            sys.exit("Without the leaving workers, HDFS cannot find every block.")


def reset() -> None:
    """Prints a line if it changed anything. What it cannot do yet is left for the next call."""
    if EXCLUDED.exists() or Path(cluster()["leaving"]).read_text():
        EXCLUDED.touch()
        Path(cluster()["leaving"]).write_text("")
        if _wait_for(lambda: bool(ask_hdfs())):
            exclude([])
            EXCLUDED.unlink()
            print("No worker is excluded from HDFS now.")
    wanted = str(cluster()["replication"])
    if COPIES.exists() and int(COPIES.read_text() or 0) < int(wanted):
        if not _wait_for(lambda: ask_hdfs().get("Safemode") == ""):
            return
        run("hdfs", "dfs", "-setrep", wanted, "/")
        print("Every file has the cluster's number of copies now.")
    COPIES.write_text(wanted)


def _wait_for(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + RESET_SECONDS
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(1)
    return met


if __name__ == "__main__":
    actions: dict[str, Callable[..., None]]
    actions = {"check": check, "move": move, "verify": verify, "reset": reset}
    try:
        # A step of an interrupted `scale` may still be ending.
        with Path(cluster()["leaving"]).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            actions[sys.argv[1]](*sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)
