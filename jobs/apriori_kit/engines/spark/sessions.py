"""Finds the caller's SparkSession, or starts one of our own and stops it."""

import logging
import os
import re
import shutil
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from apriori_kit.engines.contract import Resources
from apriori_kit.engines.remote import task_environment
from apriori_kit.engines.spark import pyspark_internals
from apriori_kit.engines.spark.embedded import LOOPBACK_ONLY, embedded, environment
from apriori_kit.errors import RunError

_OWN_SESSION_OPTIONS = {
    "spark.app.name": "apriori-kit",
    # Our rows are 8 KiB each, and by default Spark would buffer 10,000 of them.
    "spark.sql.execution.arrow.maxRecordsPerBatch": "256",
    "spark.sql.inMemoryColumnarStorage.batchSize": "256",
    "spark.sql.inMemoryColumnarStorage.compressed": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.driver.maxResultSize": "0",
    "spark.ui.showConsoleProgress": "false",
    "spark.ui.enabled": "false",
}
_WARNING_FILTERS = threading.Lock()


def callers_session() -> SparkSession | None:
    """The session of any thread, or the one that a SparkContext or SPARK_REMOTE implies."""
    with without_pandas_warning():
        with suppress(PySparkException):
            return SparkSession.active()
        if "SPARK_REMOTE" in os.environ or pyspark_internals.has_context():
            return SparkSession.builder.getOrCreate()
    return None


@contextmanager
def own_session(resources: Resources) -> Iterator[tuple[SparkSession, Path | None]]:
    """Starts a session on the configured master, or else embedded Spark.

    Yields the session, and the file that has the JVM's log if the user does not see that log.
    """
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise RunError("The spark engine needs Java. Install Java 25, or set JAVA_HOME.")
    options = dict(_OWN_SESSION_OPTIONS)
    options |= {f"spark.executorEnv.{name}": value for name, value in task_environment().items()}
    python = {"PYSPARK_PYTHON": os.environ.get("PYSPARK_PYTHON", sys.executable)}
    with ExitStack() as stack:
        stack.enter_context(_without_py4j_tracebacks())
        with _keeping_ctrl_c_handler(), environment(python), without_pandas_warning():
            if _has_configured_master():
                session, log = stack.enter_context(_on_configured_master(options)), None
            else:
                session, log = stack.enter_context(embedded(resources, options))
        yield session, log


@contextmanager
def without_pandas_warning() -> Iterator[None]:
    """Hides PySpark's warning about pandas 3. Our rows are never converted to pandas."""
    with _WARNING_FILTERS, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        yield


def _on_configured_master(options: dict[str, str]) -> SparkSession:
    submitted = pyspark_internals.submitted_options()
    is_local = submitted.get("spark.master", "local").startswith("local")
    # Spark would listen on the network, though no other machine takes part.
    if is_local and not submitted.keys() & LOOPBACK_ONLY.keys():
        options = options | LOOPBACK_ONLY
    return SparkSession.builder.config(map=dict(options)).getOrCreate()


def _has_configured_master() -> bool:
    if "PYSPARK_GATEWAY_PORT" in os.environ:  # spark-submit sets it
        return True
    folder = os.environ.get("SPARK_CONF_DIR") or Path(os.environ.get("SPARK_HOME", "/"), "conf")
    defaults = Path(folder, "spark-defaults.conf")
    lines = defaults.read_text().splitlines() if defaults.is_file() else []
    return any(re.match(r"\s*spark\.master[\s=:]", line) for line in lines)


@contextmanager
def _keeping_ctrl_c_handler() -> Iterator[None]:
    """Undoes PySpark's handler, which calls the JVM in the middle of an interrupted call."""
    handler = signal.getsignal(signal.SIGINT)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, handler)


@contextmanager
def _without_py4j_tracebacks() -> Iterator[None]:
    """Keeps Py4J from logging the exceptions that it also raises, such as that of Ctrl-C."""

    def is_not_py4j(record: logging.LogRecord) -> bool:
        return Path(record.pathname).parent.name != "py4j"

    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("", "py4j.clientserver", "py4j.java_gateway")):
            logger.addFilter(is_not_py4j)
            stack.callback(logger.removeFilter, is_not_py4j)
        yield
