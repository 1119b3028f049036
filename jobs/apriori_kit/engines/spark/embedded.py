"""Runs Spark on this machine alone, in a JVM and a folder that last as long as one run."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from apriori_kit.engines.contract import Resources
from apriori_kit.engines.spark import pyspark_internals, worker
from apriori_kit.errors import RunError
from apriori_kit.options.sizes import MIB
lazy from apriori_kit.kernels.answers.families import measure

LOOPBACK_ONLY = {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
_LEAST_HEAP = 512 * MIB


@contextmanager
def embedded(
    resources: Resources, options: dict[str, str]
) -> Iterator[tuple[SparkSession, Path | None]]:
    """Yields the session, and the JVM's log file unless the caller had started that JVM."""
    measure.load()  # Any compiling happens now, in the process whose messages the user sees.
    with ExitStack() as stack:
        temporary = tempfile.TemporaryDirectory(prefix="apriori-kit-", ignore_cleanup_errors=True)
        folder = Path(stack.enter_context(temporary))
        options = options | _options(resources, folder)
        log = None if pyspark_internals.has_jvm() else folder / "jvm.log"
        if log:
            stack.callback(_kill_jvm, folder)
            _launch_jvm(options, folder, log)
        session = SparkSession.builder.config(map=dict(options)).getOrCreate()
        if log:
            pyspark_internals.ignore_jvm_hanging_up()  # A full heap also ends the JVM.
        else:
            stack.callback(session.stop)
        threading.Thread(target=_start_workers, args=[session], daemon=True).start()
        yield session, log


@contextmanager
def environment(variables: dict[str, str]) -> Iterator[None]:
    """Sets environment variables for the length of the block."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def _start_workers(session: SparkSession) -> None:
    """Lets the Python workers import their libraries while the JVM is still loading Spark SQL."""
    with suppress(Exception):  # The run may end first, and its own tasks report any fault.
        context = session.sparkContext
        context.range(context.defaultParallelism).foreach(worker.warm_up)


def _options(resources: Resources, folder: Path) -> dict[str, str]:
    capacity = resources.on_this_machine()
    logging = Path(__file__).with_name("log4j2.properties").as_uri()
    java = [f"-Dlog4j2.configurationFile={logging}", f'"-Djava.io.tmpdir={folder}"']
    # This JVM only moves bytes, and lives too briefly to repay the optimising compiler.
    java += ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=128m", "-XX:-UsePerfData"]
    # The JVM loads only Spark's own classes, and verifying them takes a fifth of a small run.
    java += ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"]
    java += ["-XX:+UseSerialGC", "-Xms256m"]
    return LOOPBACK_ONLY | {
        "spark.master": f"local[{capacity.threads}]",
        "spark.driver.memory": f"{max(capacity.memory // 2, _LEAST_HEAP) // MIB}m",
        "spark.driver.extraJavaOptions": " ".join(java),
        # A task reuses a started worker only if their environment variables are the same.
        "spark.sql.execution.pyspark.udf.simplifiedTraceback.enabled": "false",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
    }


def _launch_jvm(options: dict[str, str], folder: Path, log: Path) -> None:
    variables = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": str(folder)}
    with log.open("wb") as output, environment(variables):
        try:
            pyspark_internals.launch_jvm(options, output)
        except (PySparkException, OSError) as error:
            cause = " ".join(log.read_text(errors="replace").split())[-400:] or error
            raise RunError(
                f"Spark's JVM did not start: {cause}\nSet JAVA_HOME to Java 25."
            ) from error


def _kill_jvm(folder: Path) -> None:
    """Kills the JVM, because an orderly stop takes seconds and all its files are in the folder."""
    pyspark_internals.ignore_jvm_hanging_up()
    # An interrupted launch leaves no handle to the JVM, so it is found by its command line.
    processes = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if f"spark.local.dir={folder}" in child.cmdline():
                child.suspend()  # A suspended JVM cannot start another worker.
                processes += [child, *child.children(recursive=True)]
    for process in processes:
        with suppress(psutil.Error):
            process.kill()
    pyspark_internals.forget_killed_jvm()
