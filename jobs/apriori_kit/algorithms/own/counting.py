"""The ready-made counting jobs that a user's algorithm can run."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from apriori_kit.algorithms.level_wise import counting as unchecked
from apriori_kit.algorithms.level_wise.block import Block as UncheckedBlock
from apriori_kit.algorithms.level_wise.level import Level as UncheckedLevel
from apriori_kit.algorithms.own import checks
from apriori_kit.algorithms.own.block import Block
from apriori_kit.algorithms.own.level import Level, checked_level, from_unchecked
from apriori_kit.algorithms.own.run import Run, unchecked_run


@dataclass(frozen=True)
class Counted:
    """The frequent itemsets that `count_levels` found. `levels` has them by length."""

    levels: dict[int, Level]

    def level(self, length: int) -> Level:
        """Returns the frequent itemsets of this length. The level is empty if there are none."""
        return self.levels.get(length, Level.empty(length))


def frequent_items(run: Run) -> Level:
    """Runs the usual first job, and returns the frequent items as a level of length 1."""
    return from_unchecked(unchecked.frequent_items(unchecked_run(run)))


def first_two_levels(run: Run) -> Generator[Level, None, Level]:
    """Yields the frequent items and then the frequent pairs, from a job each.

    It also returns the pairs, so call it as `level = yield from first_two_levels(run)`.
    """
    for level in map(from_unchecked, unchecked.first_two_levels(unchecked_run(run))):
        yield level
    return level


def count_levels(
    run: Run, name: str, count: Callable[[Block, Level], Iterable[Level]], given: Level
) -> Counted:
    """Runs a job called `name` that counts in every block, and returns what is frequent overall.

    Each mapper calls `count(block, given)`, which yields levels of counts in that block. It can be
    `count_candidates`, `count_pairs` or your own function. Only the items of `given` are sent.
    """
    inner = unchecked_run(run)
    checks.instance("A job's name", name, str)
    checks.function(f"The count of job {name!r}", count)
    codes = len(inner.blocks.dictionary)
    level = checked_level(f"the level given to job {name!r}", given, codes=codes)
    counted = unchecked.count_levels(inner, name, partial(_count, name, count, codes), level)
    return Counted({length: from_unchecked(each) for length, each in counted.levels.items()})


def count_candidates(block: Block, candidates: Level) -> Iterator[Level]:
    """A `count` for `count_levels`. It counts the given candidates, and notes the level."""
    counted = checks.instance("The first argument of count_candidates", block, Block).count(
        candidates
    )
    note_level(len(candidates))
    yield counted


def count_pairs(block: Block, items: Level) -> Iterator[Level]:
    """A `count` for `count_levels`. It counts every pair of the items, and notes the level."""
    pairs = checks.instance("The first argument of count_pairs", block, Block).count_pairs(items)
    note_level(len(items) * (len(items) - 1) // 2)
    return pairs


def note_level(candidates: int) -> None:
    """Adds a level with this many candidates to the job's record.

    Call it in a mapper. Every mapper should note the same levels, and they are recorded once.
    """
    unchecked.note_level(checks.whole_number("The argument of note_level", candidates, 0))


def _count(
    name: str,
    count: Callable[[Block, Level], Iterable[Level]],
    codes: int,
    block: UncheckedBlock,
    given: UncheckedLevel,
) -> Iterator[UncheckedLevel]:
    counted = count(Block._around(block, codes), from_unchecked(given))
    for level in checks.iterator(f"The count of job {name!r}", counted, "levels"):
        yield checked_level(f"a level from the count of job {name!r}", level, codes=codes)
