"""Borgelt's rules, whose consequents have one item. It is asked for confidence and lift only."""

from collections.abc import Callable
from typing import Any

from benchmarks.contenders import CONFIDENCE, Task, pyfim
from benchmarks.timing.answers import Answer

Result = list[tuple[int, tuple[int, ...], int, float, float]]


def prepare(task: Task) -> Callable[[], Any]:
    # Mode "o" takes the support of the whole rule, not of its antecedent.
    asked = {"conf": 100 * CONFIDENCE, "zmin": 2, "report": "acl", "mode": "o"}
    return pyfim.prepare(task._replace(kind="rules"), **asked)


def answer(result: Result) -> Answer:
    counts = [rule[2] for rule in result]
    sides = [rule[1] for rule in result], [rule[:1] for rule in result]
    return Answer.of_rules(*(Answer.of_tuples(side, counts) for side in sides))
