"""What to find: which itemsets, and which of their rules."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from apriori_kit.errors import InputError
from apriori_kit.options.declaring import Options, declare
from apriori_kit.options.naming import option
from apriori_kit.options.thresholds import min_count_for, parse_support
from apriori_kit.options.values import choice, items, ratio, whole_number

KINDS = ("all", "closed", "maximal")
NO_LIMIT = 2**31 - 1  # stands for an itemset of any length


class Lengths(NamedTuple):
    """The fewest and the most items that an itemset or a rule may have."""

    shortest: int
    longest: int

    @classmethod
    def of(cls, shortest: int, longest: int | None) -> Self:
        return cls(shortest, min(longest or NO_LIMIT, NO_LIMIT))


def _check_support(_: str, value: Any) -> float | str:
    """Text is kept as it was written, for the run record."""
    support = parse_support(value)
    return value if isinstance(value, str) else support


@dataclass(frozen=True, kw_only=True)
class ItemsetQuery(Options):
    min_support: float | str | None = declare(
        "Keep itemsets that are in at least this share of the baskets, such as 0.001 or 0.1%.",
        check=_check_support,
        metavar="S",
    )
    min_count: int | None = whole_number("Keep itemsets that are in at least this many baskets.")
    top: int | None = whole_number(
        "Keep the itemsets with the K highest counts, and their ties.", metavar="K"
    )
    kind: str = choice(
        "Keep all frequent itemsets, the closed ones (no superset has the same count), or the "
        "maximal ones (no superset is frequent).",
        KINDS,
        default="all",
    )
    min_length: int = whole_number("Keep itemsets of at least this many items.", default=1)
    max_length: int | None = whole_number("Keep itemsets of at most this many items.")

    @property
    def lengths(self) -> Lengths:
        return Lengths.of(self.min_length, self.max_length)

    def min_count_in(self, baskets: int) -> int:
        """The threshold as a count. For a top-k query it is 1, and rises during the search."""
        if self.min_support is None:
            return self.min_count or 1
        return min_count_for(parse_support(self.min_support), baskets)

    def _check_together(self) -> None:
        if [self.min_support, self.min_count, self.top].count(None) != 2:
            raise InputError(
                f"Give exactly one of {option('min_support')}, {option('min_count')} "
                f"and {option('top')}."
            )
        if self.top is not None and self.kind == "maximal":
            raise InputError(
                f"{option('top')} cannot be maximal: what is maximal depends on the threshold."
            )
        if self.lengths.shortest > self.lengths.longest:
            raise InputError(
                f"{option(min_length=self.min_length)} is above "
                f"{option(max_length=self.lengths.longest)}."
            )


@dataclass(frozen=True, kw_only=True)
class RuleQuery(Options):
    min_confidence: float = ratio(
        "Keep rules that hold in at least this share of the baskets that have their left side, "
        "such as 0.5 or 50%. It must be given.",
        metavar="C",
    )
    min_lift: float = ratio(
        "Keep rules with at least this lift. A lift of 1 means that the sides are independent.",
        metavar="L",
        default=0.0,
        most=math.inf,
    )
    max_p_value: float = ratio(
        "Drop rules that chance explains, at a level such as 0.05.", metavar="P", default=1.0
    )
    max_consequent: int | None = whole_number(
        "Keep rules whose right side has at most this many items.", most=NO_LIMIT
    )
    antecedent: tuple[Any, ...] | None = items("Keep rules whose left side has only these items.")
    consequent: tuple[Any, ...] | None = items("Keep rules whose right side has only these items.")
    prune_redundant: bool = declare(
        "Drop a rule if a part of its left side gives the same right side with at least the "
        "same confidence.",
        default=False,
        parse=bool,
    )
    min_length: int = whole_number(
        "Keep rules with at least this many items on both sides together.", default=2, most=NO_LIMIT
    )
    max_length: int | None = whole_number(
        "Keep rules with at most this many items on both sides together.", most=NO_LIMIT
    )

    @property
    def lengths(self) -> Lengths:
        return Lengths.of(max(2, self.min_length), self.max_length)

    def _check_together(self) -> None:
        if self.min_confidence is None:
            raise InputError(f"Give {option('min_confidence')}, such as 0.5.")
        if self.lengths.shortest > self.lengths.longest:
            raise InputError(
                f"A rule of at least {self.lengths.shortest} items is over {option('max_length')}."
            )
