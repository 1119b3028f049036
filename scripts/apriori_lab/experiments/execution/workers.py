"""Pauses a cluster's workers and limits their CPUs for an experiment, and undoes both after it."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from apriori_kit.errors import InputError
from apriori_lab.cluster.connection import docker
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.operations.status import ask_health, describe, require_health
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.state import State

_PERIOD = 100_000  # microseconds
# This file in the cluster's state lists the changes, so that they can be undone after a crash.
_CHANGES_FILE = "experiment"
_SECONDS_TO_RETURN = 180


class WorkerControl:
    def __init__(self, cluster: Manifest) -> None:
        self._cluster, self._state = cluster, State(cluster.name)
        self._changes = self._state.read(_CHANGES_FILE) or {"paused": [], "limited": False}

    def check_quota(self, cpus: float) -> None:
        if self._cluster.kind != "containers":
            raise InputError("CPUS is for a cluster of containers. Leave it out on machines.")
        cores, workers = docker.find_engine().resources.cores, len(self._cluster.workers)
        if cpus * workers > cores:
            raise InputError(
                f"{workers} workers with {cpus:g} CPUs each need more than Docker's {cores} cores."
                f"\nUse CPUS={cores * 100 // workers / 100:g} or less."
            )

    def limit(self, cpus: float) -> None:
        self._remember(limited=True)
        self._set_quota(round(cpus * _PERIOD))

    def keep(self, number: int | None) -> None:
        """Leaves NodeManagers on `number` workers, or on all. DataNodes stay, so no data moves."""
        paused = self._cluster.workers[number:] if number else []
        before = [name for name in self._changes["paused"] if name in self._cluster.workers]
        if paused == before:
            return
        self._remember(paused=sorted({*before, *paused}))
        with ThreadPoolExecutor(20) as pool:
            list(pool.map(partial(self._supervise, "stop"), set(paused) - set(before)))
            list(pool.map(partial(self._supervise, "start"), set(before) - set(paused)))
        if returning := set(before) - set(paused):
            self._await_return(returning)
        self._remember(paused=paused)

    def restore(self) -> None:
        if self._changes["limited"] and self._cluster.kind == "containers":
            self._set_quota(-1)
        self.keep(None)
        self._changes = {"paused": [], "limited": False}
        self._state.forget(_CHANGES_FILE)

    def _supervise(self, action: str, name: str) -> None:
        with Remote(self._cluster, name) as worker:
            worker.output("supervisorctl", action, "nodemanager")

    def _await_return(self, names: set[str]) -> None:
        deadline = time.monotonic() + _SECONDS_TO_RETURN
        while True:
            health = ask_health(self._cluster)
            nodes = describe(self._cluster, health)["nodes"]
            if all(nodes[name]["daemons"].get("nodemanager") for name in names):
                return
            if time.monotonic() > deadline:
                require_health(self._cluster, health)
            time.sleep(1)

    def _set_quota(self, microseconds: int) -> None:
        containers = (str(self._cluster.nodes[name].container) for name in self._cluster.workers)
        docker.docker(
            "update", f"--cpu-period={_PERIOD}", f"--cpu-quota={microseconds}", *containers
        )

    def _remember(self, **changes: object) -> None:
        self._changes |= changes
        self._state.write(_CHANGES_FILE, self._changes)
