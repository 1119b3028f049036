"""Every use of PySpark's private API. Check this module when PySpark is upgraded.

The imports are lazy because a Connect client has no SparkContext, and the engine needs no Spark ML.
"""

from typing import IO, Any

import pyarrow as pa
from pyspark import SparkConf
from pyspark.sql import SparkSession
from pyspark.sql.types import StructType
lazy from pyspark.core.context import SparkContext
lazy from pyspark.java_gateway import launch_gateway
lazy from pyspark.ml.param import Params
lazy from pyspark.ml.util import _remove_dfs_dir
lazy from pyspark.sql.pandas.types import from_arrow_schema


def has_context() -> bool:
    """Whether this process has a running SparkContext."""
    return SparkContext._active_spark_context is not None


def has_jvm() -> bool:
    """Whether PySpark has a JVM. It keeps one for the process, even after a session stops."""
    return SparkContext._gateway is not None


def launch_jvm(options: dict[str, str], output: IO[bytes]) -> None:
    """Starts the JVM for the next session, and sends all that it prints to `output`."""
    conf = SparkConf(loadDefaults=False).setAll([*options.items()])
    streams = {"stdout": output, "stderr": output}
    SparkContext._ensure_initialized(gateway=launch_gateway(conf, streams))  # type: ignore[no-untyped-call]


def submitted_options() -> dict[str, str]:
    """The options from spark-submit and spark-defaults.conf. This starts the JVM if need be."""
    SparkContext._ensure_initialized()
    return dict(SparkConf().getAll())


def ignore_jvm_hanging_up() -> None:
    """Keeps PySpark's accumulator server from printing a traceback when the JVM dies."""
    if server := getattr(SparkContext._active_spark_context, "_accumulatorServer", None):
        server.handle_error = lambda *_: None


def forget_killed_jvm() -> None:
    """Clears PySpark's state, so that the next session starts a new JVM."""
    context: Any = SparkContext._active_spark_context
    gateway: Any = SparkContext._gateway
    if gateway:
        gateway.shutdown()
        gateway.proc.communicate()
    if context:
        context._jsc = None  # `stop` would otherwise call the JVM
        context.stop()
    SparkContext._gateway = SparkContext._jvm = None
    SparkSession._instantiatedSession = SparkSession._activeSession = None


def spark_schema(schema: pa.Schema) -> StructType:
    """Spark's form of an Arrow schema. A time without a zone stays without one."""
    return from_arrow_schema(schema, prefer_timestamp_ntz=True)


def exists(session: SparkSession, path: str) -> bool:
    """Whether there is a file or folder at the path. This needs a classic session."""
    filesystem, found = _in_hadoop(session, path)
    return bool(filesystem.exists(found))


def rename(session: SparkSession, source: str, target: str) -> None:
    """Renames a file or folder if it exists. This needs a classic session."""
    (filesystem, old), (_, new) = _in_hadoop(session, source), _in_hadoop(session, target)
    if filesystem.exists(old) and not filesystem.rename(old, new):
        raise OSError(f"the file system refused to rename {source}.")


def remove(session: SparkSession, path: str) -> None:
    """Deletes a file or folder if it exists, in a classic or a Connect session."""
    _remove_dfs_dir(path, session)


def placeholder_parent() -> Params:
    """The parent of a Param that is declared on a class. Each instance replaces it with itself."""
    return Params._dummy()


def set_uid(stage: Params, uid: str) -> None:
    stage._resetUid(uid)


def copy_params(source: Params, target: Params) -> None:
    source._copyValues(target)


def _in_hadoop(session: Any, path: str) -> tuple[Any, Any]:
    """Hadoop's FileSystem and Path objects for a path or URI."""
    found = session._jvm.org.apache.hadoop.fs.Path(path)
    return found.getFileSystem(session._jsparkSession.sessionState().newHadoopConf()), found
