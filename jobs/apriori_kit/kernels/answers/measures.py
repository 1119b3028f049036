"""Computes the measures of rules.

`left` is the count of a rule's antecedent, `right` that of its consequent, and `both` that of the
two together. In a kernel each of them is an array of (rules,).
"""

import math

import numpy as np

from apriori_kit.kernels.jit.compiler import Codes, Floats, Out, helper, inlined, kernel

MEASURES = (
    *("support", "confidence", "lift", "antecedent_support", "consequent_support"),
    *("representativity", "leverage", "conviction", "zhangs_metric", "jaccard", "certainty"),
    "kulczynski",
)
_SMALL_LOG_FACTORIALS = np.array([math.lgamma(n + 1) for n in range(4096)])
_HALF_LOG_TAU = math.log(math.tau) / 2
_NEGLIGIBLE = 1e-11


@kernel
def measure_rules(
    both: Floats, left: Floats, right: Floats, baskets: float, out: Out[Floats]
) -> None:
    """Fills `out`, which is (len(MEASURES) * rules,), with one measure's column after another."""
    size = len(both)
    for rule in range(size):
        ac, a, c, n = both[rule], left[rule], right[rule], baskets
        excess, scale = ac * n - a * c, max(ac * (n - a), a * (c - ac))
        values = (
            ac / n,
            ac / a,
            lift(ac, a, c, n),
            a / n,
            c / n,
            1.0,  # Representativity is one, because no basket has unknown items.
            excess / (n * n),
            a * (n - c) / (n * (a - ac)) if a > ac else math.inf,
            excess / scale if scale else 0.0,
            ac / (a + c - ac),
            excess / (a * (n - c)) if n > c else 0.0,
            (ac / a + ac / c) / 2,
        )
        for column in range(len(values)):
            out[column * size + rule] = values[column]


@kernel
def fill_p_values(
    both: Floats, left: Floats, right: Floats, baskets: int, recent: Out[Codes], out: Out[Floats]
) -> None:
    """Fills `out`, which is (rules,), with the rules' p-values.

    Many rules have the same three counts, so `recent` remembers the last rule with each hash of
    them. Its size must be a power of two.
    """
    for rule in range(len(both)):
        ac, a, c = both[rule], left[rule], right[rule]
        slot = (int(ac) * 0x9E3779B1 + int(a) * 0x85EBCA6B + int(c) * 0x27D4EB2F) >> 12 & (
            len(recent) - 1
        )
        last, recent[slot] = recent[slot], rule
        is_known = last < rule and (both[last] == ac) & (left[last] == a) & (right[last] == c)
        out[rule] = out[last] if is_known else p_value(int(ac), int(a), int(c), baskets)


@inlined
def lift(both: float, left: float, right: float, baskets: float) -> float:
    return both * baskets / (left * right)


@helper
def p_value(both: int, left: int, right: int, baskets: int) -> float:
    """Fisher's one-sided exact test: the chance that independent sides occur together so often."""
    if both * baskets > left * right:
        return _upper_tail(both, left, right, baskets)
    # Below the mean, the lower tail is shorter. It is the upper tail of "left without right".
    missed, others = left - both + 1, baskets - right
    return 1 - _upper_tail(missed, left, others, baskets) if missed <= min(left, others) else 1.0


@helper
def _upper_tail(both: int, left: int, right: int, baskets: int) -> float:
    """Sums the hypergeometric probabilities from `both` upwards, until they are negligible."""
    neither = baskets - left - right + both
    log_first = -_log_factorial(baskets)
    for margin in (left, right, baskets - left, baskets - right):
        log_first += _log_factorial(margin)
    for cell in (both, left - both, right - both, neither):
        log_first -= _log_factorial(cell)
    # Each term is the one before times a ratio of the table's cells. Four terms share a division.
    a, b, c, d = float(left - both), float(right - both), both + 1.0, neither + 1.0
    term = total = 1.0
    while term > _NEGLIGIBLE:
        above, below, added = 1.0, 1.0, 0.0
        for step in (0.0, 1.0, 2.0, 3.0):
            above, divisor = above * ((a - step) * (b - step)), (c + step) * (d + step)
            below, added = below * divisor, added * divisor + above
        scale = term / below
        term, total = scale * above, total + scale * added
        a, b, c, d = a - 4, b - 4, c + 4, d + 4
    return min(1.0, math.exp(log_first) * total)


@inlined
def _log_factorial(n: int) -> float:
    """Uses a table or Stirling's series, which is several times as fast as `lgamma`."""
    if n < len(_SMALL_LOG_FACTORIALS):
        return float(_SMALL_LOG_FACTORIALS[n])
    return (n + 0.5) * math.log(n) - n + _HALF_LOG_TAU + (1 - 1 / (30.0 * n * n)) / (12 * n)
