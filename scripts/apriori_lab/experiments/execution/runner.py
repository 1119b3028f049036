"""Runs what a version still lacks: a warm-up, then a round of every trial for each repeat."""

import statistics
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import click
from tabulate import tabulate

from apriori_kit.errors import RunError
from apriori_lab.experiments.execution.cluster_target import ClusterTarget
from apriori_lab.experiments.execution.plan import Planned, Trial
from apriori_lab.experiments.execution.store import Store, Version
from apriori_lab.experiments.execution.targets import Outcome, QueuedTrial, RunTarget
from apriori_lab.experiments.execution.trial_queue import FAILED
from apriori_lab.experiments.suite.model import Setup, percent

WARM_UP = 0  # in place of a repeat's number
_WARM_UP_SECONDS = 600


class Turn(NamedTuple):
    trial: Trial
    repeat: int


def say(text: str) -> None:
    click.echo(text, err=True)


def keep_outcome(store: Store, entry: Outcome) -> None:
    """A failure that is not a result is reported, and left to be tried again."""
    if entry["ending"] == FAILED:
        cause = "\n".join(entry["log"].splitlines()[-12:]) or "It gave no reason."
        raise RunError(f"The suite stopped at {entry['about']}:\n{cause}")
    if entry["repeat"] != WARM_UP:
        store.add(entry)


class Runner:
    def __init__(
        self,
        site: RunTarget,
        store: Store,
        version: Version,
        *,
        figures: list[Planned],
        files: dict[str, Path],
        time_out: float,
    ) -> None:
        self._site, self._store, self._version = site, store, version
        self._figures, self._files, self._time_out = figures, files, time_out

    def pending(self, figures: list[Planned] | None = None) -> list[Turn]:
        turns = {
            (trial.key, repeat): Turn(trial, repeat)
            for planned in figures or self._figures
            for trial in planned.trials
            for repeat in range(1, planned.figure.repeats + 1)
            if not trial.skipped and self._version.needs(trial.key, repeat, self._time_out)
        }
        # Within a round, the cluster changes its number of workers as seldom as it can.
        return sorted(turns.values(), key=lambda t: (t.repeat, -(t.trial.run.workers or 2**31)))

    def show_plan(self) -> None:
        rows = [
            [p.figure.name, p.figure.title, len(p.trials), p.figure.repeats, len(self.pending([p]))]
            for p in self._figures
        ]
        say(tabulate(rows, ["figure", "", "set-ups", "repeats", "runs to make"]) + "\n")
        trials = [trial for planned in self._figures for trial in planned.trials]
        for reason in dict.fromkeys(trial.skipped for trial in trials if trial.skipped):
            say(f"Skipping {sum(trial.skipped == reason for trial in trials)} set-ups: {reason}")
        if raised := sorted({t.asked.support for t in trials if t.run.support > t.asked.support}):
            supports = ", ".join(map(percent, raised))
            say(f"At this scale, supports of {supports} are raised where blocks are too small.")
        say(self._site.announce({trial.run.engine for trial in trials}))
        say(f"Runs to make: {len(self.pending()):,}. The results go to {self._version.folder}.")

    def run(self) -> None:
        if not (turns := self.pending()):
            return
        for turn in self._begin(turns):
            say(f"Warming up {turn.trial.run.engine}")
            keep_outcome(self._store, self._site.run(turn.trial.run, self._order(turn)))
        done = 0
        while turns:
            turn, done = turns[0], done + 1
            click.echo(f"[{done}/{done + len(turns) - 1}] {turn.trial.run}: ", nl=False, err=True)
            try:
                entry = self._site.run(turn.trial.run, self._order(turn))
                keep_outcome(self._store, entry)
            except BaseException:
                say("stopped")
                raise
            self._version.note(entry)
            turns = self.pending()
            result = f"{entry['record']['seconds']:.2f} s" if entry["record"] else entry["ending"]
            say(f"{result}{f'; about {self._time_left(turns)} left' if turns else ''}")

    def detach(self, site: ClusterTarget) -> None:
        """The master cannot pause its workers, so runs on fewer than all of them are left."""
        pending = self.pending()
        if turns := [turn for turn in pending if not site.pauses_for(turn.trial.run)]:
            site.detach([self._order(turn) for turn in [*self._begin(turns), *turns]])
            say(
                f"The master now makes {len(turns):,} runs on its own. The same command without "
                "--detach collects them, and --stop ends them."
            )
        if left := len(pending) - len(turns):
            say(f"{left:,} runs pause some workers, which takes a run without --detach.")

    def _begin(self, turns: list[Turn]) -> list[Turn]:
        """Readies the site. Returns the warm-ups: each engine counts the smallest set's items."""
        by_size = sorted((turn.trial for turn in turns), key=lambda trial: -trial.baskets)
        smallest = {trial.run.engine: trial for trial in by_size}
        self._site.prepare(smallest)
        return [
            Turn(
                replace(trial, key=engine, run=Setup(trial.run.dataset, 1, "cpa", engine)), WARM_UP
            )
            for engine, trial in smallest.items()
        ]

    def _order(self, turn: Turn) -> QueuedTrial:
        trial, version = turn.trial, self._version
        keywords = trial.run.keywords()
        if own := trial.run.own_algorithm():
            keywords["algorithm"] = f"{self._site.stage(own[0])}:{own[1]}"
        command, environment = self._site.invocation(trial.run)
        command.append(self._site.stage(self._files[trial.data_sha256]))
        command += [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]
        if is_warm_up := turn.repeat == WARM_UP:
            command.append("--max-length=1")
        return {
            "name": f"{version.label}-{trial.key}-{turn.repeat}",
            "key": trial.key,
            "command": command,
            "environment": environment,
            "time_out": _WARM_UP_SECONDS if is_warm_up else self._time_out,
            "entry": {
                "suite": version.folder.parent.name,
                "label": version.label,
                "key": trial.key,
                "repeat": turn.repeat,
                "about": f"the warm-up of {trial.run.engine}" if is_warm_up else str(trial.run),
                "setup": asdict(trial.run),
                "data_sha256": trial.data_sha256,
                "conditions": version.conditions,
            },
        }

    def _time_left(self, turns: list[Turn]) -> str:
        """Each run is taken to last as its earlier repeats did, or else as its engine's runs."""
        by_key = {
            k: [e["elapsed"] for e in runs.values()] for k, runs in self._version.runs.items()
        }
        by_engine: dict[str, list[float]] = {}
        for runs in self._version.runs.values():
            for entry in runs.values():
                by_engine.setdefault(entry["setup"]["engine"], []).append(entry["elapsed"])
        usual = {engine: statistics.fmean(times) for engine, times in by_engine.items()}
        seconds = sum(
            statistics.fmean(by_key[trial.key])
            if by_key.get(trial.key)
            else usual.get(trial.run.engine, max(usual.values()))
            for trial, _ in turns
        )
        if seconds < 90:
            return f"{seconds:.0f} s"
        return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
