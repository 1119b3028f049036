"""Derives every size in the cluster from the nodes' memory and cores. Sizes are in MiB."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from apriori_kit.errors import InputError
from apriori_lab.cluster.planning.sizes import GIB, as_setting, in_words

SMALLEST_WORKER = 1 * GIB
SMALLEST_MASTER = 5 * GIB // 2
# YARN rounds every request up to a multiple of this.
STEP = 32
# A Spark executor's JVM and a Python process with Numba and Arrow loaded just fit in this.
SMALLEST_TASK = 736
# The NameNode, the ResourceManager, and the history servers of MapReduce and Spark.
MASTER_DAEMONS = 4
# Spark refuses a driver with much less.
SMALLEST_DRIVER_HEAP = 512
# What a process needs beside its heap.
WORKER_DAEMON_OVERHEAD = 80
MASTER_DAEMON_OVERHEAD = 144
TASK_OVERHEAD = 96
SPARK_OVERHEAD = 192
APPLICATION_MASTER_OVERHEAD = 192
# What Docker's own processes keep.
ENGINE_RESERVE = 256


@dataclass(frozen=True)
class Resources:
    memory: int
    cores: int
    taken: int = 0  # The part of a Docker engine's memory that other clusters hold.


@dataclass(frozen=True)
class WorkerPlan:
    daemon_heap: int
    yarn_memory: int


@dataclass(frozen=True)
class Plan:
    workers: list[WorkerPlan]
    master_daemon_heap: int
    driver_heap: int
    application_master: int
    application_master_heap: int
    application_master_share: float
    task: int  # The YARN container of a map, a reduce or a Spark executor.
    step: int
    largest_container: int
    task_heap: int
    sort_buffer: int
    task_python: int
    executor_heap: int
    executor_python: int
    executors: int  # The number of tasks that run at once.
    parallelism: int  # The number of tasks in a job, unless the job asks for another.
    replication: int
    heartbeat_ms: int
    small: bool  # Whether JVMs are tuned to start fast rather than to run long.


def plan_cluster(
    *, master: Resources, workers: Sequence[Resources], shared: Resources | None = None
) -> Plan:
    """Sizes a cluster or refuses it. `shared` is the Docker engine, if the nodes are containers."""
    _check_fit(master, workers, shared)
    plans = [_plan_worker(worker) for worker in workers]
    offers = [plan.yarn_memory for plan in plans]
    application_master = _clamp(min(offers) // 8 // STEP * STEP, 384, 2 * GIB)
    offered = [Resources(offer, w.cores) for offer, w in zip(offers, workers, strict=True)]

    def slots(task: int) -> int:
        return count_slots(offered, task=task, application_master=application_master)

    if slots(SMALLEST_TASK) < 1:
        raise InputError(
            f"One worker of {in_words(workers[0].memory)} cannot hold an application master "
            "and a task.\nUse NODES=3, or MEMORY=2g."
        )
    # Tasks are as large as they can be while they keep the real cores busy.
    cores = shared.cores if shared else sum(worker.cores for worker in workers)
    fewest = 4 if len(workers) >= 4 else 2
    executors = min(max(cores, fewest), slots(SMALLEST_TASK))
    sizes = range(SMALLEST_TASK, min(offers) + 1, STEP)
    task = sizes[bisect_right(sizes, -executors, key=lambda size: -slots(size)) - 1]

    # With `deadlock` application masters no task might fit, so YARN admits half as many.
    deadlock = sum((offer - task) // application_master + 1 for offer in offers)
    admitted = max(1, deadlock // 2)
    master_heap = _clamp(master.memory // 12, 192, 4 * GIB)
    for_driver = master.memory - MASTER_DAEMONS * (master_heap + MASTER_DAEMON_OVERHEAD)
    task_heap = _clamp(task // 8, 96, 512)
    executor_heap = min((task - SPARK_OVERHEAD) * 2 // 5, 16 * GIB)
    return Plan(
        workers=plans,
        master_daemon_heap=master_heap,
        driver_heap=_clamp(for_driver * 2 // 5, SMALLEST_DRIVER_HEAP, 16 * GIB),
        application_master=application_master,
        application_master_heap=application_master - APPLICATION_MASTER_OVERHEAD,
        application_master_share=min(1, (admitted + 0.5) * application_master / sum(offers)),
        task=task,
        step=STEP,
        largest_container=max(offers),
        task_heap=task_heap,
        sort_buffer=task_heap // 3,
        task_python=task - task_heap - TASK_OVERHEAD,
        executor_heap=executor_heap,
        executor_python=task - executor_heap - SPARK_OVERHEAD,
        executors=executors,
        parallelism=max(executors, fewest),
        replication=min(len(workers), 2 if shared else 3),
        heartbeat_ms=_clamp(50 * len(workers) // cores, 100, 1000),
        small=shared is not None,
    )


def count_slots(offered: Sequence[Resources], *, task: int, application_master: int) -> int:
    """The number of tasks that can run at once, whichever worker holds the application master."""
    slots = [min(worker.cores, worker.memory // task) for worker in offered]
    lost = [
        count - (worker.memory - application_master) // task
        for count, worker in zip(slots, offered, strict=True)
    ]
    return sum(slots) - max([0, *lost])


def _plan_worker(worker: Resources) -> WorkerPlan:
    heap = _clamp(worker.memory // 16, 64, GIB)
    left = worker.memory - 2 * (heap + WORKER_DAEMON_OVERHEAD)
    return WorkerPlan(daemon_heap=heap, yarn_memory=left // STEP * STEP)


def _check_fit(master: Resources, workers: Sequence[Resources], shared: Resources | None) -> None:
    smallest = min(worker.memory for worker in workers)
    if smallest < SMALLEST_WORKER:
        raise InputError(
            f"A worker of {in_words(smallest)} is too small for its daemons and one task.\n"
            f"Use MEMORY={as_setting(SMALLEST_WORKER)} or more."
        )
    if master.memory < SMALLEST_MASTER:
        raise InputError(
            f"A master of {in_words(master.memory)} is too small for its daemons and a driver.\n"
            f"Give it a node_memory of {as_setting(SMALLEST_MASTER)} or more."
        )
    needed = master.memory + sum(worker.memory for worker in workers)
    if shared is None or needed <= shared.memory - shared.taken - ENGINE_RESERVE:
        return
    room = shared.memory - shared.taken - ENGINE_RESERVE - master.memory
    largest = max(worker.memory for worker in workers)
    each, count = room // len(workers) // 512 * 512, room // largest
    ways = [f"MEMORY={as_setting(each)}"] if each >= SMALLEST_WORKER else []
    if count >= 2:
        ways.append(f"NODES={count + 1}")
    if not ways and room >= 2 * SMALLEST_WORKER:
        ways.append(f"NODES={room // SMALLEST_WORKER + 1} MEMORY={as_setting(SMALLEST_WORKER)}")
    size = in_words(largest) if largest == smallest else f"up to {in_words(largest)}"
    reserve = f", of which it keeps {ENGINE_RESERVE} MiB" if needed <= shared.memory else ""
    if shared.taken:
        reserve = f", of which other clusters hold {in_words(shared.taken)}"
        ways.append("`make cluster-down` on another")
    raise InputError(
        f"{len(workers)} worker{'s' * (len(workers) > 1)} of {size} and a master of "
        f"{in_words(master.memory)} need {in_words(needed)}, "
        f"and Docker has {in_words(shared.memory)}{reserve}.\n"
        + (f"Use {', or '.join(ways)}." if ways else "Give Docker more memory.")
    )


def _clamp(value: int, low: int, high: int) -> int:
    return max(low, min(value, high))
