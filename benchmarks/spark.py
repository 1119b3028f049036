"""Times an estimator with the interface of Spark ML's FPGrowth, from a cached DataFrame."""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import psutil
from pyarrow import parquet
from pyspark.sql import DataFrame, SparkSession

from benchmarks.contenders import Task
from benchmarks.timing.answers import Answer


def prepare(estimator: type, task: Task) -> Callable[[], DataFrame]:
    session = local_session(task.scratch)
    session.catalog.clearCache()  # No run may profit from what an earlier one cached.
    baskets = (
        session.read.text(task.path)
        .selectExpr("cast(split(trim(value), ' ') as array<int>) as items")
        .repartition(session.sparkContext.defaultParallelism)
        .cache()
    )
    support = task.support_among(baskets.count())

    def mine() -> DataFrame:
        model = estimator(itemsCol="items", minSupport=support).fit(baskets)
        itemsets: DataFrame = model.freqItemsets
        itemsets.write.format("noop").mode("overwrite").save()
        return itemsets

    return mine


def answer(itemsets: DataFrame) -> Answer:
    with tempfile.TemporaryDirectory() as folder:
        itemsets.write.mode("overwrite").parquet(Path(folder).as_uri())
        return Answer.of_table(parquet.read_table(folder), count="freq")


def local_session(scratch: str) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": f"{psutil.virtual_memory().total // 3 // 2**20}m",
        "spark.local.dir": scratch,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    return SparkSession.builder.master("local[*]").config(map=dict(settings)).getOrCreate()
