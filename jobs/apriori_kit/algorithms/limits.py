"""The budgets that the level-wise algorithms keep to, in the driver and in tasks."""

from dataclasses import dataclass

from apriori_kit.answers.too_large import format_count
from apriori_kit.errors import BudgetError, ErrorKind
from apriori_kit.options.naming import option
from apriori_kit.options.sizes import format_size

# Itemsets take this many times their size, because partitioning, merging and indexing copy them.
_COPIES = 4


@dataclass(frozen=True)
class Limits:
    """A task's memory in bytes, the most itemsets in an answer, and the longest length needed."""

    memory: int
    results: int
    longest: int

    def check_memory(self, size: int, what: str) -> None:
        if size * _COPIES > self.memory:
            raise BudgetError(
                f"{what} need more than the {format_size(self.memory)} that a task has", _ways_out()
            )

    def check_results(self, itemsets: float) -> None:
        if itemsets > self.results:
            raise BudgetError(
                f"This algorithm would have to count at least {format_count(itemsets)} itemsets, "
                f"and {option('max_results')} is {self.results:,}",
                f"{_ways_out()} with {option(kind='closed')} or {option(kind='maximal')}",
                ErrorKind.TOO_MANY_RESULTS,
            )


def _ways_out() -> str:
    return (
        f"Raise the support, set {option('max_length')}, or use {option(algorithm='depth-first')}"
    )
