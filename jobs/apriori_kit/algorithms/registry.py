"""The algorithms by name. A driver is imported only when it runs, so that `--help` is quick."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from apriori_kit.errors import InputError
from apriori_kit.options.execution import Execution
from apriori_kit.options.naming import option
from apriori_kit.options.query import ItemsetQuery
lazy from apriori_kit.algorithms.depth_first.driver import depth_first
lazy from apriori_kit.algorithms.level_wise import cpa, one_phase, own, passes, yafim
lazy from apriori_kit.algorithms.level_wise.selection import level_by_level
lazy from apriori_kit.algorithms.level_wise.two_phase import drivers as two_phase


@dataclass(frozen=True)
class Algorithm:
    load: Callable[[], Callable[[Any], Any]]  # gives the function from a Run to its Answer
    default_counter: str | None = "auto"  # None if the algorithm has no candidates to count
    has_job_per_level: bool = False
    finds_top_k: bool = False


ALGORITHMS = {
    "depth-first": Algorithm(lambda: depth_first, default_counter=None, finds_top_k=True),
    "imr-apriori-acc": Algorithm(lambda: level_by_level(two_phase.imr_apriori_acc)),
    "dpc": Algorithm(lambda: level_by_level(passes.dpc), has_job_per_level=True),
    "cpa": Algorithm(lambda: level_by_level(cpa.cpa), has_job_per_level=True),
    "hybrid": Algorithm(lambda: level_by_level(two_phase.hybrid)),
    "spc": Algorithm(lambda: level_by_level(passes.spc), has_job_per_level=True),
    "fpc": Algorithm(lambda: level_by_level(passes.fpc), has_job_per_level=True),
    "one-phase": Algorithm(lambda: level_by_level(one_phase.one_phase), default_counter=None),
    "mr-apriori": Algorithm(lambda: level_by_level(two_phase.mr_apriori)),
    "imr-apriori": Algorithm(lambda: level_by_level(two_phase.imr_apriori)),
    "yafim": Algorithm(lambda: level_by_level(yafim.yafim), "hash-tree", has_job_per_level=True),
    "r-apriori": Algorithm(
        lambda: level_by_level(yafim.r_apriori), "hash-tree", has_job_per_level=True
    ),
}


def choose(execution: Execution, query: ItemsetQuery) -> Algorithm:
    """The algorithm that is asked for, if it can answer the query with that counter."""
    name = str(execution.algorithm)
    if name in ALGORITHMS:
        algorithm = ALGORITHMS[name]
    elif ".py:" in name:
        algorithm = Algorithm(lambda: level_by_level(own.load(name)))
    else:
        raise InputError(
            f"There is no algorithm {name!r}. Use {', '.join(ALGORITHMS)}, or file.py:function."
        )
    if execution.counter not in (None, "auto") and algorithm.default_counter is None:
        raise InputError(f"{name} has no candidates, so it takes no {option('counter')}.")
    if query.top is not None and not algorithm.finds_top_k:
        raise InputError(f"{name} needs a threshold. Use {option('top')} with depth-first.")
    return algorithm
