"""Gathers scattered segments of codes by the group that each belongs to."""

from typing import NamedTuple

import numpy as np

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.kernels.loading.segments import scatter_segments


class Segments(NamedTuple):
    """Segment i is the next `lengths[i]` codes, and belongs to `groups[i]`. All are uint32."""

    groups: Array
    lengths: Array
    codes: Array

    @classmethod
    def of_one(cls, groups: Array, codes: Array) -> Segments:
        """Segments of one code each."""
        ones = np.ones(len(codes), np.uint32)
        return cls(groups.astype(np.uint32, copy=False), ones, codes.astype(np.uint32, copy=False))


def gather(held: list[Segments], groups: int) -> tuple[Array, Array]:
    """Returns (offsets, codes), where group g has `codes[offsets[g]:offsets[g + 1]]`.

    `held` is emptied, so that each of its arrays is freed as soon as it is copied.
    """
    offsets = np.zeros(groups + 1, np.int64)
    for segments in held:
        np.add.at(offsets[1:], segments.groups, segments.lengths.astype(np.int64))
    np.cumsum(offsets, out=offsets)
    cursors, codes = offsets.copy(), arrays.empty(int(offsets[-1]), np.uint32)
    held.reverse()
    while held:
        scatter_segments(*held.pop(), cursors, codes)
    return offsets, codes
