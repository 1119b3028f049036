"""Opens text files, and loads those that have a plain basket on each line."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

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
from apriori_kit.inputs.detect.readings import UnclearError
from apriori_kit.inputs.detect.text_format import Sniffed, TextFile, sniff
from apriori_kit.inputs.files import changes, splits
from apriori_kit.inputs.files.lines import read_head, read_lines
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.inputs.table import BlockCount, Table
from apriori_kit.kernels.loading import parsing
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.files.copies import Copy
lazy from apriori_kit.inputs.files.readers.text_tables import open_table

_LONGEST_SAMPLE = 1 << 16


def open_text(found: InputFiles, given: Reading) -> Table | TextSource:
    """Each file has its own separator and header. The first file decides the layout."""
    first = _sniffed(found.files[0], given)
    options = first.sniffed.options
    reading = replace(given, **options)
    is_lines = reading.layout == "baskets" and reading.item is None
    # A later part of plain baskets is judged as the first was, so that a table among them shows.
    others = (_sniffed(file, given if is_lines else reading) for file in found.files[1:])
    parts = [first, *others]
    for file, _, sniffed in parts[1:]:
        if is_lines and sniffed.options not in ({}, options, options | {"basket": ()}):
            raise InputError(
                f"{file.name} looks like a table, and {first.file.name} like a basket a line. "
                f"Say which they are with {option('layout')}."
            )
    if not is_lines or reading.columns or any(map(_needs_cells, parts)):
        table = open_table(found, parts, reading)
        table.options = {**options, **table.options}
        return table
    for part in parts:
        part.file.refuse_bad_cells()
    return TextSource(replace(found, files=[part.file for part in parts]), reading)


class Part(NamedTuple):
    file: Split
    head: bytes
    sniffed: Sniffed


def _sniffed(file: Split, given: Reading) -> Part:
    described, head = read_head(file)
    try:
        sniffed = sniff(TextFile(file.name, file.extension, head, file.format.separator), given)
    except UnclearError as error:
        error.reopen = partial(_open_first_lines, file, head)
        raise
    return Part(replace(described, format=sniffed.format), head, sniffed)


def _open_first_lines(file: Split, head: bytes, reading: Reading) -> Table | TextSource:
    """Opens a copy of the file's first lines. A last row that is cut inside quotes is left out."""
    end = len(head)
    if end > _LONGEST_SAMPLE // 2 and head.count(b'"') % 2:
        ends = (line.end() for line in re.finditer(rb'(?:[^"\n]|"[^"]*")*+\n', head))
        end = max(itertools.takewhile(lambda at: at <= head.rfind(b'"'), ends), default=end)
    copy = Copy()
    copy.write(head[:end])
    return open_text(InputFiles(file.name, [copy.in_place_of(file)], lambda: None), reading)


def _needs_cells(part: Part) -> bool:
    """Whether some of a line's cells are not items, so that the plain parser would misread it."""
    text, sample, _ = part.sniffed
    return bool(text.notation or text.padding or 0 in sample.indexes)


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
