"""trial_queue.py ACTION FOLDER: runs the trials in FOLDER/queue.json, each under its time-out.

The actions are `run`, `detach`, `collect`, `stop` and `hardware`. This file also runs on its own
on a cluster's master, so it imports only Python's standard library.
"""

import fcntl
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

# A trial has one of these endings. They are stored, and claims name them.
FINISHED = "finished"
TIME_OUT = "time-out"
OUT_OF_MEMORY = "out of memory"
TOO_MANY_RESULTS = "too many results"
FAILED = "failed"
# Hitting a limit is a result of the experiment, whereas a failed trial is tried again.
LIMITS = (TIME_OUT, OUT_OF_MEMORY, TOO_MANY_RESULTS)

# Trials give their YARN applications this tag, which tells them from other people's.
YARN_TAG = "apriori-lab-trial"

_ENDING_OF_ERROR_KIND = {"out-of-memory": OUT_OF_MEMORY, "too-many-results": TOO_MANY_RESULTS}
_SECONDS_TO_EXIT = 45
_LOG_CHARACTERS = 4000


def hardware() -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    names = re.findall(r"^model name\s*: (.*)", info.read_text() if info.exists() else "", re.M)
    return {
        "processor": names[0] if names else platform.machine(),
        "cores": os.cpu_count(),
        "memory": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20,
        "system": platform.system(),
    }


def run_trial(trial: dict[str, Any], scratch: Path, yarn: str | None) -> dict[str, Any]:
    """Runs one trial's command, and then removes its processes, YARN applications and files."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    started, clock, load = time.time(), time.monotonic(), os.getloadavg()[0]
    with (scratch / "log").open("w+", errors="replace") as log:
        process = subprocess.Popen(
            [*trial["command"], "--output=itemsets.parquet", "--record=record.json"],
            cwd=scratch,
            env=os.environ | trial["environment"] | {"TMPDIR": str(scratch)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        code = None
        try:
            with suppress(subprocess.TimeoutExpired):
                code = process.wait(trial["time_out"])
        finally:
            elapsed = time.monotonic() - clock
            _terminate(process)
            if yarn and code != 0:
                _kill_applications(yarn)
        log.seek(0)
        output = log.read().strip()
    record_file = scratch / "record.json"
    record = json.loads(record_file.read_text()) if record_file.exists() else {}
    ending = _ending(code, record)
    shutil.rmtree(scratch, ignore_errors=True)
    return {
        "ending": ending,
        "started": datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds"),
        "elapsed": elapsed,
        "time_out": trial["time_out"],
        "hardware": hardware() | {"load": round(load, 2)},
        "log": output[-_LOG_CHARACTERS:],
        "record": record if ending == FINISHED else None,
        "error": record.get("error"),
    }


def _ending(code: int | None, record: dict[str, Any]) -> str:
    if code is None:
        return TIME_OUT
    if "error" in record:
        return _ENDING_OF_ERROR_KIND.get(record["error"]["kind"], FAILED)
    # A process that the kernel kills for lack of memory cannot write a record.
    if code == -signal.SIGKILL:
        return OUT_OF_MEMORY
    return FINISHED if code == 0 and record else FAILED


def _terminate(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_SECONDS_TO_EXIT)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _kill_applications(yarn: str) -> None:
    """Kills the trial's YARN applications, which a driver that was itself killed leaves behind."""
    url = f"{yarn}/ws/v1/cluster/apps?states=NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"
    with suppress(OSError):  # If the ResourceManager is down, the next trial fails and says so.
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, None, 30) as r:
            applications = (json.load(r)["apps"] or {}).get("app", [])
        for application in applications:
            if YARN_TAG in application["applicationTags"].split(","):
                kill = ["yarn", "application", "-kill", application["id"]]
                subprocess.run(kill, capture_output=True, check=False)


def _take_lock(folder: Path) -> IO[str] | None:
    """Takes the lock that all queues share, or returns None if a running queue holds it."""
    lock = (folder.parent / "lock").open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock


def run(folder: Path, *, detached: bool = False) -> None:
    """Runs the queue. A failure ends it, and a set-up that hit a limit is not repeated."""
    lock = _take_lock(folder) or sys.exit("Other experiments are running. Wait for them to end.")
    queue = json.loads((folder / "queue.json").read_text())
    if detached:
        _detach(folder)
    (folder / "pid").write_text(str(os.getpid()))
    given_up = set()
    try:
        for trial in queue["trials"]:
            if trial["key"] in given_up:
                continue
            outcome = run_trial(trial, folder / "scratch", queue["yarn"])
            if queue["deploy_marker"] and not Path(queue["deploy_marker"]).exists():
                error = {"kind": "failed", "message": "Other code was deployed during the trial."}
                outcome |= {"ending": FAILED, "record": None, "error": error}
            draft = folder / "outcome.partial"
            draft.write_text(json.dumps(trial["identity"] | outcome))
            draft.replace(folder / f"{trial['name']}.outcome")
            if outcome["ending"] == FAILED:
                break
            if outcome["ending"] != FINISHED:
                given_up.add(trial["key"])
    finally:
        (folder / "pid").unlink()
        lock.close()


def _detach(folder: Path) -> None:
    if os.fork():
        os._exit(0)
    os.setsid()
    with Path(os.devnull).open() as nothing, (folder / "log").open("w") as log:
        for stream, file in enumerate((nothing, log, log)):
            os.dup2(file.fileno(), stream)


def collect(folder: Path) -> dict[str, Any]:
    """Returns the outcomes so far, and whether a queue is still running."""
    # The lock is checked first: a queue that ends in between would leave an outcome unread.
    lock = _take_lock(folder)
    if lock:
        lock.close()
    outcomes = {file.name: json.loads(file.read_text()) for file in folder.glob("*.outcome")}
    return {"busy": lock is None, "outcomes": outcomes}


def stop(folder: Path) -> None:
    if collect(folder)["busy"] and (folder / "pid").exists():
        os.kill(int((folder / "pid").read_text()), signal.SIGTERM)
        with (folder.parent / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)


def _interrupt(*_: object) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # A second signal must not interrupt the clean-up.
    sys.exit(130)


if __name__ == "__main__":
    action, place = sys.argv[1], Path(sys.argv[2])
    place.mkdir(parents=True, exist_ok=True)
    if action == "collect":
        print(json.dumps(collect(place)))
    elif action == "hardware":
        print(json.dumps(hardware()))
    elif action == "stop":
        stop(place)
    else:
        signal.signal(signal.SIGINT, _interrupt)
        signal.signal(signal.SIGTERM, _interrupt)
        run(place, detached=action == "detach")
