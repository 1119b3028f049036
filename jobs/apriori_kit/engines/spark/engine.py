"""Runs jobs with PySpark, on DataFrames alone, so that a Connect session serves too."""

import re
import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.types import StructType

from apriori_kit.engines import wire
from apriori_kit.engines.contract import Batch, Job, Resources
from apriori_kit.engines.remote import Scratch
from apriori_kit.engines.spark import transport
from apriori_kit.engines.spark.capacity import CONNECT, capacity_of, master_of
from apriori_kit.engines.spark.sessions import callers_session, own_session
from apriori_kit.errors import RunError
from apriori_kit.options.sizes import MIB

_FETCH_ROWS = 32 * MIB // transport.ROW_BYTES


@dataclass(frozen=True)
class Frame:
    rows: DataFrame
    read: transport.Reader = transport.read_rows
    is_adopted: bool = False
    recompute_check: transport.RecomputeCheck | None = (
        None  # for what a job made of the caller's rows
    )


class SparkEngine:
    name = "spark"

    def __init__(self, resources: Resources, session: SparkSession | None = None) -> None:
        self._cached: list[Frame] = []
        with _plain_errors(), ExitStack() as stack:
            theirs = session or callers_session()
            self._session = theirs or stack.enter_context(own_session(resources))
            if theirs:
                stack.callback(self._drop_all)
            master = master_of(self._session)
            self._on_yarn = master == "yarn"
            self.capacity = capacity_of(self._session, resources)
            self.ran_on = {"yarn": "YARN", CONNECT: CONNECT}.get(master, f"Spark at {master}")
            if not theirs and master.startswith("local"):
                self.ran_on = "embedded Spark"
            self.versions = {"spark": self._session.version}
            self.applications = [self._session.sparkContext.applicationId] if self._on_yarn else []
            self._closing = stack.pop_all()

    def share(self, path: str) -> str:
        return self._scratch.share(path) if self._on_yarn else path

    def put(self, parts: Sequence[Sequence[Batch]]) -> Frame:
        numbers = self._session.range(0, len(parts), numPartitions=len(parts))
        # A slice that is pickled would take all of its array along, and an encoded one does not.
        encoded = [[wire.encode(batch) for batch in part] for part in parts]
        return Frame(numbers, partial(transport.read_given, encoded))

    def adopt(self, table: DataFrame, name: str, *, parts: int) -> Frame:
        """The caller's rows as batches called `name`, in at most so many parts."""
        numbered = table.coalesce(parts).withColumn("part", sql.spark_partition_id())
        return Frame(numbered, partial(transport.read_table, name), is_adopted=True)

    def run(self, job: Job, over: Frame) -> Frame:
        # Spark would serve an equal plan from an earlier run's cache, and drop the two together.
        maps = partial(transport.run_maps, secrets.token_bytes(8), job, over.read)
        rows = over.rows.mapInArrow(maps, transport.SCHEMA)
        if job.reduce:
            shuffled = rows.repartition(job.reducers, "key").sortWithinPartitions("part", "place")
            rows = shuffled.mapInArrow(partial(transport.run_reduces, job), transport.SCHEMA)
        rows = rows.persist(StorageLevel.MEMORY_AND_DISK)
        recompute_check = transport.RecomputeCheck() if over.is_adopted else None
        read = recompute_check.read if recompute_check else transport.read_rows
        self._cached.append(Frame(rows, read, recompute_check=recompute_check))
        return self._cached[-1]

    def fetch(self, dataset: Frame, names: Collection[str]) -> list[Batch]:
        fetched = self._collect(dataset.rows.where(sql.col("name").isin(*names)))
        if dataset.recompute_check:
            dataset.recompute_check.note(fetched)
        return [batch for _, batch in fetched]

    def stream(self, dataset: Frame, name: str) -> Iterator[Batch]:
        rows = dataset.rows.where(sql.col("name") == name)
        with _plain_errors():
            # One job if it is small; otherwise a slice of one part at a time.
            head = _pieces(rows.select("last", "bytes").coalesce(1).limit(_FETCH_ROWS + 1))
            if len(head) <= _FETCH_ROWS:
                yield from transport.join_pieces(head)
                return
            del head
            places = rows.select("part", "place").coalesce(1)  # which spares the shuffle
            spans = places.groupBy("part").agg(sql.min("place"), sql.max("place")).collect()
            slices = (
                rows.where(sql.col("place").between(start, min(start + _FETCH_ROWS - 1, last)))
                for _, first, last in sorted(spans)
                for start in range(first, last + 1, _FETCH_ROWS)
            )
            pieces = (row for piece in slices for row in _pieces(piece.select("last", "bytes")))
            yield from transport.join_pieces(pieces)

    def export(
        self, dataset: Frame, name: str, expand: transport.Expander, schema: StructType
    ) -> DataFrame:
        """The caller's own DataFrame, which the executors fill from the batches of that name."""
        self.release(dataset)
        task = partial(transport.run_export, name, expand, dataset.read)
        return dataset.rows.mapInArrow(task, schema)

    def collect(self, table: DataFrame) -> list[pa.RecordBatch]:
        """The caller's rows, without a Python object for each."""
        adopted = self.adopt(table, "rows", parts=self.capacity.maps)
        rows = adopted.rows.mapInArrow(partial(transport.run_copy, adopted.read), transport.SCHEMA)
        return [batch.rows for _, batch in self._collect(rows)]

    def drop(self, dataset: Frame) -> None:
        if any(dataset is cached for cached in self._cached):
            self.release(dataset)
            dataset.rows.unpersist()

    def release(self, dataset: Frame) -> None:
        """Leaves the dataset cached for the caller when the engine closes."""
        self._cached = [cached for cached in self._cached if cached is not dataset]

    def close(self) -> None:
        self._closing.close()

    @cached_property
    def _scratch(self) -> Scratch:
        scratch = Scratch(on_hdfs=True)
        self._closing.callback(scratch.remove)
        return scratch

    def _drop_all(self) -> None:
        # Failing to tidy up must not hide the error that ended the run.
        with suppress(RunError, OSError), _plain_errors():
            for dataset in reversed(self._cached):
                self.drop(dataset)

    def _collect(self, rows: DataFrame) -> list[tuple[int, Batch]]:
        with _plain_errors():
            parts = transport.join_parts(_pieces(rows.select("part", "last", "bytes")))
        return [(part, batch) for part, batches in parts for batch in batches]


def _pieces(rows: DataFrame) -> Sequence[tuple[Any, ...]]:
    """As `collect`, which in a classic session would pickle the bytes, at a tenth of the speed."""
    if master_of(rows.sparkSession) == CONNECT:
        return rows.collect()
    columns = (batch.to_pydict().values() for batch in rows._collect_as_arrow())
    return [row for each in columns for row in zip(*each, strict=True)]


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # By name, since a Connect client need not have Py4J.
        if not type(error).__module__.startswith(("py4j.", "pyspark.")):
            raise
        text = str(error)
        if missing := re.search(r"No module named '(\w+)", text):
            raise RunError(
                f"Spark's executors cannot import {missing[1]}. Install apriori-kit[spark] in the "
                "Python that they run, or ship an environment that has it with spark.archives."
            ) from error
        causes = re.findall(r"^.*\w(?:Exception|Error): .*", text, re.MULTILINE)
        raise RunError(f"Spark failed: {(causes or [text])[-1].strip()[:600]}") from error
