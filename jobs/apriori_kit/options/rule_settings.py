"""Which rules are asked for, checked before anything starts. It imports nothing slow."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from apriori_kit.errors import InputError
from apriori_kit.options.settings import Lengths, check_whole_number, flag_of
from apriori_kit.options.thresholds import parse_fraction


@dataclass(frozen=True)
class RuleSettings:
    """The keywords of `Itemsets.rules`. The lengths count the items of both sides."""

    min_confidence: Any = None
    min_lift: float = 0.0
    max_p_value: float = 1.0  # after the correction
    max_consequent: int | None = None
    antecedent: Any = None  # the items allowed on that side
    consequent: Any = None
    prune_redundant: bool = False
    min_length: int = 2
    max_length: int | None = None

    @classmethod
    def taken_from(cls, keywords: dict[str, Any]) -> RuleSettings:
        """Removes its own from the keywords."""
        own = {field.name: keywords.pop(field.name, None) for field in fields(cls)}
        return cls(**{name: value for name, value in own.items() if value is not None})

    def __post_init__(self) -> None:
        if self.min_confidence is None:
            raise InputError("Give --min-confidence, such as 0.5.")
        for name, most in (("min_confidence", 1), ("max_p_value", 1), ("min_lift", math.inf)):
            value = parse_fraction(getattr(self, name))
            if not 0 <= value <= most:
                allowed = "from 0 to 1, or a percentage" if most == 1 else "at least 0"
                raise InputError(f"{flag_of(name)} must be {allowed}, not {getattr(self, name)}.")
            object.__setattr__(self, name, value)
        for name in ("max_consequent", "min_length", "max_length"):
            check_whole_number(self, name)
        for name in ("antecedent", "consequent"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, as_items(getattr(self, name)))
        if self.lengths.shortest > self.lengths.longest:
            raise InputError(
                f"A rule of at least {self.lengths.shortest} items is over --max-length."
            )

    @property
    def lengths(self) -> Lengths:
        return Lengths.of(max(2, self.min_length), self.max_length)


def as_items(given: Any) -> tuple[Any, ...]:
    """One item may be given alone: text is never taken for its letters."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    return tuple(given) if is_several else (given,)
