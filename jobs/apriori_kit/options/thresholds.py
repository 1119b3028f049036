"""Supports and confidences as users type them, and the count that a support stands for."""

import math
from fractions import Fraction

from apriori_kit.errors import InputError
from apriori_kit.options.naming import option


def parse_fraction(value: float | str) -> float:
    """Reads a number or a percentage, which is divided exactly. Anything else gives NaN."""
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
        # Fraction would take very long over an exponent that makes the float 0 or infinite.
        if text.endswith("%") and 0 < number < math.inf:
            return float(Fraction(text.removesuffix("%")) / 100)
    except ValueError:
        return math.nan
    return number


def parse_support(value: float | str) -> float:
    text, support = str(value).strip(), parse_fraction(value)
    if not 0 < support < math.inf:
        raise InputError(f"A support is a fraction above 0, such as 0.001 or 0.1%, not {text!r}.")
    if support > 1:
        hint = (
            f" For a number of baskets use {option(min_count=int(text))}."
            if text.isdecimal()
            else ""
        )
        raise InputError(f"A support is at most 1, or 100%, not {text}.{hint}")
    return support


def min_count_for(support: float, baskets: int) -> int:
    """The least count whose quotient by `baskets` reaches the support; `ceil` can be one off."""
    count = max(1, math.ceil(support * baskets) - 1)
    while count / baskets < support:
        count += 1
    return count
