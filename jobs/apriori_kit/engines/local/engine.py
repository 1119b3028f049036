"""Runs tasks on threads. The kernels release the GIL, and a shuffle moves only references."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from apriori_kit.concurrency import parallel
from apriori_kit.engines.contract import Batch, Job, Resources
from apriori_kit.engines.local.spool import Spool, StoredBatch
from apriori_kit.engines.tasks import map_task, reduce_task
from apriori_kit.options.sizes import MIB

Parts = list[list[StoredBatch]]

# An answer beyond this size goes to disk, so that memory does not grow with the answer.
_ANSWER_IN_MEMORY = 192 * MIB


class LocalEngine:
    name = "local"
    ran_on = "this machine"

    def __init__(self, resources: Resources) -> None:
        self.capacity = resources.on_this_machine()
        self.versions: dict[str, str] = {}
        self.applications: list[str] = []

    def share(self, path: str) -> str:
        return path

    def put(self, parts: Sequence[Sequence[Batch]]) -> Parts:
        return [list(map(StoredBatch.in_memory, part)) for part in parts]

    def run(self, job: Job, over: Parts) -> Parts:
        room, threads = self.capacity.memory // 4, self.capacity.threads
        reduced = Spool(min(room, _ANSWER_IN_MEMORY))
        mapped = reduced if job.maps_to_answer else Spool(room)

        def run_map(part: int) -> dict[int, list[StoredBatch]]:
            sent = defaultdict(list)
            inputs = _drained(over[part] if job.is_last_reader else over[part][:])
            batches = (stored.load() for stored in inputs if stored.name == job.reads)
            for reducer, batch in map_task(job, part, batches):
                sent[reducer].append(mapped.store(batch))
            return sent

        def run_reduce(part: int) -> list[StoredBatch]:
            return list(map(reduced.store, reduce_task(job, part, received(part))))

        def received(part: int) -> Iterator[Batch]:
            return (stored.load() for sent in shuffle for stored in _drained(sent.pop(part)))

        shuffle = parallel.each(run_map, range(len(over)), threads=threads)
        if not job.reduce:
            return [sent[part] for part, sent in enumerate(shuffle)]
        return parallel.each(run_reduce, range(job.reducers), threads=threads)

    def fetch(self, dataset: Parts, names: Collection[str]) -> list[Batch]:
        return [batch for name in names for batch in self.stream(dataset, name)]

    def stream(self, dataset: Parts, name: str) -> Iterator[Batch]:
        return (stored.load() for part in dataset for stored in part if stored.name == name)

    def drop(self, dataset: Parts) -> None:
        dataset.clear()

    def close(self) -> None:
        pass


def _drained(waiting: list[StoredBatch]) -> Iterator[StoredBatch]:
    """Yields each batch and takes it off the list, so that it is freed once it has been read."""
    waiting.reverse()
    while waiting:
        yield waiting.pop()
