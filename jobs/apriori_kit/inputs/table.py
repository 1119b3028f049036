"""What a layout needs of a table, wherever its rows are."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch, Engine
from apriori_kit.errors import InputError
from apriori_kit.inputs.cells import is_list

ROWS = "rows"
CELLS_AT_ONCE = 1 << 20

Blocking = Callable[[int | None], int]  # into how many blocks to cut so many bytes, if known
Reader = Callable[[int, Iterator[Batch]], Iterator[pa.RecordBatch]]


class Scan(NamedTuple):
    """A task gets its part's rows from `read`, which it hands its batches named ROWS."""

    read: Reader
    dataset: Any
    blocks: int


class SetCells(NamedTuple):
    """Row i has the columns `columns[offsets[i]:offsets[i + 1]]` set."""

    offsets: Array
    columns: Array


class Table(ABC):
    name: str
    labels: Sequence[Any]  # of its columns

    @abstractmethod
    def head(self) -> list[pa.Array]:
        """The first rows of each column."""

    @abstractmethod
    def scan(self, columns: Sequence[int], engine: Engine[Any], blocking: Blocking) -> Scan:
        """Reads those columns, in that order. Each has one type throughout."""

    def is_one_hot(self) -> bool:
        """For a table that can tell sooner than its `head` would."""
        return False

    def set_cells(self, columns: Sequence[int], threads: int) -> SetCells | None:
        """For a one-hot table that has a quicker way than `scan`."""
        return None

    def interpret(self, items: pa.Array) -> pa.Array:
        """What the values that were read stand for."""
        return items

    def recovers_from(self, error: InputError) -> bool:
        """Whether it has changed how it scans, so that another try may succeed."""
        return False

    def find(self, label: Any) -> int:
        return find_column(self.name, self.labels, label)


def find_column(name: str, labels: Sequence[Any], label: Any) -> int:
    """Letter case and the white space around a name count only where they tell columns apart."""
    found = [at for at, each in enumerate(labels) if each == label]
    found = found or [at for at, each in enumerate(labels) if loosely(each) == loosely(label)]
    if not found:
        raise InputError(f"{name} has no column {label!r}. Its columns are {listed(labels)}.")
    if len(found) > 1:
        raise InputError(f"{name} has {len(found)} columns called {label!r}. Rename all but one.")
    return found[0]


def loosely(label: Any) -> str:
    return " ".join(str(label).split()).casefold()


def listed(labels: Sequence[Any], most: int = 12) -> str:
    shown = ", ".join(str(label)[:40] or '""' for label in labels[:most])
    return shown + (f" and {len(labels) - most:,} more" if len(labels) > most else "")


def rows_at_once(kinds: Sequence[pa.DataType], rows: int, cells: int) -> int:
    """Of a table with so many rows and cells, where each item of a list is a cell."""
    if any(map(is_list, kinds)):
        return max(CELLS_AT_ONCE * rows // max(cells, 4 * rows, 1), 1)
    width = sum(1 / 8 if kind == pa.bool_() else 1 for kind in kinds)
    return max(int(CELLS_AT_ONCE / max(width, 4)), 256)


def as_rows(columns: Sequence[pa.Array]) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(columns, [str(at) for at in range(len(columns))])


def read_given(part: int, batches: Iterator[Batch]) -> Iterator[pa.RecordBatch]:
    return (batch.rows for batch in batches)
