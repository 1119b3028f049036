"""Runs the trials that a version lacks: a warm-up, then rounds of one trial for each set-up."""

import statistics
from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import click
from tabulate import tabulate

from apriori_kit.errors import RunError
from apriori_lab.experiments.execution.cluster_target import ClusterTarget
from apriori_lab.experiments.execution.plan import PlannedFigure, PlannedSetup
from apriori_lab.experiments.execution.store import Store, Version
from apriori_lab.experiments.execution.targets import Outcome, QueuedTrial, RunTarget
from apriori_lab.experiments.execution.trial_queue import FAILED, FINISHED
from apriori_lab.experiments.suite.model import Setup, percent

_WARM_UP = 0  # A warm-up has this trial number, and is not stored.
_WARM_UP_SECONDS = 600


class Trial(NamedTuple):
    """One repeat of a set-up. Its trials are numbered from 1."""

    setup: PlannedSetup
    number: int


def say(text: str) -> None:
    click.echo(text, err=True)


def keep_outcome(store: Store, outcome: Outcome) -> None:
    """Stores a trial's outcome, and then raises RunError with its cause if the trial failed."""
    if outcome["repeat"] != _WARM_UP:
        store.add(outcome)
    if outcome["ending"] == FAILED:
        error = outcome.get("error")
        cause = error["message"] if error else "\n".join(outcome["log"].splitlines()[-12:])
        raise RunError(f"The suite stopped at {outcome['about']}:\n{cause or 'It gave no reason.'}")


class Runner:
    def __init__(
        self,
        target: RunTarget,
        store: Store,
        version: Version,
        *,
        figures: list[PlannedFigure],
        files_by_sha256: dict[str, Path],
        time_out: float,
    ) -> None:
        self._target, self._store, self._version = target, store, version
        self._figures, self._files, self._time_out = figures, files_by_sha256, time_out

    def pending(self, figures: list[PlannedFigure] | None = None) -> list[Trial]:
        """The trials that are still to run, in the order in which they will."""
        trials = {
            (setup.key, number): Trial(setup, number)
            for planned in figures or self._figures
            for setup in planned.setups
            for number in range(1, planned.figure.repeats + 1)
            if not setup.skipped and self._version.needs(setup.key, number, self._time_out)
        }
        # Sorting a round by workers lets the cluster pause and resume them as seldom as possible.
        return sorted(trials.values(), key=lambda t: (t.number, -(t.setup.actual.workers or 2**31)))

    def show_plan(self) -> None:
        rows = [
            [p.figure.name, p.figure.title, len(p.setups), p.figure.repeats, len(self.pending([p]))]
            for p in self._figures
        ]
        say(tabulate(rows, ["figure", "", "set-ups", "repeats", "trials to run"]) + "\n")
        setups = [setup for planned in self._figures for setup in planned.setups]
        for reason in dict.fromkeys(setup.skipped for setup in setups if setup.skipped):
            say(f"Skipping {sum(setup.skipped == reason for setup in setups)} set-ups: {reason}")
        if raised := {s.asked.support for s in setups if s.actual.support > s.asked.support}:
            supports = ", ".join(map(percent, sorted(raised)))
            say(f"At this scale, supports of {supports} are raised where blocks are too small.")
        say(self._target.announce({setup.actual.engine for setup in setups}))
        say(f"Trials to run: {len(self.pending()):,}. The results go to {self._version.folder}.")

    def run(self) -> None:
        if not (trials := self.pending()):
            return
        for warm_up in self._prepare(trials):
            say(f"Warming up {warm_up.setup.actual.engine}")
            self._run_trial(warm_up)
        done = 0
        while trials:
            trial, done = trials[0], done + 1
            progress = f"[{done}/{done + len(trials) - 1}] {trial.setup.actual}: "
            click.echo(progress, nl=False, err=True)
            try:
                outcome = self._run_trial(trial)
            except BaseException:
                say("stopped")
                raise
            self._version.add(outcome)
            trials = self.pending()
            ending = outcome["ending"]
            result = f"{outcome['record']['seconds']:.2f} s" if ending == FINISHED else ending
            say(f"{result}{f'; about {self._time_left(trials)} left' if trials else ''}")

    def detach(self, target: ClusterTarget) -> None:
        """Hands the master every trial that uses all workers. It cannot pause workers itself."""
        pending = self.pending()
        if trials := [trial for trial in pending if not target.pauses_for(trial.setup.actual)]:
            target.detach([self._queued(trial) for trial in [*self._prepare(trials), *trials]])
            say(
                f"The master now runs {len(trials):,} trials on its own. The same command without "
                "--detach collects them, and --stop ends them."
            )
        if left := len(pending) - len(trials):
            say(f"{left:,} trials need some workers paused, so they run only without --detach.")

    def _run_trial(self, trial: Trial) -> Outcome:
        outcome = self._target.run(trial.setup.actual, self._queued(trial))
        keep_outcome(self._store, outcome)
        return outcome

    def _prepare(self, trials: list[Trial]) -> list[Trial]:
        """Prepares the target, and returns a warm-up for each engine on its smallest data set."""
        by_size = sorted((trial.setup for trial in trials), key=lambda setup: -setup.baskets)
        smallest = {setup.actual.engine: setup for setup in by_size}
        self._target.prepare(smallest)
        return [
            Trial(
                replace(s, key=engine, actual=Setup(s.actual.dataset, 1, "cpa", engine)), _WARM_UP
            )
            for engine, s in smallest.items()
        ]

    def _queued(self, trial: Trial) -> QueuedTrial:
        setup, version = trial.setup, self._version
        keywords = setup.actual.keywords()
        if user := setup.actual.user_algorithm():
            keywords["algorithm"] = f"{self._target.stage(user[0])}:{user[1]}"
        command, environment = self._target.invocation(setup.actual)
        command.append(self._target.stage(self._files[setup.data_sha256]))
        command += [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]
        if is_warm_up := trial.number == _WARM_UP:
            command.append("--max-length=1")
        about = f"the warm-up of {setup.actual.engine}" if is_warm_up else str(setup.actual)
        return {
            "name": f"{version.label}-{setup.key}-{trial.number}",
            "key": setup.key,
            "command": command,
            "environment": environment,
            "time_out": _WARM_UP_SECONDS if is_warm_up else self._time_out,
            # The queue copies these fields into the trial's outcome.
            "identity": {
                "suite": version.folder.parent.name,
                "label": version.label,
                "key": setup.key,
                "repeat": trial.number,
                "about": about,
                "setup": asdict(setup.actual),
                "data_sha256": setup.data_sha256,
                "conditions": version.conditions,
            },
        }

    def _time_left(self, trials: list[Trial]) -> str:
        """Estimates each trial from the earlier trials of its set-up, or else of its engine."""
        by_key, by_engine = defaultdict(list), defaultdict(list)
        for key, outcomes in self._version.outcomes_by_key.items():
            for outcome in outcomes.values():
                by_key[key].append(outcome["elapsed"])
                by_engine[outcome["setup"]["engine"]].append(outcome["elapsed"])
        slowest = max(by_engine.values(), key=statistics.fmean)
        seconds = sum(
            statistics.fmean(by_key[setup.key] or by_engine[setup.actual.engine] or slowest)
            for setup, _ in trials
        )
        if seconds < 90:
            return f"{seconds:.0f} s"
        return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
