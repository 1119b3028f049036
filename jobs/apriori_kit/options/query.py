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
BEST_BY = ("leverage", "count", "confidence", "lift")
DEFAULT_TOP = 100
LEAST_COUNT_OF_BEST = 2  # no rule of a top list rests on a single basket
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


def _support(rows: str) -> Any:
    help = f"Keep {rows} that are in at least this share of the baskets, such as 0.001 or 0.1%."
    return declare(help, check=_check_support, metavar="S")


@dataclass(frozen=True, kw_only=True)
class _Query(Options):
    """What every query has: a threshold, and limits on the length."""

    min_support: float | str | None = _support("itemsets")
    min_count: int | None = whole_number("Keep itemsets that are in at least this many baskets.")
    min_length: int = whole_number("Keep itemsets of at least this many items.", default=1)
    max_length: int | None = whole_number("Keep itemsets of at most this many items.")

    @property
    def lengths(self) -> Lengths:
        return Lengths.of(self.min_length, self.max_length)

    @property
    def has_threshold(self) -> bool:
        return self.min_support is not None or self.min_count is not None

    def min_count_in(self, baskets: int) -> int:
        """The threshold as a count. With none it is 1, from which a top-k search raises it."""
        if self.min_support is None:
            return self.min_count or 1
        return min_count_for(parse_support(self.min_support), baskets)

    def filters(self) -> dict[str, Any]:
        """The options that differ from their defaults, in a form that JSON gives back."""
        given = {name: getattr(self, name) for name in self.declarations()}
        if self.min_support is not None:
            given["min_support"] = parse_support(self.min_support)
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in given.items()
            if value != self.declarations()[name].default
        }

    def _check_together(self) -> None:
        if self.min_support is not None and self.min_count is not None:
            raise InputError(f"Give {option('min_support')} or {option('min_count')}, not both.")
        if self.lengths.shortest > self.lengths.longest:
            raise InputError(
                f"{option(min_length=self.lengths.shortest)} is above "
                f"{option(max_length=self.lengths.longest)}."
            )


@dataclass(frozen=True, kw_only=True)
class ItemsetFilter(_Query):
    contains: tuple[Any, ...] | None = items("Keep itemsets that have all of these items.")


@dataclass(frozen=True, kw_only=True)
class ItemsetQuery(_Query):
    top: int | None = whole_number(
        "Keep the itemsets with the K highest counts, and their ties.", metavar="K"
    )
    kind: str = choice(
        "Keep all frequent itemsets, the closed ones (no superset has the same count), or the "
        "maximal ones (no superset is frequent).",
        KINDS,
        default="all",
    )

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
        super()._check_together()


@dataclass(frozen=True, kw_only=True)
class RuleQuery(_Query):
    min_support: float | str | None = _support("rules")
    min_count: int | None = whole_number("Keep rules that hold in at least this many baskets.")
    top: int | None = whole_number(
        "Keep the best K rules and their ties. Each has one item on its right side, beats its "
        "shorter forms, and is the best of its itemset.",
        metavar="K",
    )
    by: str | None = choice(
        f"The measure that the best rules are chosen by, which is leverage by default. Alone, it "
        f"asks for the best {DEFAULT_TOP}. Lift and confidence need a support or a count.",
        BEST_BY,
    )
    min_confidence: float | None = ratio(
        "Keep rules that hold in at least this share of the baskets that have their left side, "
        "such as 0.5 or 50%. A list of every rule needs it.",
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
    consequent_column: str | None = declare(
        "Keep rules whose right side comes from this column of an attributes table.",
        check=lambda _, value: str(value),
        metavar="COLUMN",
    )
    contains: tuple[Any, ...] | None = items(
        "Keep rules that have all of these items, on either side."
    )
    distinct: bool = declare(
        "Of the rules that are made of the same items, keep only the most confident.",
        default=False,
        parse=bool,
    )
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

    @property
    def measure(self) -> str:
        """The measure that a top list is chosen by."""
        return self.by or BEST_BY[0]

    @property
    def raises_threshold(self) -> bool:
        """Whether this asks for a top list whose last rule shows the count that a rule needs."""
        return self.by in ("leverage", "count")

    @property
    def longest_consequent(self) -> int:
        return 1 if self.top else self.max_consequent or NO_LIMIT

    @property
    def names_items(self) -> bool:
        named = self.antecedent, self.consequent, self.consequent_column, self.contains
        return any(each is not None for each in named)

    def min_count_in(self, baskets: int) -> int:
        return max(super().min_count_in(baskets), LEAST_COUNT_OF_BEST if self.top else 1)

    def require_confidence_or_top(self) -> None:
        """Making rules needs one of the two. Narrowing rules that have been made needs neither."""
        if self.min_confidence is None and not self.top:
            raise InputError(
                f"Give {option('min_confidence')}, such as 0.5, for every rule, "
                f"or {option('top')} for the best."
            )

    def _check_together(self) -> None:
        if self.top or self.by:
            object.__setattr__(self, "top", self.top or DEFAULT_TOP)
            object.__setattr__(self, "by", self.measure)
        if self.lengths.shortest > self.lengths.longest:
            raise InputError(
                f"A rule of at least {self.lengths.shortest} items is over {option('max_length')}."
            )
        super()._check_together()
