"""Reads a suite's YAML file, and reports a mistake with its line before anything runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from apriori_kit.errors import InputError
from apriori_kit.mining.request import ItemsetRequest
from apriori_kit.options.thresholds import parse_support
from apriori_lab.experiments.data import datasets
from apriori_lab.experiments.suite.model import (
    SCALING_METRICS,
    Claim,
    Figure,
    Setup,
    Suite,
    as_list,
    expand,
    matches,
    selectors_of,
)
from apriori_lab.places import ASSETS

BUNDLED = ASSETS / "jobs" / "suites"
_SCHEMA = Path(__file__).with_name("schema.yml")
_TESTS = ("order", "best", "worst", "tie", "ratios", "about", "between", "ends")
_DEFAULT_TIME_OUT = 3600
_KNOWN_AFTER_RUNNING = ("blocks", "job", "advised", "itemsets")
_DEFAULT_AXES = {
    "jobs": ["job"],
    "speed_up": ["workers"],
    "scale_up": ["workers"],
    "size_up": ["dataset"],
}

type KeyPath = Sequence[str | int]


class _MistakeError(Exception):
    def __init__(self, path: KeyPath, message: str) -> None:
        self.path, self.message = path, message


def load_suite(name_or_path: str) -> Suite:
    bundled = {file.stem: file for file in sorted(BUNDLED.glob("*.yml"))}
    file = bundled.get(name_or_path, Path(name_or_path))
    if not file.is_file():
        raise InputError(
            f"There is no suite {name_or_path}. Use {', '.join(bundled)} or a YAML file."
        )
    try:
        tree, document = yaml.compose(file.read_bytes()), yaml.safe_load(file.read_bytes())
        _refuse_repeated_keys(tree, set())
        _check_schema(document)
        figures = [_figure(name, document, file.parent) for name in document["figures"]]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{file}, line {line}: {error.problem}.") from error
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not a YAML file.") from error
    except _MistakeError as error:
        path = ".".join(map(str, error.path)) or "the top"
        line = _line_of(tree, error.path)
        raise InputError(f"{file}, line {line}, at {path}: {error.message}") from None
    title, time_out = document.get("title", file.stem), document.get("time_out", _DEFAULT_TIME_OUT)
    return Suite(file.stem, title, time_out, figures, list(document["figures"]))


@cache
def _validator() -> jsonschema.Draft202012Validator:
    return jsonschema.Draft202012Validator(yaml.safe_load(_SCHEMA.read_bytes()))


def _check_schema(document: Any) -> None:
    errors = sorted(_validator().iter_errors(document), key=lambda e: e.validator == "required")
    for error in errors:
        schema: Any = error.schema
        if error.validator != "additionalProperties":
            raise _MistakeError(error.absolute_path, f"{error.message}.")
        known = list(schema["properties"])
        key = next(key for key in error.instance if key not in known)
        ways = get_close_matches(str(key), known, 1) or known
        raise _MistakeError([*error.absolute_path, key], f"Unknown key. Use {', '.join(ways)}.")


def _figure(name: str, document: dict[str, Any], folder: Path) -> tuple[Figure, list[Setup]]:
    given, path = document["figures"][name], ["figures", name]
    show = given.get("show", "time")
    figure = Figure(
        name=name,
        title=given.get("title", ""),
        note=given.get("note", ""),
        show=show,
        x=given.get("x") or _DEFAULT_AXES.get(show, ["dataset", "support"]),
        repeats=given.get("repeats", document.get("repeats", 3)),
        claims=given.get("claims", []),
        aside=document.get("aside", []),
        unlike=document.get("unlike", ""),
    )
    setups: dict[Setup, None] = {}
    for number, grid in enumerate(given["runs"]):
        with _at([*path, "runs", number]):
            if len({len(as_list(values)) for values in grid.get("zip", {}).values()}) > 1:
                raise InputError("The values under `zip` must be lists of one length.")
            for values in expand(grid, document.get("defaults", {})):
                setups[_setup(values, folder)] = None
    if show in SCALING_METRICS:
        with _at(path):
            _check_series(figure, list(setups))
    for number, claim in enumerate(figure.claims):
        with _at([*path, "claims", number]):
            _check_claim(claim, list(setups))
    return figure, list(setups)


def _setup(values: dict[str, Any], folder: Path) -> Setup:
    for key in ("dataset", "support", "algorithm"):
        if key not in values:
            raise InputError(f"These runs have no {key}. Give one here, or under `defaults`.")
    setup = Setup(**values)
    dataset = datasets.locate(setup.dataset, folder)
    setup = replace(setup, dataset=dataset, support=parse_support(setup.support))
    if user := setup.user_algorithm():
        if not (file := (folder / user[0]).resolve()).is_file():
            raise InputError(f"There is no file {file}. Give a path from the suite's folder.")
        setup = replace(setup, algorithm=f"{file}:{user[1]}")
    ItemsetRequest.of(setup.keywords())
    return setup


def _check_series(figure: Figure, setups: list[Setup]) -> None:
    axes = ["dataset"] if figure.show == "size_up" else ["workers", "blocks"]
    if len(figure.x) != 1 or figure.x[0] not in axes:
        raise InputError(f"{figure.show} needs {' or '.join(f'x: [{x}]' for x in axes)}.")
    for setup in setups:
        if not {"workers": setup.workers, "blocks": setup.blocks(1)}.get(figure.x[0], True):
            raise InputError(f"{setup} does not set its {figure.x[0]}, which is the x axis.")


def _check_claim(claim: Claim, setups: list[Setup]) -> None:
    if sum(test in claim for test in _TESTS) != 1:
        raise InputError(f"A claim has exactly one of {', '.join(_TESTS)}.")
    if claim.get("between") == [None, None]:
        raise InputError("`between` needs a lower or an upper bound.")
    for selector in [claim.get("where", {}), *selectors_of(claim)]:
        if isinstance(selector, dict):
            selector = {k: v for k, v in selector.items() if k not in _KNOWN_AFTER_RUNNING}
        if not any(matches(selector, setup.attributes()) for setup in setups):
            raise InputError(f"No run of this figure matches {selector}.")


@contextmanager
def _at(path: KeyPath) -> Iterator[None]:
    """Attaches the path of a key in the file to any InputError that the block raises."""
    try:
        yield
    except InputError as error:
        raise _MistakeError(path, str(error)) from error


def _refuse_repeated_keys(node: yaml.Node | None, seen: set[int]) -> None:
    """Refuses a key that is given twice, since PyYAML would silently keep the last value."""
    if not isinstance(node, yaml.CollectionNode) or id(node) in seen:
        return
    seen.add(id(node))
    keys = []
    for child in node.value:
        if isinstance(node, yaml.MappingNode):
            key, child = child
            if key.value in keys:
                problem = f"the key {key.value} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            keys.append(key.value)
        _refuse_repeated_keys(child, seen)


def _line_of(node: yaml.Node | None, path: KeyPath) -> int:
    line = 0
    for step in path:
        if isinstance(node, yaml.SequenceNode):
            start = node = node.value[step]
        elif isinstance(node, yaml.MappingNode):
            pairs = (pair for pair in node.value if pair[0].value == str(step))
            start, node = next(pairs, (node, None))  # A merged key has no node here.
        else:
            break
        line = start.start_mark.line
    return line + 1
