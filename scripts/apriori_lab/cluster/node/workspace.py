"""workspace [NAME]: on the master, removes what dead jobs left, and keeps a folder for a new job.

The folder submitted/NAME lasts until this program is interrupted. It is locked meanwhile, so an
unlocked one belongs to a job that died with the master.
"""

import fcntl
import getpass
import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from apriori_lab.cluster.node.daemons import FAILURES, ask_yarn, cluster, webhdfs

WORKSPACES = Path("submitted")
# What the mining library, Spark and Hadoop's client put in the temporary folder.
DRIVER_FILES = (
    *("apriori-kit-*", "artifacts-*", "blockmgr-*", "spark-*", "*_resources"),
    *("hadoop-unjar*", "streamjob*.jar", "lib*.so", "lib*.so.lck", "snappy-*.so"),
)
HDFS_SCRATCH = (
    "/user/{user}/.apriori-kit",
    "/user/{user}/.sparkStaging",
    "/tmp/hadoop-yarn/staging/{user}/.staging",
)
EVENT_LOG_SECONDS = 7 * 24 * 3600


@contextmanager
def locked(folder: Path, *, wait: bool) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


def remove_abandoned_workspaces() -> None:
    for folder in WORKSPACES.iterdir():
        with suppress(OSError), locked(folder, wait=False):
            shutil.rmtree(folder)


def remove_older(paths: Iterator[Path], moment: float) -> None:
    for path in paths:
        with suppress(OSError):
            if path.stat().st_mtime < moment:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def remove_scratch_files() -> None:
    """No application outlives the master's daemons, so older scratch files are unused."""
    started = Path(cluster()["supervisord_pid"]).stat().st_mtime
    # An inventory can turn on YARN's recovery of applications, and then some do.
    older = f"states=ACCEPTED,RUNNING&startedTimeEnd={int(started * 1000)}"
    if ask_yarn("app", older) != []:
        return
    for pattern in DRIVER_FILES:
        remove_older(Path("tmp").glob(pattern), started)
    for template in HDFS_SCRATCH:
        folder = template.format(user=getpass.getuser())
        with suppress(*FAILURES):  # The folder may not exist.
            listing = json.loads(webhdfs("GET", folder, "LISTSTATUS"))
            for entry in listing["FileStatuses"]["FileStatus"]:
                if entry["modificationTime"] < started * 1000:
                    webhdfs("DELETE", f"{folder}/{entry['pathSuffix']}", "DELETE&recursive=true")


def main(name: str | None = None) -> None:
    remove_scratch_files()
    remove_older(Path("logs/spark").glob("*"), time.time() - EVENT_LOG_SECONDS)
    WORKSPACES.mkdir(exist_ok=True)
    with ExitStack() as stack:
        # This lock keeps another job from taking the new folder for an abandoned one.
        with locked(WORKSPACES, wait=True):
            remove_abandoned_workspaces()
            if name is None:
                return
            (WORKSPACES / name / "output").mkdir(parents=True)
            stack.enter_context(locked(WORKSPACES / name, wait=True))
            stack.callback(shutil.rmtree, WORKSPACES / name, ignore_errors=True)
        print("ready", flush=True)
        signal.pause()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(*sys.argv[1:])
