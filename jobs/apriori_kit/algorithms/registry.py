"""The table of algorithms. A driver is imported only when it runs, so that `--help` is quick."""

from collections.abc import Callable
from dataclasses import dataclass

from apriori_kit.errors import InputError
from apriori_kit.options.execution import Execution
from apriori_kit.options.naming import option
from apriori_kit.options.query import ItemsetQuery
lazy from apriori_kit.algorithms.depth_first.driver import depth_first
lazy from apriori_kit.algorithms.level_wise import cpa, one_phase, passes, yafim
lazy from apriori_kit.algorithms.level_wise.selection import level_by_level
lazy from apriori_kit.algorithms.level_wise.two_phase import drivers as two_phase
lazy from apriori_kit.algorithms.own.loading import load_driver
lazy from apriori_kit.algorithms.run import Run
lazy from apriori_kit.answers.families import Answer

# A `type` statement is evaluated only on demand, so it leaves the imports above lazy.
type FindAnswer = Callable[[Run], Answer]


@dataclass(frozen=True)
class Algorithm:
    """A row of the table.

    load: imports the algorithm, and returns its function.
    default_counter: the counter that it uses unless told otherwise, or None if it has no
        candidates.
    has_job_per_level: whether it runs many short jobs, so that small inputs want few blocks.
    finds_top_k: whether it can run without a threshold, and search for just some itemsets.
    """

    load: Callable[[], FindAnswer]
    default_counter: str | None = "auto"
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
    """Returns the algorithm that was asked for. Raises if the query or counter does not suit it."""
    name = str(execution.algorithm)
    if name in ALGORITHMS:
        algorithm = ALGORITHMS[name]
    elif ".py:" in name:
        algorithm = Algorithm(lambda: level_by_level(load_driver(name)))
    else:
        raise InputError(
            f"There is no algorithm {name!r}. Use {', '.join(ALGORITHMS)}, or file.py:function."
        )
    if execution.counter not in (None, "auto") and algorithm.default_counter is None:
        raise InputError(f"{name} has no candidates, so it takes no {option('counter')}.")
    if query.top is not None and not algorithm.finds_top_k:
        raise InputError(f"{name} needs a threshold. Use {option('top')} with depth-first.")
    return algorithm
