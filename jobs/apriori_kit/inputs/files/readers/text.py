"""Opens text files, and loads those that have a basket on each line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.arrays import Lists
from apriori_kit.engines.contract import Batch, Engine, Job, Side
from apriori_kit.errors import InputError
from apriori_kit.inputs import dictionary
from apriori_kit.inputs.account import How
from apriori_kit.inputs.batches import BlockSummary, guarded, map_only
from apriori_kit.inputs.coder import Coder
from apriori_kit.inputs.detect.sample import Row
from apriori_kit.inputs.detect.text_format import TextFile, sniff
from apriori_kit.inputs.files import changes, splits
from apriori_kit.inputs.files.lines import read_head, read_lines
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.inputs.table import BlockCount, Table
from apriori_kit.kernels.loading import parsing
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.files.readers.csv_table import CsvTable


def open_text(found: InputFiles, reading: Reading) -> Table | TextSource:
    """The first file decides whether the input is a table, or has a basket on each line."""
    first, rows = _with_format(found.files[0], reading, is_table=False)
    is_table = bool(first.format.columns)
    others = [_with_format(file, reading, is_table=is_table)[0] for file in found.files[1:]]
    described = replace(found, files=[first, *others])
    if is_table:
        return CsvTable(described, rows, reading)
    for file in described.files:
        if file.format.columns:
            raise InputError(
                f"{file.name} looks like a table, and {first.name} like a basket a line. "
                f"Say which they are with {option('layout')}."
            )
        file.refuse_bad_cells()
    return TextSource(described, reading)


def _with_format(file: Split, reading: Reading, *, is_table: bool) -> tuple[Split, list[Row]]:
    text = TextFile(file.name, file.extension, read_head(file), file.format.separator)
    text_format, rows = sniff(text, reading, is_table=is_table)
    return replace(file, format=text_format), rows


class TextSource:
    """Text files that have a basket on each line."""

    def __init__(self, found: InputFiles, reading: Reading) -> None:
        self.name, self.reading = found.name, reading
        self.how = How("baskets", written=found.files[0].format.to_record())
        self._found = found

    def prepare(self, engine: Engine[Any], block_count: BlockCount) -> tuple[Job, Any]:
        blocks = block_count(splits.bytes_to_read(self._found.files))
        splits_by_block = splits.partition(self._found.files, blocks, engine)
        job = Job("load", "", map_only(_load_lines, splits_by_block))
        guard = partial(changes.guard, splits_by_block)
        return guarded(job, guard), engine.put([[] for _ in splits_by_block])

    def interpret(self, items: pa.Array) -> pa.Array:
        formats = [file.format for file in self._found.files]
        names = {token: name for each in formats for token, name in each.names.items()}
        if any(names[token] != name for each in formats for token, name in each.names.items()):
            raise InputError(f"The files in {self.name} give one item two names in @ITEM lines.")
        return dictionary.interpret(items, max(each.marks for each in formats), names)

    def recovers_from(self, error: InputError) -> bool:
        return False

    def check_unchanged(self) -> None:
        self._found.check_unchanged()


def _load_lines(
    splits_by_block: Sequence[Sequence[Split]], part: int, _: Iterator[Batch], side: Side
) -> Iterator[Batch]:
    parser, summary = _Parser(), BlockSummary(part)
    for split in splits_by_block[part]:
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
