"""What an algorithm may ask of an engine.

An engine holds datasets. A dataset is a sequence of numbered parts (Spark's partitions, Hadoop's
part files), and a part is a sequence of batches. A job turns one dataset into another.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.arrays import Array, Lists
from apriori_kit.options.budgets import Budgets
from apriori_kit.options.execution import Execution
from apriori_kit.options.naming import Naming, current_naming
from apriori_kit.options.sizes import machine_memory

# A batch should stay near this size, because Hadoop holds a shuffled batch as one line of text.
BATCH_BYTES = 2 << 20


@dataclass(frozen=True)
class Batch:
    """Rows with a name. A job with several outputs gives each output's batches their own name."""

    name: str
    rows: pa.RecordBatch

    @classmethod
    def of(cls, name: str, /, **columns: Array | Lists | pa.Array) -> Batch:
        values = [arrays.to_arrow(column) for column in columns.values()]
        return cls(name, pa.RecordBatch.from_arrays(values, list(columns)))

    def __getitem__(self, column: str) -> Array:
        return arrays.to_numpy(self.rows.column(column))

    def __len__(self) -> int:
        return int(self.rows.num_rows)

    def lists(self, column: str) -> Lists:
        return arrays.to_lists(self.rows.column(column))

    def slices(self) -> Iterator[Batch]:
        """Cuts the rows into batches of about BATCH_BYTES. An empty batch gives none."""
        step = max(1, len(self) * BATCH_BYTES // max(1, self.rows.nbytes))
        for start in range(0, len(self), step):
            yield Batch(self.name, self.rows.slice(start, step))


Side = Mapping[str, Array]
Mapper = Callable[[int, Iterator[Batch], Side], Iterable[tuple[int, Batch]]]
Reducer = Callable[[int, Iterator[Batch], Side], Iterable[Batch]]
Expander = Callable[[Batch], Iterable[pa.RecordBatch]]


@dataclass(frozen=True)
class Job:
    """One round of map, shuffle and reduce.

    `map` is called once for each part, with that part's batches named `reads`, and yields
    (reducer number, batch). `reduce` is called once for each reducer number, with its batches in
    the order of the parts that sent them. With no `reduce`, each part keeps what its map yields.
    Every task gets `side`, and must not change it.
    """

    name: str
    reads: str
    map: Mapper
    reduce: Reducer | None = None
    reducers: int = 1
    side: Side = field(default_factory=dict)
    # True if the map's output is the run's answer, which the engine need not keep in memory.
    maps_to_answer: bool = False
    # True if no later job reads the input, so that the engine may free it as it is read.
    is_last_reader: bool = False
    # The tasks' error messages name options in this way.
    naming: Naming = field(default_factory=current_naming.get)


@dataclass(frozen=True)
class Capacity:
    """How many map and reduce tasks suit an engine, and how much memory they have."""

    maps: int
    reduces: int
    memory: int  # bytes for the data of one process
    threads: int = 1  # tasks that run at once in that process

    @property
    def task_memory(self) -> int:
        return self.memory // self.threads

    def share_of(self, tasks: int) -> tuple[int, int]:
        """The threads and memory for each task. Fewer tasks than threads share the idle ones."""
        threads = max(1, self.threads // tasks)
        return threads, self.task_memory * threads


@dataclass(frozen=True)
class Resources:
    """The threads and memory that the caller allows. Each engine has a default for `memory`."""

    threads: int
    memory: int | None = None

    @classmethod
    def of(cls, execution: Execution, budgets: Budgets) -> Self:
        return cls(execution.threads_used, budgets.memory_bytes)

    def on_this_machine(self) -> Capacity:
        memory = self.memory or machine_memory() // 2
        return Capacity(self.threads, self.threads, memory, self.threads)


class Engine[Dataset](Protocol):
    """Runs jobs. `Dataset` is the engine's own handle, which other code only passes back to it."""

    name: str  # the engine's key in the registry
    capacity: Capacity
    ran_on: str  # where the tasks run, in words for the user
    versions: dict[str, str]  # the versions of the engine's libraries, for the run record
    applications: list[str]  # the IDs of the YARN applications that the engine has started

    def share(self, path: str) -> str:
        """Returns the path or URI at which the tasks can read one of the driver's files."""

    def put(self, parts: Sequence[Sequence[Batch]]) -> Dataset:
        """Makes a dataset from batches that the driver holds."""

    def run(self, job: Job, over: Dataset) -> Dataset:
        """Returns the job's output. An engine may delay the work until that output is fetched."""

    def fetch(self, dataset: Dataset, names: Collection[str]) -> list[Batch]:
        """Returns all batches with those names. Batches of one name are in the parts' order."""

    def stream(self, dataset: Dataset, name: str) -> Iterator[Batch]:
        """Yields the batches with that name in the parts' order, and holds only a few at once."""

    def drop(self, dataset: Dataset) -> None:
        """Frees a dataset that will not be read again."""

    def close(self) -> None:
        """Frees all datasets, and stops whatever the engine has started."""


class FrameEngine[Dataset](Engine[Dataset], Protocol):
    """An engine that also works on the caller's own DataFrames, whose rows stay in its tasks."""

    def adopt(self, frame: Any, name: str, *, parts: int) -> Dataset:
        """A dataset of the DataFrame's rows, as batches called `name` in at most `parts` parts."""

    def export(self, dataset: Dataset, name: str, expand: Expander, schema: Any) -> Any:
        """A DataFrame of the rows that `expand` makes from each batch called `name`.

        The DataFrame reads the dataset, so the engine keeps that dataset when it closes.
        """

    def collect(self, frame: Any) -> list[pa.RecordBatch]:
        """Brings all rows of the DataFrame to the driver."""
