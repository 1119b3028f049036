"""Draws random numbers from the distributions that the generator needs.

Only arithmetic that IEEE 754 rounds exactly is used, so a seed gives the same bytes everywhere.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence

import numpy as np

from apriori_kit.kernels.jit.compiler import Floats, Rows
from apriori_kit.kernels.synthetic import draw_uniform


def key(seed: int, purpose: str) -> int:
    """Returns the key of a stream of random numbers. Each purpose has its own stream."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {seed}".encode()).digest()[:8], signed=True)


def uniform(stream: int, first: int, size: int) -> Floats:
    values = np.empty(size)
    draw_uniform(stream, first, values)
    return values


def exponential(uniforms: Floats) -> Floats:
    """Returns minus the logarithms, by a series, because `log` rounds differently by platform."""
    fraction, exponent = np.frexp(uniforms)
    ratio = (1 - fraction) / (1 + fraction)
    square, series = ratio * ratio, np.zeros_like(ratio)
    for odd in range(21, 0, -2):
        series *= square
        series += 1 / odd
    values: Floats = 2 * ratio * series - exponent * 0.6931471805599453
    return values


def normal(uniforms: Iterator[float], exponentials: Iterator[float]) -> float:
    """Draws a standard normal value by von Neumann's rejection from the exponential one."""
    size = next(e for e in exponentials if (e - 1) * (e - 1) < 2 * next(exponentials))
    return size if next(uniforms) < 0.5 else -size


def poisson_weights(mean: int) -> list[float]:
    """Returns unscaled Poisson probabilities of 0, 1, 2 and on, until they are negligible."""
    weights = [0.0] * (mean + 8 * math.isqrt(mean) + 16)
    weights[mean] = 1.0
    for value in range(mean, 0, -1):
        weights[value - 1] = weights[value] * value / mean
    for value in range(mean + 1, len(weights)):
        weights[value] = weights[value - 1] * mean / value
    return weights


def alias_table(weights: Sequence[float]) -> Rows:
    """Builds the (rows, 2) table of the alias method, by Vose's construction."""
    scale = len(weights) / math.fsum(weights)
    scaled = [weight * scale for weight in weights]
    table = [(0, row) for row in range(len(scaled))]
    light = [row for row, weight in enumerate(scaled) if weight < 1]
    heavy = [row for row, weight in enumerate(scaled) if weight >= 1]
    while light and heavy:
        row, alias = light.pop(), heavy.pop()
        table[row] = (int(scaled[row] * 2**32), alias)
        scaled[alias] -= 1 - scaled[row]
        (light if scaled[alias] < 1 else heavy).append(alias)
    return np.array(table, np.uint32)
