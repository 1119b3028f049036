"""How many tasks a Spark session runs at once, and with how much memory."""

import re
from dataclasses import replace

from pyspark.sql import SparkSession

from apriori_kit.concurrency.parallel import usable_cores
from apriori_kit.engines.contract import Capacity, Resources
from apriori_kit.engines.remote import data_memory
from apriori_kit.options.execution import MOST_TASKS
from apriori_kit.options.sizes import MIB, parse_size

CONNECT = "Spark Connect"
_UNKNOWN_MEMORY = 512 * MIB
_LEAST_TASKS_ON_A_CLUSTER = 8  # More executors may register after the count is taken.


def master_of(session: SparkSession) -> str:
    """The session's master URL, or CONNECT, since a server's `local` is not this machine."""
    is_remote = type(session).__module__.startswith("pyspark.sql.connect")
    return CONNECT if is_remote else str(session.sparkContext.master)


def capacity_of(session: SparkSession, resources: Resources) -> Capacity:
    master = master_of(session)
    if local := re.match(r"local(?:$|\[(\d+|\*))", master):
        threads = None if local[1] == "*" else int(local[1] or 1)
        own = replace(resources, threads=threads or usable_cores()).on_this_machine()
        return Capacity(own.maps, own.reduces, own.task_memory // 2)  # The JVM has the other half.
    tasks = _tasks(session, master)
    return Capacity(tasks, tasks, resources.memory or _task_memory(session))


def _tasks(session: SparkSession, master: str) -> int:
    if configured := session.conf.get("spark.default.parallelism", None):
        return int(configured)
    if master != CONNECT:
        return max(session.sparkContext.defaultParallelism, _LEAST_TASKS_ON_A_CLUSTER)
    # A range has a partition for each of the server's cores.
    [(last,)] = session.range(MOST_TASKS).selectExpr("spark_partition_id()").tail(1)
    return int(last) + 1


def _task_memory(session: SparkSession) -> int:
    if megabytes := session.conf.get("spark.apriori.task.memory.mb", None):
        return data_memory(megabytes)
    if limit := session.conf.get("spark.executor.pyspark.memory", None):
        cores = int(session.conf.get("spark.executor.cores", None) or 1)
        size = int(limit) * MIB if limit.isdigit() else parse_size(limit)
        return data_memory(str(size // cores // MIB))
    return _UNKNOWN_MEMORY
