"""Runs suites as a user would, and makes up results for the tests that need known times."""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import chdir
from dataclasses import asdict

import yaml
from click.testing import CliRunner

from apriori_kit.errors import AprioriError
from apriori_lab.cli import lab
from apriori_lab.experiments.commands import run
from apriori_lab.experiments.execution.local_target import LocalTarget
from apriori_lab.experiments.execution.plan import Overrides, Planner
from apriori_lab.experiments.execution.store import Store
from apriori_lab.experiments.suite.loader import load_suite

_VARIABLES = [option.envvar for option in run.params if option.envvar]


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome


def made_up_record(seconds, *, itemsets=100, jobs=2, kernels=None):
    job = {
        "seconds": seconds / jobs,
        "seconds_generating": 0,
        "seconds_counting": (seconds / 2 if kernels is None else kernels) / jobs,
        "candidates": 10,
        "bytes_shuffled": 1000,
    }
    return {
        **{"seconds": seconds, "jobs": [job] * jobs, "blocks": 2, "ran_on": "this machine"},
        **{"itemsets": itemsets, "itemsets_by_length": {"1": itemsets}, "digest": f"{itemsets:x}"},
        **{"baskets": 1000, "min_count": 10, "versions": {"apriori-kit": "0"}},
    }


class Workspace:
    """A folder with a data file, a suite and its results."""

    def __init__(self, folder):
        self.folder, self.results, self.file = folder, folder / "results", folder / "mine.yml"
        self._variables = dict.fromkeys(_VARIABLES) | {"APRIORI_LAB_STATE": str(folder / "state")}
        self.add_data("small.dat", 1000)

    def add_data(self, name, baskets):
        rng = random.Random(0)
        lines = (" ".join(map(str, rng.sample(range(20), 4))) + "\n" for _ in range(baskets))
        (self.folder / name).write_text("".join(lines))

    def write(self, figures, **top):
        defaults = {"dataset": "small.dat", "support": "2%", "algorithm": "cpa"}
        self.file.write_text(
            yaml.safe_dump({"defaults": defaults, "figures": figures, **top}, sort_keys=False)
        )

    def start(self):
        """Starts the suite in a process of its own, which the test can kill."""
        return subprocess.Popen(
            [sys.executable, "-m", "apriori_lab", "run", "--suite", self.file],
            cwd=self.folder,
            env={k: v for k, v in (os.environ | self._variables).items() if v is not None},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *arguments, code=0, command="run"):
        """Calls `apriori-lab` in this process, and returns its output and error message."""
        with chdir(self.folder):
            arguments = [command, "--suite", str(self.file), *arguments]
            result = CliRunner().invoke(lab, arguments, env=self._variables)
        output, exit_code = result.output, result.exit_code
        if isinstance(result.exception, AprioriError):
            output, exit_code = f"{output}{result.exception}", result.exception.exit_code
        elif isinstance(result.exception, Exception):
            raise result.exception
        assert exit_code == code, output
        return output

    def stored(self):
        files = self.results.glob("*/*/runs/*.json")
        return {file: json.loads(file.read_text()) for file in files}

    def plan(self, target=None, **overrides):
        planner = Planner(target or LocalTarget(), Overrides(**overrides), self.folder)
        return planner.plan(load_suite(str(self.file)))

    def make_up(self, outcomes, *, label="made-up", **overrides):
        """Stores what `outcomes` gives for each set-up: a list of seconds, records or endings."""
        target, store = LocalTarget(), Store(self.results)
        conditions = {"code": "0", "site": target.description, **asdict(Overrides(**overrides))}
        figures = self.plan(target, **overrides)
        store.save(store.draft(load_suite(str(self.file)), label, conditions, figures))
        for setup in (s for planned in figures for s in planned.setups if not s.skipped):
            for repeat, outcome in enumerate(outcomes(setup.actual), 1):
                ended = isinstance(outcome, str)
                record = outcome if ended or isinstance(outcome, dict) else made_up_record(outcome)
                store.add(
                    {
                        **{"suite": "mine", "label": label, "key": setup.key, "repeat": repeat},
                        **{"setup": asdict(setup.actual), "data_sha256": setup.data_sha256},
                        "conditions": conditions,
                        "ending": outcome if ended else "finished",
                        "record": None if ended else record,
                        "hardware": target.description["hardware"] | {"load": 0},
                        **{"started": "2020-01-01T00:00:00+00:00", "time_out": 60, "elapsed": 1},
                    }
                )
        return store.open("mine", label)
