"""Parses the name of a synthetic data set, such as T10D1000KN10K."""

import re
from dataclasses import dataclass

from apriori_kit.errors import InputError

_MOST_ITEMS = 10**7  # An item's digits and a space must fit in eight bytes.
_MOST_BASKETS = 10**15
_NAME = re.compile("T{0}D{0}N{0}".format("([0-9]{1,20})([KM]?)"))
_UNITS = {"": 1, "K": 10**3, "M": 10**6}


@dataclass(frozen=True)
class Shape:
    mean_length: int
    baskets: int
    items: int


def parse_name(name: str) -> Shape:
    match = _NAME.fullmatch(str(name).upper())
    if not match:
        raise InputError(
            f"{name!r} is not the name of a synthetic set. Write it like T10D1000KN10K: "
            "a mean length of 10, 1000K baskets, 10K items."
        )
    shape = Shape(*(int(match[group]) * _UNITS[match[group + 1]] for group in (1, 3, 5)))
    if not 1 <= shape.baskets <= _MOST_BASKETS:
        raise InputError(f"{name}: D, the number of baskets, must be from 1 to {_MOST_BASKETS:,}.")
    if not 1 <= shape.items <= _MOST_ITEMS:
        raise InputError(f"{name}: N, the number of items, must be from 1 to {_MOST_ITEMS:,}.")
    if not 1 <= shape.mean_length <= shape.items:
        raise InputError(
            f"{name}: T, the mean length, must be from 1 to the number of items, {shape.items:,}."
        )
    return shape
