"""attempt.py ACTION FOLDER: make the attempts in FOLDER/queue.json, each under its time-out.

It runs here, or is sent to the master as text, so it uses only Python's standard library.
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

FINISHED, TIME_OUT, OUT_OF_MEMORY, FAILED = "finished", "time-out", "out of memory", "failed"
_MEMORY_WORDS = re.compile(
    r"out of memory|that a (task|thread) has|--memory is|--max-results is|MemoryError"
    r"|beyond physical memory|exceeding (physical )?memory limits|[Ee]xit code is 137"
)
_SECONDS_TO_TIDY = 45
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
    """Runs one command, and leaves no process, application or file of it behind."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    started, clock, load = time.time(), time.monotonic(), os.getloadavg()[0]
    with (scratch / "log").open("w+", errors="replace") as log:
        job = subprocess.Popen(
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
                code = job.wait(trial["time_out"])
        finally:
            elapsed = time.monotonic() - clock
            _end(job)
            if yarn and code != 0:
                _kill_applications(yarn, since=started)
        log.seek(0)
        said = log.read().strip()
    record = json.loads((scratch / "record.json").read_text()) if code == 0 else None
    shutil.rmtree(scratch, ignore_errors=True)
    return {
        "ending": _ending(code, said),
        "started": datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds"),
        "elapsed": elapsed,
        "time_out": trial["time_out"],
        "hardware": hardware() | {"load": round(load, 2)},
        "log": said[-_LOG_CHARACTERS:],
        "record": record,
    }


def _ending(code: int | None, said: str) -> str:
    if code is None:
        return TIME_OUT
    if code == 0:
        return FINISHED
    # The kernel's killer leaves no message.
    lacked_memory = code == -signal.SIGKILL or (code == 1 and _MEMORY_WORDS.search(said))
    return OUT_OF_MEMORY if lacked_memory else FAILED


def _end(job: subprocess.Popen[bytes]) -> None:
    job.terminate()
    with suppress(subprocess.TimeoutExpired):
        job.wait(_SECONDS_TO_TIDY)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(job.pid, signal.SIGKILL)
    job.wait()


def _kill_applications(yarn: str, *, since: float) -> None:
    """A driver that was killed, or stopped while it submitted, cannot do this itself."""
    states = "NEW,NEW_SAVING,SUBMITTED,ACCEPTED,RUNNING"
    url = f"{yarn}/ws/v1/cluster/apps?states={states}&startedTimeBegin={int(since * 1000)}"
    with suppress(OSError):  # with no ResourceManager nothing runs, and the next attempt says so
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, None, 30) as r:
            applications = (json.load(r)["apps"] or {}).get("app", [])
        for application in applications:
            if application["name"].startswith("apriori-kit"):
                kill = ["yarn", "application", "-kill", application["id"]]
                subprocess.run(kill, capture_output=True, check=False)


def _take_lock(folder: Path) -> IO[str] | None:
    """One queue runs at a time, whoever's it is. The lock ends with its process."""
    lock = (folder.parent / "lock").open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        return None
    return lock


def run(folder: Path, *, detached: bool = False) -> None:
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
                outcome |= {"ending": FAILED, "log": "Other code was deployed during the run."}
            draft = folder / "outcome.partial"
            draft.write_text(json.dumps(trial["entry"] | outcome))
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
    lock = _take_lock(folder)  # first, or the last outcome could be missed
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
        signal.signal(number, signal.SIG_IGN)  # a second one must not stop the tidying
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
