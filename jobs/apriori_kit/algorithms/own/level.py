"""The levels that a user's algorithm works with, and the functions over them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from apriori_kit.algorithms.level_wise import level as unchecked
from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.own import checks
from apriori_kit.algorithms.own.batch import Batch, checked_batch, checked_name, for_user
from apriori_kit.arrays import Array
from apriori_kit.errors import InputError
from apriori_kit.options.execution import MOST_TASKS


@dataclass(frozen=True)
class Level:
    """Itemsets of one length, with their counts. `len(level)` is the number of itemsets.

    `items` is a matrix with a row of item codes for each itemset, and `counts` has a count for each
    row. Both may have any numeric type that holds whole numbers. The codes must rise within a row,
    and the rows must be sorted and distinct. That is checked wherever the level is used.
    """

    items: Array
    counts: Array

    def __post_init__(self) -> None:
        items = checks.matrix("A level's items", self.items)
        counts = checks.number_array("A level's counts", self.counts)
        if counts.shape != (len(items),):
            raise InputError(
                f"A level needs one count for each of its {len(items):,} itemsets, "
                f"and has {checks.describe(counts)}."
            )
        object.__setattr__(self, "items", items)
        object.__setattr__(self, "counts", counts)

    @classmethod
    def of(cls, items: ArrayLike) -> Level:
        """Makes a level of candidates from a matrix of codes. Every count is zero."""
        matrix = checks.matrix("The argument of Level.of", items)
        return cls(matrix, np.zeros(len(matrix), np.uint32))

    @classmethod
    def empty(cls, length: int) -> Level:
        """Makes a level of this length that has no itemsets."""
        return cls.of(np.empty((0, checks.whole_number("A level's length", length, 1)), np.uint32))

    @classmethod
    def from_batch(cls, batch: Batch) -> Level:
        """Reads a level from a batch that `batches` or `sent` made."""
        columns = checked_batch("The argument of Level.from_batch", batch).rows.schema.names
        if not {"items", "count"} <= set(columns):
            raise InputError(
                f"Level.from_batch needs the columns 'items' and 'count', and batch {batch.name!r} "
                f"has {columns}. Make the batch with Level.batches or Level.sent."
            )
        return cls(batch["items"], batch["count"])

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def length(self) -> int:
        """The number of items in each itemset."""
        return int(self.items.shape[1])

    def where(self, keep: ArrayLike) -> Level:
        """Returns the itemsets for which `keep`, a flag for each row, is true."""
        flags = checks.number_array("The argument of Level.where", keep)
        if flags.shape != self.counts.shape:
            raise InputError(
                f"Level.where needs a flag for each of the {len(self):,} itemsets, "
                f"and was given {checks.describe(flags)}."
            )
        return from_unchecked(unchecked.Level(self.items, self.counts).where(flags))

    def at_least(self, count: float) -> Level:
        """Returns the itemsets whose count is at least `count`."""
        return self.where(self.counts >= checks.number_array("The argument of at_least", count))

    def find(self, wanted: ArrayLike) -> Array:
        """Returns the row number of each itemset in the matrix `wanted`, or -1 if it is absent.

        If the wanted itemsets are longer than the level's, their prefixes are looked up.
        """
        what = "the argument of Level.find"
        rows = checks.as_uint32(f"The codes in {what}", checks.matrix("An itemset to find", wanted))
        if rows.shape[1] < self.length:
            raise InputError(
                f"Level.find was given itemsets of length {rows.shape[1]}, "
                f"and the level's have length {self.length}."
            )
        checks.codes_rise(what, rows)
        return self._for_lookups.find(rows)

    def batches(self, name: str) -> Iterator[Batch]:
        """Returns the level as batches with this name, for a reducer to yield."""
        level = checked_level("the level given to Level.batches", self)
        return map(for_user, level.batches(checked_name(name)))

    def sent(self, name: str, reducers: int, key_length: int = 1) -> Iterator[tuple[int, Batch]]:
        """Returns the level as pairs of a reducer number and a batch, for a mapper to yield.

        `reducers` must be the job's number of reducers. Itemsets that agree in their first
        `key_length` codes go to the same reducer.
        """
        pairs = checked_level("the level given to Level.sent", self).sent(
            checked_name(name),
            checks.whole_number("The number of reducers", reducers, 1, MOST_TASKS),
            checks.whole_number("key_length", key_length, 0, self.length),
        )
        return ((reducer, for_user(batch)) for reducer, batch in pairs)

    @cached_property
    def _for_lookups(self) -> unchecked.Level:
        return checked_level("the level that Level.find searches", self)


def generate(level: Level, limits: Limits) -> Level:
    """Returns the candidates that are one item longer, by Apriori's join and prune steps.

    `limits` is `run.limits`. Candidates that do not fit in a task's memory are refused.
    """
    given = checked_level("the level given to generate", level)
    return from_unchecked(unchecked.generate(given, _checked_limits(limits)))


def add_up(levels: Iterable[Level], limits: Limits | None = None) -> dict[int, Level]:
    """Merges levels, adding the counts of equal itemsets. Returns a level for each length.

    With `limits`, which is `run.limits`, sums that do not fit in a task's memory are refused.
    """
    given = checks.iterator("The argument of add_up", levels, "levels, as a list of them does")
    sums = unchecked.add_up(
        (checked_level("a level given to add_up", level) for level in given),
        None if limits is None else _checked_limits(limits),
    )
    return {length: from_unchecked(level) for length, level in sums.items()}


def from_unchecked(level: unchecked.Level) -> Level:
    return Level(level.items, level.counts)


def checked_level(
    what: str, value: object, *, codes: int | None = None, length: int | None = None
) -> unchecked.Level:
    """Returns a user's level in the form that kernels read, or raises an error that names `what`.

    `codes` is the number of items in the run, and `length` is the length that the level must have.
    """
    subject = what[0].upper() + what[1:]
    level = checks.instance(subject, value, Level, "Level.of and Level.from_batch make levels.")
    if length not in (None, level.length):
        raise InputError(f"{subject} must have length {length}, and has length {level.length}.")
    items = checks.as_uint32(f"The codes in {what}", level.items)
    if codes is not None:
        checks.codes_exist(what, items, codes)
    checks.codes_rise(what, items)
    checks.rows_are_sorted(what, items)
    return unchecked.Level(items, checks.as_uint32(f"The counts in {what}", level.counts))


def _checked_limits(limits: object) -> Limits:
    return checks.instance("The argument `limits`", limits, Limits, "Pass run.limits.")
