"""The MRJob that runs any of our jobs. mrjob ships this file and the pickled Job to each task.

A mapper's input is a line with the number of a part, and the mapper reads that part's files itself.
A task writes its files into its attempt's folder, so that Hadoop commits only one attempt's files.
"""

import base64
import itertools
import operator
import pickle
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob
from mrjob.protocol import BytesProtocol, BytesValueProtocol
from mrjob.step import MRStep

from apriori_kit.concurrency import progress
from apriori_kit.engines import wire
from apriori_kit.engines.contract import Job
from apriori_kit.engines.hadoop import part_files
from apriori_kit.engines.tasks import remote_map_task, remote_reduce_task

PLAN = "plan.pickle"
_STATUS_SECONDS = 10


def partition_keys(partitions: int) -> list[bytes]:
    """A key for each reducer, which Hadoop's KeyFieldBasedPartitioner sends there."""
    keys: dict[int, bytes] = {}
    for number in itertools.count():
        key, hashed = b"%d" % number, 0
        for byte in key:
            hashed = 31 * hashed + byte
        keys.setdefault((hashed & 0x7FFFFFFF) % partitions, key)
        if len(keys) == partitions:
            break
    return [keys[partition] for partition in range(partitions)]


class StreamingJob(MRJob):  # type: ignore[misc]
    INPUT_PROTOCOL = BytesValueProtocol
    INTERNAL_PROTOCOL = BytesProtocol
    OUTPUT_PROTOCOL = BytesValueProtocol

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--map-only", action="store_true")

    def steps(self) -> list[MRStep]:
        if self.options.map_only:
            return [MRStep(mapper=self.map_part)]
        return [MRStep(mapper=self.map_part, reducer=self.reduce_part)]

    def map_part(self, _: None, line: bytes) -> Iterator[tuple[bytes, bytes]]:
        part = int(line.split()[-1])  # Hadoop puts the line's offset before the line.
        job, source = self._plan()
        with self._reporting_status():
            outputs = remote_map_task(job, part, part_files.read(source, job.reads, part))
            if not job.reduce:
                part_files.write(_attempt_folder(), part, map(operator.itemgetter(1), outputs))
                return
            keys = partition_keys(job.reducers)
            for number, (reducer, batch) in enumerate(outputs):
                data = base64.b64encode(wire.encode(batch))
                yield keys[reducer], b"%08x%08x\t%s" % (part, number, data)

    def reduce_part(self, key: bytes, values: Iterable[bytes]) -> None:
        job, _ = self._plan()
        part = partition_keys(job.reducers).index(key)
        batches = (wire.decode(base64.b64decode(value.partition(b"\t")[2])) for value in values)
        with self._reporting_status():
            part_files.write(_attempt_folder(), part, remote_reduce_task(job, part, batches))

    def _plan(self) -> tuple[Job, str]:
        job, source = pickle.loads(Path(PLAN).read_bytes())
        return job, source

    def _reporting_status(self) -> AbstractContextManager[None]:
        """Reports progress, because Hadoop kills a task that is silent for ten minutes."""
        last = time.monotonic()

        def report(_: float) -> None:
            nonlocal last
            if time.monotonic() - last > _STATUS_SECONDS:
                last = time.monotonic()
                self.set_status("working")

        return progress.listening(report)


def _attempt_folder() -> str:
    return str(jobconf_from_env("mapreduce.task.output.dir"))


if __name__ == "__main__":
    StreamingJob.run()
