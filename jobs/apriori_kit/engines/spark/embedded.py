"""Spark on this machine alone, in a JVM and a folder that last as long as one run."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from apriori_kit.engines.contract import Resources
from apriori_kit.engines.spark import worker
from apriori_kit.errors import RunError
from apriori_kit.kernels.answers.families import measure
from apriori_kit.options.sizes import MIB

_LEAST_HEAP = 512 * MIB


@contextmanager
def embedded(resources: Resources, options: dict[str, str]) -> Iterator[SparkSession]:
    measure.load()  # if kernels must be compiled, then here, where the user sees the message
    with ExitStack() as stack:
        scratch = tempfile.TemporaryDirectory(prefix="apriori-kit-", ignore_cleanup_errors=True)
        folder = Path(stack.enter_context(scratch))
        options = options | _options(resources, folder)
        # PySpark keeps one JVM a process, and a session that the caller stopped leaves it running.
        is_own_jvm = SparkContext._gateway is None
        if is_own_jvm:
            stack.callback(_discard_jvm, folder)
            _launch_jvm(options, folder)
        session = SparkSession.builder.config(map=dict(options)).getOrCreate()
        if not is_own_jvm:
            stack.callback(session.stop)
        threading.Thread(target=_start_workers, args=[session.sparkContext], daemon=True).start()
        yield session


def _start_workers(context: SparkContext) -> None:
    """They import their libraries while the JVM, on one core, is still loading Spark SQL."""
    with suppress(Exception):  # the run may end first, and its own tasks report any fault
        context.range(context.defaultParallelism).foreach(worker.warm_up)


def _options(resources: Resources, folder: Path) -> dict[str, str]:
    capacity = resources.on_this_machine()
    logging = Path(__file__).with_name("log4j2.properties").as_uri()
    java = [f"-Dlog4j2.configurationFile={logging}", f'"-Djava.io.tmpdir={folder}"']
    # This JVM only moves bytes, and lives too briefly to repay the optimising compiler.
    java += ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=128m", "-XX:-UsePerfData"]
    # It loads Spark's own classes alone, and verifying them takes a fifth of a small run.
    java += ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"]
    java += ["-XX:+UseSerialGC", "-Xms256m"]
    return {
        "spark.master": f"local[{capacity.threads}]",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": f"{max(capacity.memory // 2, _LEAST_HEAP) // MIB}m",
        "spark.driver.extraJavaOptions": " ".join(java),
        # Or SQL's tasks would have another environment, and not take over the started workers.
        "spark.sql.execution.pyspark.udf.simplifiedTraceback.enabled": "false",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }


def _launch_jvm(options: dict[str, str], folder: Path) -> None:
    conf, log = SparkConf(loadDefaults=False).setAll([*options.items()]), folder / "output"
    variables = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": str(folder)}
    with log.open("wb") as output, _environment(variables):
        streams = {"stdout": output, "stderr": output}
        try:
            gateway = launch_gateway(conf, streams)  # type: ignore[no-untyped-call]
        except (PySparkException, OSError) as error:
            said = " ".join(log.read_text(errors="replace").split())[-400:] or error
            raise RunError(
                f"Spark's JVM did not start: {said}\n"
                "Set JAVA_HOME to Java 17, which both Spark 3.5 and Spark 4 run on."
            ) from error
    SparkContext._ensure_initialized(gateway=gateway)


def _discard_jvm(folder: Path) -> None:
    """Kills it: an orderly stop takes seconds, and it keeps nothing outside the folder.

    PySpark then forgets it, so that the caller's next session gets a JVM with their own settings.
    """
    context: Any = SparkContext._active_spark_context
    gateway: Any = SparkContext._gateway
    if accumulators := getattr(context, "_accumulatorServer", None):
        accumulators.handle_error = lambda *_: None  # it would print that the JVM hung up
    _kill_children_that_name(folder)
    if gateway:
        gateway.shutdown()
        gateway.proc.communicate()
    if context:
        context._jsc = None
        context.stop()
    SparkContext._gateway = SparkContext._jvm = None
    SparkSession._instantiatedSession = SparkSession._activeSession = None


def _kill_children_that_name(folder: Path) -> None:
    """A launch that was interrupted leaves no handle, but its command line has the folder."""
    doomed = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if f"spark.local.dir={folder}" in child.cmdline():
                child.suspend()  # so that it starts nothing more
                doomed += [child, *child.children(recursive=True)]
    for process in doomed:
        with suppress(psutil.Error):
            process.kill()


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
