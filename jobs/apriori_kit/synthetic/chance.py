"""Random numbers and their distributions.

Only arithmetic that IEEE 754 rounds exactly is used, so a seed gives the same bytes everywhere.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence

import numpy as np

from apriori_kit.kernels.jit.compiler import Floats, Rows
from apriori_kit.kernels.synthetic import draw_uniform


def key(seed: int, purpose: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{purpose} {seed}".encode()).digest()[:8], signed=True)


def uniform(stream: int, first: int, size: int) -> Floats:
    values = np.empty(size)
    draw_uniform(stream, first, values)
    return values


def exponential(uniforms: Floats) -> Floats:
    """Minus the logarithm, by the series of artanh: a library's last bit varies by platform."""
    fraction, exponent = np.frexp(uniforms)
    ratio = (1 - fraction) / (1 + fraction)
    square, series = ratio * ratio, np.zeros_like(ratio)
    for odd in range(21, 0, -2):
        series *= square
        series += 1 / odd
    values: Floats = 2 * ratio * series - exponent * 0.6931471805599453
    return values


def normal(uniforms: Iterator[float], exponentials: Iterator[float]) -> float:
    """Von Neumann's rejection from the exponential distribution."""
    size = next(e for e in exponentials if (e - 1) * (e - 1) < 2 * next(exponentials))
    return size if next(uniforms) < 0.5 else -size


def poisson_weights(mean: int) -> list[float]:
    """Weights of 0, 1, 2…, worked outwards from the mean's, until they no longer matter."""
    weights = [0.0] * (mean + 8 * math.isqrt(mean) + 16)
    weights[mean] = 1.0
    for value in range(mean, 0, -1):
        weights[value - 1] = weights[value] * value / mean
    for value in range(mean + 1, len(weights)):
        weights[value] = weights[value - 1] * mean / value
    return weights


def alias_table(weights: Sequence[float]) -> Rows:
    """Vose's construction: each light row is topped up from a heavy one."""
    scale = len(weights) / math.fsum(weights)
    shares = [weight * scale for weight in weights]
    table = [(0, row) for row in range(len(shares))]
    light = [row for row, share in enumerate(shares) if share < 1]
    heavy = [row for row, share in enumerate(shares) if share >= 1]
    while light and heavy:
        row, stand_in = light.pop(), heavy.pop()
        table[row] = (int(shares[row] * 2**32), stand_in)
        shares[stand_in] -= 1 - shares[row]
        (light if shares[stand_in] < 1 else heavy).append(stand_in)
    return np.array(table, np.uint32)
