"""Defines the interface of a place where trials run: this machine or a cluster."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, Protocol

from apriori_lab.cluster.operations.deploy import PACKAGE
from apriori_lab.experiments.suite.model import Setup
from apriori_lab.places import fingerprint

# A trial's command, time-out and identity, in the form that `trial_queue` reads.
type QueuedTrial = dict[str, Any]
# How a trial ended, in the form that is stored. Only a finished trial has a "record".
type Outcome = dict[str, Any]

# Without a cluster, these take the place of the Spark and Hadoop engines.
EMBEDDED_ENGINES = {"spark": "embedded Spark", "hadoop": "mrjob's local runner"}


class RunTarget(Protocol):
    code: str  # This is the fingerprint of the mining library.
    description: dict[str, Any]  # Results from targets with different descriptions never mix.
    workers: int | None  # This is None if any number of workers may be asked for.
    memory: int  # This is the memory of one machine, in MiB.

    def announce(self, engines: Collection[str]) -> str:
        """A sentence that tells the user where the trials will run."""

    def slots(self, setup: Setup) -> int:
        """The number of tasks that run at once."""

    def caveat(self, setup: Setup, *, workers_vary: bool) -> str:
        """The reason why times on this target do not represent the set-up, or "" if they do."""

    def prepare(self, engines: Collection[str]) -> None:
        """Makes the engines ready, so that no trial's time includes installing or compiling."""

    def stage(self, file: Path) -> str:
        """Makes a file available on the target, and returns its path there."""

    def invocation(self, setup: Setup) -> tuple[list[str], dict[str, str]]:
        """The start of a trial's command line, and the environment variables that it needs."""

    def run(self, setup: Setup, trial: QueuedTrial) -> Outcome:
        """Runs one trial, and waits for it to end."""


def code_version() -> str:
    return fingerprint(PACKAGE)


def encode_queue(
    trials: list[QueuedTrial], *, yarn: str | None = None, deploy_marker: str | None = None
) -> bytes:
    """The content of `queue.json`.

    `yarn` is the ResourceManager's URL. `deploy_marker` is a file that exists for as long as the
    code under test is the deployed code.
    """
    return json.dumps({"trials": trials, "yarn": yarn, "deploy_marker": deploy_marker}).encode()


def threads_for(setup: Setup, cores: int) -> int:
    """Without a cluster, each worker is a thread, up to the number of cores."""
    return min(setup.workers or cores, cores)


def thread_caveat(setup: Setup, cores: int) -> str:
    return f"There are more workers than the {cores} cores." if (setup.workers or 0) > cores else ""
