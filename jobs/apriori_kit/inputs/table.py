"""What a layout needs of a table, wherever its rows are."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import pyarrow as pa

from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch, Engine
from apriori_kit.errors import InputError
from apriori_kit.inputs.batches import Guard
from apriori_kit.inputs.cells import is_list
lazy from apriori_kit.inputs.frames.memory_tables import ArrowTable

ROWS = "rows"
CELLS_AT_ONCE = 1 << 20

# A BlockCount takes an input's size in bytes, or None if that is unknown, and gives its blocks.
BlockCount = Callable[[int | None], int]
Reader = Callable[[int, Iterator[Batch]], Iterator[pa.RecordBatch]]


class Scan(NamedTuple):
    """How tasks get a table's rows. A task calls `read` with its part and its ROWS batches."""

    read: Reader
    dataset: Any
    blocks: int
    guard: Guard = nullcontext


class SetCells(NamedTuple):
    """Row i has the columns `columns[offsets[i]:offsets[i + 1]]` set."""

    offsets: Array
    columns: Array


class Table(ABC):
    name: str
    labels: Sequence[Any]  # These are the names of the columns.
    written: Mapping[str, Any] = {}  # A text file says here how it is written, for the run record.
    options: Mapping[str, Any] = {}  # The file shows these options, so the user need not give them.
    remarks: Collection[int] = ()  # The file says that these columns hold no items.
    counts_from: int | None = None  # A file's column may be named by its number, from 1.
    is_sparse = False  # A sparse matrix has no `head`.

    @abstractmethod
    def head(self) -> list[pa.Array]:
        """The first rows of each column."""

    @abstractmethod
    def scan(self, columns: Sequence[int], engine: Engine[Any], block_count: BlockCount) -> Scan:
        """Prepares to read those columns, in that order. Each has one type in all batches."""

    def is_one_hot(self) -> bool:
        """Whether the table is known to be one-hot. If not, its `head` is examined."""
        return False

    def set_cells(
        self, columns: Sequence[int], threads: int, *, takes_quantities: bool
    ) -> SetCells | None:
        """The cells that are set in a one-hot table, or None if it must be read with `scan`."""
        return None

    def interpret(self, items: pa.Array) -> pa.Array:
        """The items that the values which the tasks read stand for."""
        return items

    def recovers_from(self, error: InputError) -> bool:
        """Whether the next `scan` will read in a way that may avoid this error."""
        return False

    def check_unchanged(self) -> None:  # noqa: B027
        """Raises InputError if the table's files have changed since it was opened."""

    def find(self, label: Any) -> int:
        return find_column(self.name, self.labels, label, counts_from=self.counts_from)

    def first_rows(self) -> Table:
        """A table of the first rows, on which a reading can be tried."""
        head = self.head()
        rows = len(head[0]) if head else 0
        # A partition column has one value, which stands for all rows.
        columns = [c if len(c) == rows else pa.repeat(c[0], rows) for c in head]
        table = ArrowTable(self.labels, columns)
        table.name, table.counts_from = self.name, self.counts_from
        return table


def find_column(
    name: str, labels: Sequence[Any], label: Any, *, counts_from: int | None = None
) -> int:
    """A column's position. Letter case and white space are ignored unless a name matches as is."""
    found = [at for at, each in enumerate(labels) if each == label]
    found = found or [at for at, each in enumerate(labels) if loosely(each) == loosely(label)]
    if not found and counts_from is not None and str(label).isdecimal():
        found = [at for at in range(len(labels)) if at + counts_from == int(label)]
    if not found:
        raise InputError(f"{name} has no column {label!r}. Its columns are {listed(labels)}.")
    if len(found) > 1:
        raise InputError(f"{name} has {len(found)} columns called {label!r}. Rename all but one.")
    return found[0]


def loosely(label: Any) -> str:
    return " ".join(str(label).split()).casefold()


def listed(labels: Sequence[Any], most: int = 12, longest: int = 40) -> str:
    shown = ", ".join(str(label)[:longest] or '""' for label in labels[:most])
    return shown + (f" and {len(labels) - most:,} more" if len(labels) > most else "")


def rows_at_once(kinds: Sequence[pa.DataType], rows: int, cells: int) -> int:
    """The rows that a batch should have, for a table of this size. A list's items are cells."""
    if any(map(is_list, kinds)):
        return max(CELLS_AT_ONCE * rows // max(cells, 4 * rows, 1), 1)
    width = sum(1 / 8 if kind == pa.bool_() else 1 for kind in kinds)
    return max(int(CELLS_AT_ONCE / max(width, 4)), 256)


def as_rows(columns: Sequence[pa.Array]) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays(columns, [str(at) for at in range(len(columns))])


def read_given(part: int, batches: Iterator[Batch]) -> Iterator[pa.RecordBatch]:
    return (batch.rows for batch in batches)
