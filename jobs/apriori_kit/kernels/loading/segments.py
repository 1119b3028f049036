"""Groups runs of codes."""

from apriori_kit.kernels.jit.compiler import Codes, Int64s, Out, kernel


@kernel
def scatter_segments(
    groups: Codes, lengths: Codes, codes: Codes, cursors: Out[Int64s], grouped: Out[Codes]
) -> None:
    """Appends run i, the next `lengths[i]` codes, to its group at `grouped[cursors[groups[i]]]`."""
    start = 0
    for run in range(len(groups)):
        cursor, stop = cursors[groups[run]], start + lengths[run]
        cursors[groups[run]] = cursor + lengths[run]
        while start < stop:
            grouped[cursor] = codes[start]
            cursor, start = cursor + 1, start + 1
