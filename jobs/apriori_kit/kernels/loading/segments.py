"""Copies segments of codes into their groups."""

from apriori_kit.kernels.jit.compiler import Codes, Int64s, Out, kernel


@kernel
def scatter_segments(
    groups: Codes, lengths: Codes, codes: Codes, cursors: Out[Int64s], grouped: Out[Codes]
) -> None:
    """Appends each segment to its group in `grouped`, and advances that group's cursor.

    Segment i is the next `lengths[i]` codes, and belongs to the group `groups[i]`.
    """
    start = 0
    for segment in range(len(groups)):
        cursor, stop = cursors[groups[segment]], start + lengths[segment]
        cursors[groups[segment]] = cursor + lengths[segment]
        while start < stop:
            grouped[cursor] = codes[start]
            cursor, start = cursor + 1, start + 1
