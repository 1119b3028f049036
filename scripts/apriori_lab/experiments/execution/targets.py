"""Where runs take place, and the site that is this machine."""

import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Collection
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

from apriori_kit.concurrency.parallel import usable_cores
from apriori_kit.errors import RunError
from apriori_lab.cluster.node import attached
from apriori_lab.cluster.operations.deploy import PACKAGE
from apriori_lab.cluster.runtime.conda import local_java
from apriori_lab.experiments.data.datasets import APRIORI_KIT
from apriori_lab.experiments.execution import trial_queue
from apriori_lab.experiments.suite.model import Setup
from apriori_lab.places import fingerprint

QueuedTrial = dict[str, Any]  # what `attempt` is to run
Outcome = dict[str, Any]  # what came of it, as it is stored

_LIBRARIES = ("apriori-kit", "numba", "numpy", "pyarrow", "pyspark", "mrjob")
# With any of these, an engine would look for somebody else's cluster.
_CLUSTER_VARIABLES = ("HADOOP_", "YARN_", "SPARK_", "PYSPARK_")
STAND_INS = {"spark": "embedded Spark", "hadoop": "mrjob's own runner"}


class RunTarget(Protocol):
    code: str
    description: dict[str, Any]  # results are kept apart if it differs
    workers: int | None  # None where there is no limit
    memory: int  # of one machine, in MiB

    def announce(self, engines: Collection[str]) -> str: ...

    def slots(self, setup: Setup) -> int:
        """The tasks that run at once."""

    def caveat(self, setup: Setup, *, workers_vary: bool) -> str:
        """Why its time says nothing about the set-up that it stands for, or ""."""

    def prepare(self, engines: Collection[str]) -> None: ...

    def stage(self, file: Path) -> str:
        """Makes a file readable by the command, and returns its path there."""

    def invocation(self, setup: Setup) -> tuple[list[str], dict[str, str]]:
        """The start of the command, and what it needs in its environment."""

    def run(self, setup: Setup, trial: QueuedTrial) -> Outcome: ...


def code_version() -> str:
    return fingerprint(PACKAGE)


def encode_queue(
    trials: list[QueuedTrial], *, yarn: str | None = None, deploy_marker: str | None = None
) -> bytes:
    return json.dumps({"trials": trials, "yarn": yarn, "deploy_marker": deploy_marker}).encode()


def threads_for(setup: Setup, cores: int) -> int:
    """Off the cluster a worker is a thread, and more threads than cores would only take turns."""
    return min(setup.workers or cores, cores)


def thread_caveat(setup: Setup, cores: int) -> str:
    return f"There are more workers than the {cores} cores." if (setup.workers or 0) > cores else ""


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
        # The runs have a folder of their own, where a relative path would lead elsewhere.
        if paths := self._environment.get("PYTHONPATH"):
            absolute = (str(Path(path).absolute()) for path in paths.split(os.pathsep))
            self._environment["PYTHONPATH"] = os.pathsep.join(absolute)

    def announce(self, engines: Collection[str]) -> str:
        if stand_ins := [name for engine, name in STAND_INS.items() if engine in engines]:
            return f"No cluster is up, so this runs on {' and '.join(stand_ins)}."
        return "This runs on this machine."

    def slots(self, setup: Setup) -> int:
        return threads_for(setup, self._cores)

    def caveat(self, setup: Setup, *, workers_vary: bool) -> str:
        if setup.engine in STAND_INS:
            return f"It ran on {STAND_INS[setup.engine]}, not on a cluster."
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
            # However this process ends, the pipe closes, and `attached` then stops the run.
            command = [*python, attached.__file__, scratch]
            command += [*python, trial_queue.__file__, "run", str(folder)]
            with subprocess.Popen(
                command, stdin=subprocess.PIPE, env=self._environment, start_new_session=True
            ) as attendant:
                try:
                    attendant.wait()
                except KeyboardInterrupt:
                    attendant.communicate()
                    raise
            outcomes: list[Outcome] = list(trial_queue.collect(folder)["outcomes"].values())
        if not outcomes:
            raise RunError(f"{setup} was stopped from outside. Run the suite again to go on.")
        if code_version() != self.code:
            raise RunError(
                "The code of apriori_kit changed while the suite ran.\n"
                "Run it again: the new code's results are kept apart from the old."
            )
        return outcomes[0]
