"""Runs trials on this machine, with embedded engines in place of a cluster's."""

import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Collection
from importlib import metadata
from pathlib import Path
from typing import Any

from apriori_kit.concurrency.parallel import usable_cores
from apriori_kit.errors import RunError
from apriori_lab.cluster.node import attached
from apriori_lab.cluster.runtime.conda import local_java
from apriori_lab.experiments.data.datasets import APRIORI_KIT
from apriori_lab.experiments.execution import trial_queue
from apriori_lab.experiments.execution.targets import (
    EMBEDDED_ENGINES,
    Outcome,
    QueuedTrial,
    code_version,
    encode_queue,
    thread_caveat,
    threads_for,
)
from apriori_lab.experiments.suite.model import Setup

_LIBRARIES = ("apriori-kit", "numba", "numpy", "pyarrow", "pyspark", "mrjob")
# These variables are withheld from trials, since they would point an engine at another cluster.
_CLUSTER_VARIABLES = ("HADOOP_", "YARN_", "SPARK_", "PYSPARK_")


class LocalTarget:
    workers: int | None = None

    def __init__(self) -> None:
        self.code = code_version()
        self._cores = usable_cores()
        versions = {name: metadata.version(name) for name in _LIBRARIES}
        self.description: dict[str, Any] = {
            "kind": "here",
            "hardware": trial_queue.hardware() | {"cores": self._cores},
            "versions": versions | {"python": platform.python_version()},
        }
        self.memory: int = self.description["hardware"]["memory"]
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_CLUSTER_VARIABLES)
        }
        # A trial runs in a temporary folder, where relative paths would not work.
        if paths := self._environment.get("PYTHONPATH"):
            absolute = (str(Path(path).absolute()) for path in paths.split(os.pathsep))
            self._environment["PYTHONPATH"] = os.pathsep.join(absolute)

    def announce(self, engines: Collection[str]) -> str:
        if embedded := [name for engine, name in EMBEDDED_ENGINES.items() if engine in engines]:
            return f"No cluster is up, so this runs on {' and '.join(embedded)}."
        return "This runs on this machine."

    def slots(self, setup: Setup) -> int:
        return threads_for(setup, self._cores)

    def caveat(self, setup: Setup, *, workers_vary: bool) -> str:
        if setup.engine in EMBEDDED_ENGINES:
            return f"It ran on {EMBEDDED_ENGINES[setup.engine]}, not on a cluster."
        return thread_caveat(setup, self._cores)

    def prepare(self, engines: Collection[str]) -> None:
        if "spark" in engines:
            self._environment["JAVA_HOME"] = str(local_java())
        compiling = [sys.executable, "-P", "-m", "apriori_kit.kernels"]
        if subprocess.run(compiling, stdout=subprocess.DEVNULL).returncode:
            raise RunError("The kernels did not compile, for the reason above.")

    def stage(self, file: Path) -> str:
        return str(file)

    def invocation(self, setup: Setup) -> tuple[list[str], dict[str, str]]:
        return [*APRIORI_KIT, "itemsets", f"--threads={self.slots(setup)}"], {}

    def run(self, setup: Setup, trial: QueuedTrial) -> Outcome:
        python = [sys.executable, "-I", "-S"]
        with tempfile.TemporaryDirectory(prefix="apriori-lab-") as scratch:
            folder = Path(scratch, "queue")
            folder.mkdir()
            (folder / "queue.json").write_bytes(encode_queue([trial]))
            # If this process dies, its pipe to `attached` closes, and `attached` stops the trial.
            command = [*python, attached.__file__, scratch]
            command += [*python, trial_queue.__file__, "run", str(folder)]
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, env=self._environment, start_new_session=True
            ) as process:
                try:
                    process.wait()
                except KeyboardInterrupt:
                    process.communicate()
                    raise
            outcomes: list[Outcome] = list(trial_queue.collect(folder)["outcomes"].values())
        if not outcomes:
            raise RunError(f"{setup} was stopped from outside. Run the suite again to resume.")
        if code_version() != self.code:
            raise RunError(
                "The code of apriori_kit changed while the suite ran.\n"
                "Run it again: the new code's results are kept apart from the old."
            )
        return outcomes[0]
