"""The base of the tables in files, whose rows the tasks read for themselves."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import pyarrow as pa

from apriori_kit.concurrency import progress
from apriori_kit.engines.contract import Batch, Engine
from apriori_kit.errors import InputError
from apriori_kit.inputs.files import changes, splits
from apriori_kit.inputs.files.splits import InputFiles, Split
from apriori_kit.inputs.table import BlockCount, Scan, Table, as_rows, find_column, listed, loosely

# A SplitReader yields a split's rows in batches, each as the columns that have the given labels.
SplitReader = Callable[[Split, Sequence[str]], Iterator[list[pa.Array]]]


class FileTable(Table):
    counts_from = 1

    def __init__(self, found: InputFiles) -> None:
        """Each file's format lists its columns."""
        self.name = found.name
        self._files, self._check_unchanged = found.files, found.check_unchanged
        self._may_cut = True
        first = found.files[0]
        self.labels = _labels_of(first)
        for file in found.files:
            theirs = _labels_of(file)
            if odd := sorted(({*map(loosely, theirs)} ^ {*map(loosely, self.labels)}) - {""}):
                raise InputError(
                    f"Only one of {first.name} and {file.name} has the column {listed(odd)}. "
                    "Give every part the same header."
                )

    @abstractmethod
    def _reader(self) -> SplitReader:
        """The function that tasks call to read a split. It must be possible to pickle it."""

    @abstractmethod
    def _first_rows(self, file: Split) -> list[pa.Array]:
        """The first rows of each column that the first file stores."""

    def head(self) -> list[pa.Array]:
        return self._head

    @cached_property
    def _head(self) -> list[pa.Array]:
        """The first rows are read only when asked for, because most readings need none."""
        first = self._files[0]
        return [*self._first_rows(first), *(value for _, value in first.partition)]

    def scan(self, columns: Sequence[int], engine: Engine[Any], block_count: BlockCount) -> Scan:
        blocks = block_count(self._bytes_to_read(columns))
        splits_by_block = splits.partition(self._files, blocks, engine, may_cut=self._may_cut)
        read = partial(_read, self._reader(), splits_by_block, [self.labels[at] for at in columns])
        dataset = engine.put([[] for _ in splits_by_block])
        return Scan(read, dataset, blocks, partial(changes.guard, splits_by_block))

    def check_unchanged(self) -> None:
        self._check_unchanged()

    def _bytes_to_read(self, columns: Sequence[int]) -> int:
        return splits.bytes_to_read(self._files)


def positions(split: Split, labels: Sequence[str]) -> list[int]:
    """The positions of those columns in one file. Each part may order and spell them its way."""
    columns = split.format.columns
    counted = Counter(columns)
    exact = {label: at for at, label in enumerate(columns) if counted[label] == 1}
    return [
        exact[label] if label in exact else find_column(split.name, columns, label)
        for label in labels
    ]


def _labels_of(file: Split) -> list[str]:
    return [*file.format.columns, *(label for label, _ in file.partition)]


def _read(
    read_split: SplitReader,
    splits_by_block: Sequence[Sequence[Split]],
    labels: Sequence[str],
    part: int,
    _: Iterator[Batch],
) -> Iterator[pa.RecordBatch]:
    for split in splits_by_block[part]:
        constants = {label: value[0] for label, value in split.partition}
        # Even if only partition columns are wanted, one stored column must give the rows' number.
        stored = [label for label in labels if label not in constants] or split.format.columns[:1]
        for columns in read_split(split, stored):
            found = dict(zip(stored, columns, strict=True))
            found |= {label: pa.repeat(cell, len(columns[0])) for label, cell in constants.items()}
            yield as_rows([found[label] for label in labels])
            progress.advance()
