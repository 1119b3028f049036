"""Runs the algorithm that the settings name, and gives its answer in one form."""

from collections.abc import Callable

from apriori_kit.algorithms.depth_first import depth_first
from apriori_kit.algorithms.level_wise import own
from apriori_kit.algorithms.level_wise.cpa import cpa
from apriori_kit.algorithms.level_wise.one_phase import one_phase
from apriori_kit.algorithms.level_wise.passes import dpc, fpc, spc
from apriori_kit.algorithms.level_wise.selection import as_families, select
from apriori_kit.algorithms.level_wise.two_phase.drivers import (
    hybrid,
    imr_apriori,
    imr_apriori_acc,
    mr_apriori,
)
from apriori_kit.algorithms.level_wise.yafim import r_apriori, yafim
from apriori_kit.algorithms.run import Run
from apriori_kit.answers.families import Answer
from apriori_kit.options.settings import Settings

_LEVEL_WISE: dict[str, own.Driver] = {
    driver.__name__.replace("_", "-"): driver
    for driver in (
        *(imr_apriori_acc, dpc, cpa, hybrid, spc, fpc, one_phase),
        *(mr_apriori, imr_apriori, yafim, r_apriori),
    )
}
_A_JOB_A_LEVEL = (cpa, dpc, spc, fpc, yafim, r_apriori)

_MEMORY_AN_ENTRY = 24  # bytes that a basket or one of its items takes while a block is counted


def algorithm_for(settings: Settings) -> Callable[[Run], Answer]:
    """A user's own file is read now, so that a mistake in it shows before an engine starts."""
    name = settings.algorithm
    driver = None if name == "depth-first" else _LEVEL_WISE.get(name) or own.load(name)

    def find_answer(run: Run) -> Answer:
        _cut_blocks_as_asked(run)
        return depth_first(run) if driver is None else _level_by_level(driver, run)

    return find_answer


def starts_narrow(settings: Settings) -> bool:
    """On a small input, threads would spend longer taking turns at short jobs than counting."""
    return (
        _LEVEL_WISE.get(settings.algorithm) in _A_JOB_A_LEVEL
        and settings.engine in (None, "local")
        and settings.counter_used == "auto"
        and not (settings.maps or settings.lines_per_map)
    )


def _level_by_level(driver: own.Driver, run: Run) -> Answer:
    _fit_blocks(run)
    dictionary = run.blocks.dictionary
    values, labels = dictionary.labels_from(dictionary.first_with(run.min_count))
    levels = select(driver(run), run.settings.kind, run.limits)
    return Answer(values, ([*as_families(level, labels)] for level in levels))


def _cut_blocks_as_asked(run: Run) -> None:
    settings = run.settings
    if settings.lines_per_map:
        run.split_by_lines(settings.lines_per_map)
    elif settings.maps and len(run.blocks.sizes) != settings.maps:
        run.balance(settings.maps)


def _fit_blocks(run: Run) -> None:
    """A compressed file loads as one block, whatever its size."""
    excess = -(-run.blocks.largest * _MEMORY_AN_ENTRY // run.capacity.task_memory)
    if excess > 1 and not (run.settings.lines_per_map or run.settings.maps):
        run.balance(max(len(run.blocks.sizes) * excess, run.capacity.maps))
