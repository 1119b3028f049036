"""Finds the caller's SparkSession, or starts one of our own and stops it."""

import logging
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from apriori_kit.engines.contract import Resources
from apriori_kit.engines.remote import task_environment
from apriori_kit.errors import RunError

# Our rows are 8 KiB each, and Spark would buffer 10,000 of them.
_ALWAYS = {
    "spark.app.name": "apriori-kit",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "256",
    "spark.sql.inMemoryColumnarStorage.batchSize": "256",
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.driver.maxResultSize": "0",
    "spark.ui.showConsoleProgress": "false",
    "spark.ui.enabled": "false",
}


def callers_session() -> SparkSession | None:
    """Also one that another thread started, or that a bare SparkContext or SPARK_REMOTE implies."""
    with suppress(PySparkException):
        return SparkSession.active()
    if "SPARK_REMOTE" not in os.environ:
        from pyspark import SparkContext

        if SparkContext._active_spark_context is None:
            return None
    return SparkSession.builder.getOrCreate()


@contextmanager
def own_session(resources: Resources) -> Iterator[SparkSession]:
    """As spark-defaults.conf says, or else embedded."""
    from apriori_kit.engines.spark.embedded import embedded

    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise RunError("The spark engine needs Java. Install Java 17, or set JAVA_HOME.")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    options = dict(_ALWAYS)
    options |= {f"spark.executorEnv.{name}": value for name, value in task_environment().items()}
    with ExitStack() as stack:
        stack.enter_context(_without_py4j_tracebacks())
        with _keeping_ctrl_c():
            started = (
                _configured(options) if _has_configured_master() else embedded(resources, options)
            )
            session = stack.enter_context(started)
        yield session


def _configured(options: dict[str, str]) -> AbstractContextManager[SparkSession]:
    return SparkSession.builder.config(map=dict(options)).getOrCreate()


def _has_configured_master() -> bool:
    if "PYSPARK_GATEWAY_PORT" in os.environ:  # under spark-submit
        return True
    folder = os.environ.get("SPARK_CONF_DIR") or Path(os.environ.get("SPARK_HOME", "/"), "conf")
    defaults = Path(folder, "spark-defaults.conf")
    lines = defaults.read_text().splitlines() if defaults.is_file() else []
    return any(re.match(r"\s*spark\.master[\s=:]", line) for line in lines)


@contextmanager
def _keeping_ctrl_c() -> Iterator[None]:
    """PySpark's handler calls the JVM from inside an interrupted call, and outlives its session."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, handler)


@contextmanager
def _without_py4j_tracebacks() -> Iterator[None]:
    """Py4J logs what it also raises, Ctrl-C included."""

    def is_not_py4j(record: logging.LogRecord) -> bool:
        return Path(record.pathname).parent.name != "py4j"

    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("", "py4j.clientserver", "py4j.java_gateway")):
            logger.addFilter(is_not_py4j)
            stack.callback(logger.removeFilter, is_not_py4j)
        yield
