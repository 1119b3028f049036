"""From what a suite asks for to what will run here, at this scale."""

import json
import math
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from pooch import file_hash

from apriori_lab.experiments.data import datasets
from apriori_lab.experiments.data.datasets import Data
from apriori_lab.experiments.data.public import UnavailableError
from apriori_lab.experiments.execution.targets import RunTarget
from apriori_lab.experiments.suite.model import GAINS, Figure, Setup, Suite
from apriori_lab.places import fingerprint

# Shrinking never takes a block's threshold below this: near 1, every subset is frequent there.
THRESHOLD_FLOOR = 5


@dataclass(frozen=True)
class Overrides:
    scale: float = 1.0
    engine: str | None = None
    memory: str | None = None


@dataclass(frozen=True)
class Trial:
    """One mark in a figure. Those with the same key share their runs."""

    asked: Setup
    run: Setup
    key: str = ""
    data_sha256: str = ""
    baskets: int = 0
    slots: int = 1
    doubt: str = ""  # why its time is not that of the set-up asked for
    advised: bool = False
    skipped: str = ""


@dataclass(frozen=True)
class Planned:
    figure: Figure
    trials: list[Trial]


class Planner:
    def __init__(self, site: RunTarget, overrides: Overrides, data_folder: Path | None) -> None:
        self._site, self._overrides, self._data_folder = site, overrides, data_folder
        self._data = cache(self._obtain)
        self.files: dict[str, Path] = {}  # by their digests

    def plan(self, suite: Suite) -> list[Planned]:
        return [Planned(figure, self._trials(figure, setups)) for figure, setups in suite.figures]

    def _trials(self, figure: Figure, setups: list[Setup]) -> list[Trial]:
        def group(setup: Setup) -> object:
            """Set-ups whose times are compared must keep one support."""
            return setup.support, None if figure.show in GAINS else setup.dataset

        supports: dict[object, float] = defaultdict(float)
        for setup in setups:
            if isinstance(data := self._data(setup.dataset, setup.seed), Data):
                supports[group(setup)] = max(supports[group(setup)], floored_support(setup, data))
        vary = len({setup.workers for setup in setups} - {None}) > 1
        return [self._trial(figure, setup, supports[group(setup)], vary) for setup in setups]

    def _trial(self, figure: Figure, asked: Setup, support: float, workers_vary: bool) -> Trial:
        site, chosen = self._site, self._overrides
        run = replace(
            asked,
            support=support or asked.support,
            engine=chosen.engine or asked.engine,
            memory=chosen.memory or asked.memory,
            lines_per_map=asked.lines_per_map and _shrunk(asked.lines_per_map, chosen.scale),
        )
        data = self._data(asked.dataset, asked.seed)
        if isinstance(data, str):
            return Trial(asked, run, skipped=data)
        doubt = site.caveat(run, workers_vary=workers_vary)
        if site.workers and run.engine != "local" and (run.workers or 0) > site.workers:
            doubt = f"It needs {run.workers} workers, and the cluster has {site.workers}."
            if workers_vary:
                return Trial(asked, run, skipped=doubt)
            run = replace(run, workers=site.workers)
        if run.engine != asked.engine:
            doubt = f"It ran on the {run.engine} engine, not on {asked.engine}."
        slots = site.slots(run)
        return Trial(
            asked,
            run,
            key=_key(run, data, slots),
            data_sha256=data.sha256,
            baskets=data.baskets,
            slots=slots,
            doubt=doubt,
            advised=figure.show == "advice"
            and datasets.advice(data, run.support, site.memory, site.code)
            == (asked.algorithm, asked.engine),
        )

    def _obtain(self, name: str, seed: int) -> Data | str:
        """The data, or why it cannot be had."""
        scale, folder = self._overrides.scale, self._data_folder
        try:
            data = datasets.obtain(name, seed=seed, scale=scale, folder=folder)
        except UnavailableError as error:
            return str(error)
        self.files[data.sha256] = data.file
        return data


def floored_support(setup: Setup, data: Data) -> float:
    """Raised, if the scale takes a block's threshold below both the floor and its unscaled self."""
    blocks = setup.blocks(data.baskets_unscaled) or 1
    least = min(THRESHOLD_FLOOR * blocks, setup.support * data.baskets_unscaled) / data.baskets
    is_low = data.baskets < data.baskets_unscaled and least > setup.support
    return min(1.0, float(f"{least:.3g}")) if is_low else setup.support


def _shrunk(lines: int, scale: float) -> int:
    """Rounded up, so that the number of blocks does not grow."""
    return math.ceil(round(lines * scale, 6))


def _key(run: Setup, data: Data, slots: int) -> str:
    """Made of contents, not of paths. Workers count only through what they change."""
    own = run.own_algorithm()
    identity = asdict(run) | {
        "dataset": data.sha256,
        "seed": None,
        "algorithm": (file_hash(own[0]), own[1]) if own else run.algorithm,
        "workers": None if run.engine == "local" else run.workers,
        "slots": slots,
    }
    return fingerprint(json.dumps(identity, sort_keys=True))
