"""A table in files, which the tasks read for themselves."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.concurrency import progress
from apriori_kit.engines.contract import Batch, Engine
from apriori_kit.errors import InputError
from apriori_kit.inputs.files import splits
from apriori_kit.inputs.files.splits import Split
from apriori_kit.inputs.table import Blocking, Scan, Table, as_rows, find_column, listed, loosely

# Gives the columns of those labels in a split's rows.
SplitReader = Callable[[Split, Sequence[str]], Iterator[list[pa.Array]]]


class FileTable(Table):
    def __init__(self, name: str, files: Sequence[Split], first_rows: list[pa.Array]) -> None:
        """`first_rows` is a sample of the first file. Each file's format lists its columns."""
        self.name = name
        self._files = files
        self._may_cut = True
        first = files[0]
        self.labels = [*first.format.columns, *(label for label, _ in first.partition)]
        self._head = [*first_rows, *(arrays.texts([value]) for _, value in first.partition)]
        for file in files:
            theirs = [*file.format.columns, *(label for label, _ in file.partition)]
            if odd := sorted(({*map(loosely, theirs)} ^ {*map(loosely, self.labels)}) - {""}):
                raise InputError(
                    f"Only one of {first.name} and {file.name} has the column {listed(odd)}. "
                    "Give every part the same header."
                )

    @abstractmethod
    def _reader(self) -> SplitReader: ...

    def head(self) -> list[pa.Array]:
        return self._head

    def scan(self, columns: Sequence[int], engine: Engine[Any], blocking: Blocking) -> Scan:
        blocks = blocking(self._bytes_to_read(columns))
        partitioned = splits.partition(self._files, blocks, engine, cuts=self._may_cut)
        read = partial(_read, self._reader(), partitioned, [self.labels[at] for at in columns])
        return Scan(read, engine.put([[] for _ in partitioned]), blocks)

    def _bytes_to_read(self, columns: Sequence[int]) -> int:
        return splits.bytes_to_read(self._files)


def places(split: Split, labels: Sequence[str]) -> list[int]:
    """Where a file has those columns: each part may order and spell them in its own way."""
    columns = split.format.columns
    counted = Counter(columns)
    exact = {label: at for at, label in enumerate(columns) if counted[label] == 1}
    return [
        exact[label] if label in exact else find_column(split.name, columns, label)
        for label in labels
    ]


def _read(
    read_split: SplitReader,
    partitioned: Sequence[Sequence[Split]],
    labels: Sequence[str],
    part: int,
    _: Iterator[Batch],
) -> Iterator[pa.RecordBatch]:
    for split in partitioned[part]:
        constants = {label: arrays.text(value) for label, value in split.partition}
        stored = [label for label in labels if label not in constants] or split.format.columns[:1]
        for columns in read_split(split, stored):
            found = dict(zip(stored, columns, strict=True))
            found |= {label: pa.repeat(cell, len(columns[0])) for label, cell in constants.items()}
            yield as_rows([found[label] for label in labels])
            progress.advance()
