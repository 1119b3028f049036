"""Puts runs of codes that belong together side by side."""

from typing import NamedTuple

import numpy as np

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.kernels.loading.segments import scatter_segments


class Segments(NamedTuple):
    """Run i is the next `lengths[i]` codes, and belongs to `groups[i]`. All are uint32."""

    groups: Array
    lengths: Array
    codes: Array

    @classmethod
    def of_one(cls, groups: Array, codes: Array) -> Segments:
        ones = np.ones(len(codes), np.uint32)
        return cls(groups.astype(np.uint32, copy=False), ones, codes.astype(np.uint32, copy=False))


def gather(held: list[Segments], groups: int) -> tuple[Array, Array]:
    """(offsets, codes) by group. It empties `held`, to free each as soon as it is copied."""
    offsets = np.zeros(groups + 1, np.int64)
    for runs in held:
        np.add.at(offsets[1:], runs.groups, runs.lengths.astype(np.int64))
    np.cumsum(offsets, out=offsets)
    cursors, codes = offsets.copy(), arrays.empty(int(offsets[-1]), np.uint32)
    held.reverse()
    while held:
        scatter_segments(*held.pop(), cursors, codes)
    return offsets, codes
