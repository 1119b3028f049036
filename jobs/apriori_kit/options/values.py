"""The kinds of value that several options take, each with its check."""

import math
import operator
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from apriori_kit.errors import InputError
from apriori_kit.options.declaring import declare
from apriori_kit.options.naming import option
from apriori_kit.options.thresholds import parse_fraction


def whole_number(
    help: str, *, default: int | None = None, most: int = 2**63 - 1, metavar: str = "N"
) -> Any:
    def check(name: str, value: Any) -> int:
        value = int(value) if isinstance(value, float) and value.is_integer() else value  # 1e9
        if isinstance(value, bool) or not hasattr(value, "__index__") or value < 1:
            raise InputError(f"{option(name)} must be a whole number of at least 1, not {value!r}.")
        if value > most:
            raise InputError(f"{option(name)} can be at most {most:,}, not {value:,}.")
        return operator.index(value)

    return declare(help, default=default, check=check, metavar=metavar, parse=int)


def ratio(help: str, *, metavar: str, default: float | None = None, most: float = 1) -> Any:
    """A number from 0 to `most`, which may be written as a percentage."""

    def check(name: str, given: Any) -> float:
        if not 0 <= (value := parse_fraction(given)) <= most:
            allowed = "at least 0" if most == math.inf else f"from 0 to {most}, or a percentage"
            raise InputError(f"{option(name)} must be {allowed}, not {given}.")
        return value

    return declare(help, default=default, check=check, metavar=metavar)


def choice(help: str, choices: Collection[str], *, default: str | None = None) -> Any:
    def check(name: str, value: Any) -> str:
        return check_choice(name, value, choices)

    return declare(help, default=default, check=check, choices=choices)


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"There is no {name} {value!r}. Use {', '.join(choices)}.")
    return value


def items(help: str) -> Any:
    return declare(help, check=lambda _, value: as_items(value), metavar="ITEM", is_repeatable=True)


def as_items(given: Any) -> tuple[Any, ...]:
    """The items of a collection, or one item that is given alone."""
    if len(getattr(given, "shape", ())) > 1:  # iterating over a table would give its columns
        raise InputError(
            f"Give a list of items, and not a table such as this {type(given).__name__}."
        )
    if isinstance(given, Mapping) and any(map(is_collection, given.values())):
        raise InputError("Give a list of items, and not a dictionary of lists.")
    return tuple(given) if is_collection(given) else (given,)


def is_collection(value: Any) -> bool:
    """Text is one item, and never a collection of its letters."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)
