"""What an algorithm may ask of an engine."""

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

BATCH_BYTES = 2 << 20  # what a batch should stay near: Hadoop holds a shuffled one as one line


@dataclass(frozen=True)
class Batch:
    """Rows with a name. Names give a job several outputs."""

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
        """The same rows in batches near BATCH_BYTES. Nothing, if there are no rows."""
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
    maps_to_answer: bool = False  # so its output, like a reducer's, need not stay in memory
    is_last_reader: bool = False  # of its input, which the engine may free as it is read
    naming: Naming = field(default_factory=current_naming.get)  # for its tasks' messages


@dataclass(frozen=True)
class Capacity:
    """What an engine has to run tasks with."""

    maps: int
    reduces: int
    memory: int  # bytes for the data of one process
    threads: int = 1  # tasks that run at once in that process

    @property
    def task_memory(self) -> int:
        return self.memory // self.threads

    def share_of(self, tasks: int) -> tuple[int, int]:
        """The threads and memory of each of so many tasks. Few tasks take up the idle threads."""
        threads = max(1, self.threads // tasks)
        return threads, self.task_memory * threads


@dataclass(frozen=True)
class Resources:
    """What the caller allows a run. With no `memory`, the engine's own default holds."""

    threads: int
    memory: int | None = None

    @classmethod
    def of(cls, execution: Execution, budgets: Budgets) -> Self:
        return cls(execution.threads_used, budgets.memory_bytes)

    def on_this_machine(self) -> Capacity:
        memory = self.memory or machine_memory() // 2
        return Capacity(self.threads, self.threads, memory, self.threads)


class Engine[Dataset](Protocol):
    """A dataset is the engine's own handle to numbered parts, each a sequence of batches."""

    name: str  # as the option `engine` has it
    capacity: Capacity
    ran_on: str
    versions: dict[str, str]
    applications: list[str]  # YARN's names for what has run

    def share(self, path: str) -> str:
        """Where the tasks can read a file of this machine."""

    def put(self, parts: Sequence[Sequence[Batch]]) -> Dataset: ...

    def run(self, job: Job, over: Dataset) -> Dataset:
        """The job is sure to have run only when something of its output has been fetched."""

    def fetch(self, dataset: Dataset, names: Collection[str]) -> list[Batch]:
        """The batches of those names, at once. Those of one name come in the parts' order."""

    def stream(self, dataset: Dataset, name: str) -> Iterator[Batch]:
        """As `fetch`, for more than the driver can hold."""

    def drop(self, dataset: Dataset) -> None: ...

    def close(self) -> None: ...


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
