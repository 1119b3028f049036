"""Runs jobs with PySpark. It uses only DataFrames, so that it works in a Connect session too."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.types import StructType

from apriori_kit.engines import wire
from apriori_kit.engines.contract import Batch, Expander, Job, Resources
from apriori_kit.engines.remote import TemporaryFolder
from apriori_kit.engines.spark import spark_errors, transport, worker
from apriori_kit.engines.spark.capacity import CONNECT, capacity_of, master_of
from apriori_kit.engines.spark.sessions import callers_session, own_session, without_pandas_warning
from apriori_kit.engines.tasks import REPORT, read_report
from apriori_kit.errors import RunError
from apriori_kit.options.sizes import MIB
from apriori_kit.version import VERSION

_FETCH_ROWS = 32 * MIB // transport.ROW_BYTES


@dataclass(frozen=True)
class SparkDataset:
    """A DataFrame, with the function by which a task reads batches from its rows."""

    rows: DataFrame
    read: transport.Reader = transport.read_rows
    is_adopted: bool = False  # True if the rows are the caller's own
    # Only a dataset that a job made from the caller's own rows has this check.
    recompute_check: transport.RecomputeCheck | None = None


class SparkEngine:
    """A `FrameEngine` in the given session, or else the active one, or else one of its own."""

    name = "spark"

    def __init__(self, resources: Resources, session: SparkSession | None = None) -> None:
        self._cached: list[SparkDataset] = []
        self._jvm_log: Path | None = None
        with spark_errors.translated(), ExitStack() as stack:
            session = session or callers_session()
            self._is_own_session = session is None
            if session is None:
                session, self._jvm_log = stack.enter_context(own_session(resources))
            else:
                stack.callback(self._drop_all)
            self._session, master = session, master_of(session)
            self._on_yarn = master == "yarn"
            self.capacity = capacity_of(session, resources)
            self.ran_on = {"yarn": "YARN", CONNECT: CONNECT}.get(master, f"Spark at {master}")
            if self._is_own_session and master.startswith("local"):
                self.ran_on = "embedded Spark"
            self.versions = {"spark": session.version}
            self.applications = [session.sparkContext.applicationId] if self._on_yarn else []
            self._closing = stack.pop_all()

    def share(self, path: str) -> str:
        return self._hdfs_folder.share(path) if self._on_yarn else path

    def put(self, parts: Sequence[Sequence[Batch]]) -> SparkDataset:
        with spark_errors.translated(self._jvm_log):
            numbers = self._session.range(0, len(parts), numPartitions=len(parts))
        # Batches are encoded first, because pickling a slice would include its whole array.
        encoded = [[wire.encode(batch) for batch in part] for part in parts]
        return SparkDataset(numbers, partial(transport.read_given, encoded))

    def adopt(self, frame: DataFrame, name: str, *, parts: int) -> SparkDataset:
        numbered = frame.coalesce(parts).withColumn("part", sql.spark_partition_id())
        return SparkDataset(numbered, partial(transport.read_table, name), is_adopted=True)

    def run(self, job: Job, over: SparkDataset) -> SparkDataset:
        # The random bytes make each plan unique. Spark would share one cache between equal plans,
        # so that dropping one run's output would drop another's.
        maps = partial(transport.run_maps, secrets.token_bytes(8), job, over.read)
        with spark_errors.translated(self._jvm_log):
            rows = self._apply(maps, over.rows)
            if job.reduce:
                rows = rows.repartition(job.reducers, "key").sortWithinPartitions("part", "place")
                rows = self._apply(partial(transport.run_reduces, job), rows)
            rows = rows.persist(StorageLevel.MEMORY_AND_DISK)
        if over.is_adopted:
            check = transport.RecomputeCheck()
            self._cached.append(SparkDataset(rows, check.read, recompute_check=check))
        else:
            self._cached.append(SparkDataset(rows))
        return self._cached[-1]

    def fetch(self, dataset: SparkDataset, names: Collection[str]) -> list[Batch]:
        with spark_errors.translated(self._jvm_log):
            fetched = _collect_batches(dataset.rows.where(sql.col("name").isin(*names)))
        if dataset.recompute_check:
            dataset.recompute_check.remember(fetched)
        return [batch for _, batch in fetched]

    def stream(self, dataset: SparkDataset, name: str) -> Iterator[Batch]:
        yield from self._stream(dataset, name)
        # Spark may have computed a lost part again since the job's reports were read. If that
        # failed, the part holds the error's report in the place of its rows.
        for report in self.fetch(dataset, [REPORT]):
            read_report(report)

    def _stream(self, dataset: SparkDataset, name: str) -> Iterator[Batch]:
        with spark_errors.translated(self._jvm_log):
            rows = dataset.rows.where(sql.col("name") == name)
            # A small output takes one Spark job. A large one takes a job for each range of rows.
            head = _collect(rows.select("last", "bytes").coalesce(1).limit(_FETCH_ROWS + 1))
            if len(head) <= _FETCH_ROWS:
                yield from transport.join_chunks(head)
                return
            del head
            places = rows.select("part", "place").coalesce(1)  # One partition needs no shuffle.
            spans = places.groupBy("part").agg(sql.min("place"), sql.max("place")).collect()
            ranges = (
                rows.where(sql.col("place").between(start, min(start + _FETCH_ROWS - 1, last)))
                for _, first, last in sorted(spans)
                for start in range(first, last + 1, _FETCH_ROWS)
            )
            yield from transport.join_chunks(
                chunk for each in ranges for chunk in _collect(each.select("last", "bytes"))
            )

    def export(
        self, dataset: SparkDataset, name: str, expand: Expander, schema: StructType
    ) -> DataFrame:
        self._disown(dataset)
        task = partial(transport.run_export, name, expand, dataset.read)
        return self._apply(task, dataset.rows, schema)

    def collect(self, frame: DataFrame) -> list[pa.RecordBatch]:
        with spark_errors.translated(self._jvm_log):
            return list(frame.toArrow().to_batches())

    def drop(self, dataset: SparkDataset) -> None:
        if any(dataset is cached for cached in self._cached):
            self._disown(dataset)
            # A failure to free the cache must not hide the error that ended the run.
            with suppress(RunError), spark_errors.translated():
                dataset.rows.unpersist()

    def close(self) -> None:
        self._closing.close()

    @cached_property
    def _hdfs_folder(self) -> TemporaryFolder:
        folder = TemporaryFolder(on_hdfs=True)
        self._closing.callback(folder.remove)
        return folder

    def _apply(
        self, task: worker.Task, rows: DataFrame, schema: StructType | str = transport.SCHEMA
    ) -> DataFrame:
        in_worker = partial(worker.run_task, task, VERSION, self._is_own_session)
        with without_pandas_warning():
            return rows.mapInArrow(in_worker, schema)

    def _disown(self, dataset: SparkDataset) -> None:
        """Takes the dataset off the list of those that are dropped when the engine closes."""
        self._cached = [cached for cached in self._cached if cached is not dataset]

    def _drop_all(self) -> None:
        for dataset in reversed(self._cached):
            self.drop(dataset)


def _collect_batches(rows: DataFrame) -> list[tuple[int, Batch]]:
    """Each batch in the rows, with the number of its part."""
    parts = transport.join_parts(_collect(rows.select("part", "last", "bytes")))
    return [(part, batch) for part, batches in parts for batch in batches]


def _collect(rows: DataFrame) -> list[tuple[Any, ...]]:
    """The rows as tuples. `DataFrame.collect` pickles the bytes, which is ten times slower."""
    return list(zip(*rows.toArrow().to_pydict().values(), strict=True))
