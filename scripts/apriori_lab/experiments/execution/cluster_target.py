"""Runs trials on a cluster. Their queue and outcomes stay on the master until collected."""

import io
import json
import socket
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pooch import file_hash

from apriori_kit.errors import RunError
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.operations.deploy import deploy, deployed_marker
from apriori_lab.cluster.operations.status import ask_health, require_health
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.experiments.execution import trial_queue
from apriori_lab.experiments.execution.targets import (
    Outcome,
    QueuedTrial,
    code_version,
    encode_queue,
    thread_caveat,
    threads_for,
)
from apriori_lab.experiments.execution.workers import WorkerControl
from apriori_lab.experiments.suite.model import Setup
from apriori_lab.places import fingerprint


class ClusterTarget:
    def __init__(
        self, cluster: Manifest, master: Remote, results: Path, cpus: float | None
    ) -> None:
        self.code = code_version()
        self._queue_program = master.install_script(Path(trial_queue.__file__))
        self.workers: int | None = len(cluster.workers)
        self.memory = min(cluster.nodes[name].memory for name in cluster.workers)
        self.description: dict[str, Any] = {
            "kind": cluster.kind,
            "nodes": {n: {"memory": v.memory, "cores": v.cores} for n, v in cluster.nodes.items()},
            "plan": asdict(cluster.plan),
            "runtime": cluster.runtime,
            "cpus": cpus,
            "hardware": json.loads(master.output(*self._queue_program, "hardware", "/")),
        }
        self._cluster, self._master, self._cpus = cluster, master, cpus
        self._node = cluster.nodes[cluster.master]
        self._deploy_marker = deployed_marker(cluster)
        owner = fingerprint(socket.gethostname(), str(results.resolve()))
        self._folder = f"{self._node.data}/experiments/{owner}"
        self._staged: dict[Path, str] = {}
        self._worker_control = WorkerControl(cluster)
        self._must_clean_up = False  # A detached queue still needs its input files.
        if cpus:
            self._worker_control.check_quota(cpus)

    def announce(self, engines: Collection[str]) -> str:
        return f"This runs on the cluster {self._cluster.name}, of {self.workers} workers."

    def slots(self, setup: Setup) -> int:
        if setup.engine == "local":
            return threads_for(setup, self._node.cores)
        workers = len(self._cluster.workers)
        return max(1, self._cluster.plan.executors * (setup.workers or workers) // workers)

    def caveat(self, setup: Setup, *, workers_vary: bool) -> str:
        if setup.engine == "local":
            return thread_caveat(setup, self._node.cores)
        if workers_vary and self._cluster.kind == "containers" and not self._cpus:
            return "The workers share one machine's cores. CPUS= gives each a quota."
        return ""

    def prepare(self, engines: Collection[str]) -> None:
        self._must_clean_up = True
        self._worker_control.restore()
        require_health(self._cluster, ask_health(self._cluster))
        deploy(self._cluster)
        if self._cpus:
            self._worker_control.limit(self._cpus)

    def stage(self, file: Path) -> str:
        if file not in self._staged:
            path = f"{self._folder}/input/{file_hash(file)[:16]}/{file.name}"
            with file.open("rb") as content:
                self._master.write(path, content)
            self._staged[file] = path
        return self._staged[file]

    def invocation(self, setup: Setup) -> tuple[list[str], dict[str, str]]:
        if setup.engine == "local":
            return ["apriori-kit", "itemsets", f"--threads={self.slots(setup)}"], {}
        # Spark would otherwise wait for the executors of paused workers.
        executors, tag = f"spark.executor.instances={self.slots(setup)}", trial_queue.YARN_TAG
        return ["apriori-kit", "itemsets"], {
            "PYSPARK_SUBMIT_ARGS": f"--conf {executors} --conf spark.yarn.tags={tag} pyspark-shell",
            "APRIORI_KIT_YARN_TAGS": tag,
        }

    def pauses_for(self, setup: Setup) -> bool:
        return setup.engine != "local" and setup.workers not in (None, self.workers)

    def run(self, setup: Setup, trial: QueuedTrial) -> Outcome:
        self._worker_control.keep(setup.workers if self.pauses_for(setup) else None)
        self._enqueue([trial])
        self._master.run_attached([*self._queue_program, "run", self._folder])
        outcomes: list[Outcome] = []
        self.collect(outcomes.append)
        if not outcomes:
            raise RunError(f"{setup} was stopped on the master. Run the suite again to resume.")
        return outcomes[0]

    def detach(self, trials: list[QueuedTrial]) -> None:
        self._enqueue(trials)
        self._master.output(*self._queue_program, "detach", self._folder)
        self._must_clean_up = False

    def stop(self) -> None:
        self._master.output(*self._queue_program, "stop", self._folder)

    def collect(self, keep: Callable[[Outcome], None]) -> bool:
        """Moves the master's outcomes to `keep`, and returns whether a queue is running there."""
        found = json.loads(self._master.output(*self._queue_program, "collect", self._folder))
        for outcome in found["outcomes"].values():
            keep(outcome)
        if found["outcomes"]:
            self._master.output("rm", "-f", *(f"{self._folder}/{n}" for n in found["outcomes"]))
        return bool(found["busy"])

    def clean_up(self) -> None:
        if self._must_clean_up:
            self._worker_control.restore()
            self._master.output("rm", "-rf", f"{self._folder}/input")

    def _enqueue(self, trials: list[QueuedTrial]) -> None:
        yarn = f"http://{self._node.address}:{self._cluster.ports['resourcemanager_web']}"
        queue = encode_queue(trials, yarn=yarn, deploy_marker=self._deploy_marker)
        self._master.write(f"{self._folder}/queue.json", io.BytesIO(queue))


@contextmanager
def open_cluster(
    cluster: Manifest, results: Path, cpus: float | None = None
) -> Iterator[ClusterTarget]:
    try:
        master = Remote(cluster, cluster.master)
    except RunError:
        require_health(cluster, ask_health(cluster))  # its message has the ways out
        raise
    with master:
        target = ClusterTarget(cluster, master, results, cpus)
        try:
            yield target
        finally:
            with suppress(RunError):  # After a lost connection, the next call cleans up.
                target.clean_up()
