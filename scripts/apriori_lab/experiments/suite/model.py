"""Defines a suite: its figures, each with the set-ups to run and the claims to test."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from apriori_kit.errors import InputError
from apriori_kit.options.thresholds import parse_support

type Claim = dict[str, Any]
type Selector = str | dict[str, Any]

# These metrics compare each time in a series with the series' first time.
SCALING_METRICS = {"speed_up": "SpeedUp", "size_up": "SizeUp", "scale_up": "ScaleUp"}
_FLAGS = ("algorithm", "engine", "counter", "maps", "reduces", "lines_per_map", "memory")


@dataclass(frozen=True)
class Setup:
    """The data, support, algorithm and settings of one run."""

    dataset: str
    support: float
    algorithm: str
    engine: str = "local"
    seed: int = 1
    counter: str | None = None
    workers: int | None = None
    maps: int | None = None
    reduces: int | None = None
    lines_per_map: int | None = None
    memory: str | None = None

    def __str__(self) -> str:
        parts = ["{algorithm} on {engine}, {dataset}".format_map(self.attributes())]
        parts[0] += f" at {percent(self.support)}"
        for name in ("counter", "workers", "maps", "lines_per_map"):
            if value := getattr(self, name):
                parts.append(f"{name} {value}")
        return ", ".join(parts)

    def attributes(self) -> dict[str, Any]:
        """The values that claims and figures select by. A user's files appear without folders."""
        names = {key: Path(getattr(self, key)).name for key in ("dataset", "algorithm")}
        return asdict(self) | names

    def keywords(self) -> dict[str, Any]:
        """The set-up as keywords of `apriori_kit.itemsets`."""
        given = {name: getattr(self, name) for name in _FLAGS if getattr(self, name)}
        return {"min_support": self.support, "layout": "baskets", **given}

    def user_algorithm(self) -> tuple[Path, str] | None:
        """The file and function of a `file.py:function` algorithm, or None for a built-in."""
        file, _, function = self.algorithm.rpartition(":")
        return (Path(file), function) if file else None

    def blocks(self, baskets: int) -> int | None:
        """The number of blocks, or None if the engine chooses it."""
        return -(-baskets // self.lines_per_map) if self.lines_per_map else self.maps


@dataclass(frozen=True)
class Figure:
    """A figure's definition. Its fields have the names of the suite file's keys."""

    name: str
    title: str
    note: str
    show: str
    x: list[str]
    repeats: int
    claims: list[Claim]
    aside: list[str]  # These algorithms are drawn, but count only in claims that name them.
    unlike: str  # If not empty, this is the suite's reason why no claim is comparable.


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    time_out: float
    figures: list[tuple[Figure, list[Setup]]]
    figure_names: list[str]  # This includes the figures that `select` has left out.

    def select(self, names: list[str], repeats: int | None, time_out: float | None) -> Suite:
        """Keeps the named figures, or all if none is named, and applies the two overrides."""
        known = {name.lower(): name for name in self.figure_names}
        for name in names:
            if name.lower() not in known:
                choices = ", ".join(self.figure_names)
                raise InputError(f"The suite {self.name} has no figure {name}. Use {choices}.")
        names = [known[name.lower()] for name in names]
        figures = [
            (replace(figure, repeats=repeats or figure.repeats), setups)
            for figure, setups in self.figures
            if not names or figure.name in names
        ]
        return replace(self, figures=figures, time_out=time_out or self.time_out)


def percent(support: float) -> str:
    return f"{support * 100:.4g}%"


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def expand(grid: dict[str, Any], defaults: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yields every combination of a grid's lists with the rows of its `zip`."""
    zipped = grid.get("zip", {})
    crossed = {key: as_list(value) for key, value in (defaults | grid).items() if key != "zip"}
    crossed = {key: values for key, values in crossed.items() if key not in zipped}
    rows = list(zip(*map(as_list, zipped.values()), strict=True)) or [()]
    for row, values in product(rows, product(*crossed.values())):
        yield dict(zip([*zipped, *crossed], row + values, strict=True))


def selectors_of(claim: Claim) -> list[Selector]:
    """The selectors that name what a claim compares."""
    lists = [*claim.get("order", []), *claim.get("tie", []), *claim.get("ratios", {})]
    return [
        *lists,
        *(claim[key] for key in ("best", "worst", "than", "of", "over") if key in claim),
    ]


def matches(selector: Selector, attributes: dict[str, Any]) -> bool:
    """A selector is the name of an algorithm or counter, or maps attributes to allowed values."""
    if isinstance(selector, str):
        return selector in (attributes["algorithm"], attributes["counter"])
    return all(_allows(key, wanted, attributes.get(key)) for key, wanted in selector.items())


def _allows(key: str, wanted: Any, value: Any) -> bool:
    if key == "itemsets":
        low, high = wanted
        return value is not None and (low or 0) <= value and (high is None or value < high)
    allowed = as_list(wanted)
    return value in (map(parse_support, allowed) if key == "support" else allowed)
