"""Confidence intervals, Welch's t-test and Holm's correction."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scipy import special

ALPHA = 0.05


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float | None  # This is the standard error, which a single trial does not give.
    freedom: float = math.inf

    def interval(self) -> tuple[float, float] | None:
        if self.error is None:
            return None
        half_width = float(special.stdtrit(self.freedom, 1 - ALPHA / 2)) * self.error
        return self.value - half_width, self.value + half_width

    def p_value(self, expected: float = 0) -> float:
        """The two-sided p-value of the hypothesis that the true value is `expected`."""
        if self.error is None:
            return 1.0
        if self.error == 0:
            return float(self.value == expected)
        return 2 * float(special.stdtr(self.freedom, -abs(self.value - expected) / self.error))


def mean(sample: Sequence[float]) -> Estimate:
    return combine([(1, sample)])


def combine(terms: Iterable[tuple[float, Sequence[float]]]) -> Estimate:
    """Estimates a weighted sum of independent means, with Welch's degrees of freedom."""
    terms = list(terms)
    value = math.fsum(weight * statistics.fmean(sample) for weight, sample in terms)
    if any(len(sample) < 2 for _, sample in terms):
        return Estimate(value, None)
    shares = [(w * w * statistics.variance(s) / len(s), len(s) - 1) for w, s in terms]
    variance = math.fsum(share for share, _ in shares)
    if variance == 0:
        return Estimate(value, 0.0)
    freedom = 1 / math.fsum((share / variance) ** 2 / n for share, n in shares)
    return Estimate(value, math.sqrt(variance), freedom)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusts p-values so that the chance of any false finding among them is at most ALPHA."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted
