"""Turns the set-ups that a suite asks for into those that will run on a target, at a scale."""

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
from apriori_lab.experiments.suite.model import SCALING_METRICS, Figure, Setup, Suite
from apriori_lab.places import fingerprint

# Scaling never takes a block's minimum count below this. Near 1, every subset would be frequent.
THRESHOLD_FLOOR = 5


@dataclass(frozen=True)
class Overrides:
    """The options of the command that change every set-up of a suite."""

    scale: float = 1.0
    engine: str | None = None
    memory: str | None = None


@dataclass(frozen=True)
class PlannedSetup:
    """A set-up as the suite asked for it, and as it actually runs."""

    asked: Setup
    actual: Setup
    key: str = ""  # Set-ups with the same key share their trials.
    data_sha256: str = ""
    baskets: int = 0
    slots: int = 1
    caveat: str = ""  # If not empty, this says why its times do not represent `asked`.
    advised: bool = False  # Algorithm 12 advises this algorithm and engine.
    skipped: str = ""  # If not empty, this says why it cannot run.


@dataclass(frozen=True)
class PlannedFigure:
    figure: Figure
    setups: list[PlannedSetup]


class Planner:
    def __init__(self, target: RunTarget, overrides: Overrides, data_folder: Path | None) -> None:
        self._target, self._overrides, self._data_folder = target, overrides, data_folder
        self._data = cache(self._obtain)
        self.files_by_sha256: dict[str, Path] = {}

    def plan(self, suite: Suite) -> list[PlannedFigure]:
        return [self._plan_figure(figure, setups) for figure, setups in suite.figures]

    def _plan_figure(self, figure: Figure, setups: list[Setup]) -> PlannedFigure:
        def group(setup: Setup) -> object:
            """Set-ups whose times are compared form a group, which must share one support."""
            return setup.support, None if figure.show in SCALING_METRICS else setup.dataset

        supports: dict[object, float] = defaultdict(float)
        for setup in setups:
            if isinstance(data := self._data(setup.dataset, setup.seed), Data):
                supports[group(setup)] = max(supports[group(setup)], floored_support(setup, data))
        vary = len({setup.workers for setup in setups} - {None}) > 1
        planned = [self._plan_setup(figure, each, supports[group(each)], vary) for each in setups]
        return PlannedFigure(figure, planned)

    def _plan_setup(
        self, figure: Figure, asked: Setup, support: float, workers_vary: bool
    ) -> PlannedSetup:
        target, overrides = self._target, self._overrides
        actual = replace(
            asked,
            support=support or asked.support,
            engine=overrides.engine or asked.engine,
            memory=overrides.memory or asked.memory,
            lines_per_map=asked.lines_per_map
            and _scale_lines(asked.lines_per_map, overrides.scale),
        )
        data = self._data(asked.dataset, asked.seed)
        if isinstance(data, str):
            return PlannedSetup(asked, actual, skipped=data)
        caveat = target.caveat(actual, workers_vary=workers_vary)
        if target.workers and actual.engine != "local" and (actual.workers or 0) > target.workers:
            caveat = f"It needs {actual.workers} workers, and the cluster has {target.workers}."
            if workers_vary:
                return PlannedSetup(asked, actual, skipped=caveat)
            actual = replace(actual, workers=target.workers)
        if actual.engine != asked.engine:
            caveat = f"It ran on the {actual.engine} engine, not on {asked.engine}."
        slots = target.slots(actual)
        return PlannedSetup(
            asked,
            actual,
            key=_key(actual, data, slots),
            data_sha256=data.sha256,
            baskets=data.baskets,
            slots=slots,
            caveat=caveat,
            advised=figure.show == "advice"
            and datasets.advice(data, actual.support, target.memory, target.code)
            == (asked.algorithm, asked.engine),
        )

    def _obtain(self, name: str, seed: int) -> Data | str:
        """Returns a data set, or the reason why it is unavailable."""
        scale, folder = self._overrides.scale, self._data_folder
        try:
            data = datasets.obtain(name, seed=seed, scale=scale, folder=folder)
        except UnavailableError as error:
            return str(error)
        self.files_by_sha256[data.sha256] = data.file
        return data


def floored_support(setup: Setup, data: Data) -> float:
    """The set-up's support, raised if scaling has made a block's minimum count too low.

    That count stays at `THRESHOLD_FLOOR`, or at its unscaled value if that is lower.
    """
    blocks = setup.blocks(data.baskets_unscaled) or 1
    least = min(THRESHOLD_FLOOR * blocks, setup.support * data.baskets_unscaled) / data.baskets
    is_low = data.baskets < data.baskets_unscaled and least > setup.support
    return min(1.0, float(f"{least:.3g}")) if is_low else setup.support


def _scale_lines(lines: int, scale: float) -> int:
    """Scales the lines of a block, rounding up so that the number of blocks does not grow."""
    return math.ceil(round(lines * scale, 6))


def _key(setup: Setup, data: Data, slots: int) -> str:
    """A fingerprint of what a trial depends on. Files count by their content, not their path."""
    user = setup.user_algorithm()
    identity = asdict(setup) | {
        "dataset": data.sha256,
        "seed": None,
        "algorithm": (file_hash(user[0]), user[1]) if user else setup.algorithm,
        "workers": None if setup.engine == "local" else setup.workers,
        "slots": slots,
    }
    return fingerprint(json.dumps(identity, sort_keys=True))
