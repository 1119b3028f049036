"""The loading task for text: a basket a line."""

from collections.abc import Iterator, Sequence

import numpy as np

from apriori_kit import arrays
from apriori_kit.arrays import Lists
from apriori_kit.engines.contract import Batch, Side
from apriori_kit.errors import InputError
from apriori_kit.inputs.batches import BlockSummary
from apriori_kit.inputs.coder import Coder
from apriori_kit.inputs.files.lines import read_lines
from apriori_kit.inputs.files.splits import Split
from apriori_kit.kernels.loading import parsing


def load_text(
    blocks: Sequence[Sequence[Split]], part: int, _: Iterator[Batch], side: Side
) -> Iterator[Batch]:
    parser, summary = _Parser(), BlockSummary(part)
    for split in blocks[part]:
        for buffer, start, end in read_lines(split):
            baskets = parser.parse(split, buffer, start, end)
            yield from summary.add(baskets, known_items=len(parser.coder))
    yield from summary.finish(parser.coder.values())


class _Parser:
    def __init__(self) -> None:
        self.coder = Coder()
        self._offsets, self._codes = np.zeros(1, np.int32), np.empty(0, np.uint32)

    def parse(self, split: Split, buffer: bytearray, start: int, end: int) -> Lists:
        most_items = len(buffer) // 2 + 1
        if len(self._codes) < most_items:
            self._offsets = arrays.empty(most_items + 1, np.int32)
            self._codes = arrays.empty(most_items, np.uint32)
        coder, state, offsets, codes = self.coder, self.coder.state, self._offsets, self._codes
        state[parsing.POSITION], state[parsing.BASKETS], offsets[0] = start, 0, 0
        separator = ord(split.format.separator) if split.format.separator else parsing.WHITE_SPACE
        text = np.frombuffer(buffer, np.uint8)
        while outcome := parsing.parse_lines(text, end, separator, *coder.arrays, offsets, codes):
            if outcome == parsing.BAD_QUOTE:
                line = buffer[state[parsing.POSITION] : end][:80].splitlines()[0]
                raise InputError(
                    f"{split.name} has a quote that does not close at its item's end, in the line "
                    f"{line.decode(errors='replace')!r}. Write a quote inside quotes twice."
                )
            coder.grow()
        offsets = offsets[: state[parsing.BASKETS] + 1]
        return Lists(arrays.copy(offsets), arrays.copy(codes[: offsets[-1]]))
