"""watch: on the master, kills a job's application if an idle YARN cannot start it.

It runs beside the job until it is interrupted. A job may wait behind another for any time.
"""

import subprocess
import sys
import time
from contextlib import suppress

from apriori_lab.cluster.node.daemons import ask_yarn, cluster


def watch(patience: float) -> None:
    started = idle_since = time.time()
    announced = False
    while True:
        time.sleep(min(5, patience))
        applications = ask_yarn("app", "states=ACCEPTED,RUNNING") or []
        ours = [
            each
            for each in applications
            if each["state"] == "ACCEPTED"
            and each["name"].startswith("apriori-kit")
            and each["startedTime"] > started * 1000
        ]
        running = [each["id"] for each in applications if each["state"] == "RUNNING"]
        if running or not ours:
            idle_since = time.time()
        if ours and running and not announced and time.time() - ours[0]["startedTime"] / 1000 > 20:
            print(f"Waiting for room in YARN, behind {running[0]}.", file=sys.stderr)
            announced = True
        if time.time() - idle_since > patience:
            kill(ours[0]["id"], ours[0]["diagnostics"], patience)
            idle_since = time.time()


def kill(application: str, diagnostics: str, patience: float) -> None:
    nodes = ask_yarn("node", "states=RUNNING") or []
    room = max((node["availMemoryMB"] for node in nodes), default=0)
    print(
        f"YARN did not start {application} in {patience:.0f} s. It has {len(nodes)} workers, with "
        f"at most {room} MiB free on one. {diagnostics.strip()}\nSee `make cluster-status`.",
        file=sys.stderr,
    )
    subprocess.run(["yarn", "application", "-kill", application], capture_output=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        print("ready", flush=True)
        watch(cluster()["patience"])
