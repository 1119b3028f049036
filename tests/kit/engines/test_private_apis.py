"""The private names of PySpark and mrjob that we use still exist, and stay in one module each."""

import ast
import inspect
from pathlib import Path

import pyarrow as pa
import pytest
from mrjob.hadoop import HadoopJobRunner
from pyspark import SparkContext, accumulators, java_gateway
from pyspark.ml.param import Param
from pyspark.ml.util import _remove_dfs_dir
from pyspark.sql import SparkSession

import apriori_kit
from apriori_kit.engines.hadoop import yarn_runner
from apriori_kit.engines.spark import pyspark_internals
from apriori_kit.spark import FPGrowth

PACKAGE = Path(apriori_kit.__file__).parent
FENCES = {"pyspark": Path(pyspark_internals.__file__), "mrjob": Path(yarn_runner.__file__)}
# Spark ML documents these as the way to write a stage.
FOR_SUBCLASSES = {"_fit", "_transform", "_set", "_setDefault"}
PRIVATE_MODULES = ("pyspark.core", "pyspark.java_gateway", "pyspark.sql.pandas", "py4j")
CHANGED = "PySpark has changed a private name. Update engines/spark/pyspark_internals.py."


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        *((SparkContext, name) for name in ("_active_spark_context", "_gateway", "_jvm")),
        *((SparkSession, name) for name in ("_instantiatedSession", "_activeSession")),
        (accumulators.AccumulatorTCPServer, "handle_error"),
    ],
)
def test_pyspark_has_the_class_attribute(owner, name):
    assert hasattr(owner, name), CHANGED


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (SparkContext._do_init, "self._accumulatorServer ="),
        (SparkContext.stop, 'getattr(self, "_jsc", None)'),
        (SparkSession.__init__, "self._jvm ="),
        (SparkSession.__init__, "self._jsparkSession ="),
        (java_gateway.launch_gateway, "gateway.proc ="),
    ],
)
def test_pyspark_uses_the_instance_attribute(function, text):
    assert text in inspect.getsource(function), CHANGED


@pytest.mark.parametrize(
    ("function", "parameters"),
    [
        (SparkContext._ensure_initialized, ["instance", "gateway", "conf"]),
        (java_gateway.launch_gateway, ["conf", "popen_kwargs"]),
        (_remove_dfs_dir, ["path", "spark_session"]),
        (HadoopJobRunner._run_hadoop, ["self", "hadoop_args", "env", "record_callback"]),
        (yarn_runner._interpret_hadoop_jar_command_stderr, ["lines", "record_callback"]),
    ],
)
def test_the_function_has_the_same_parameters(function, parameters):
    assert list(inspect.signature(function).parameters) == parameters


def test_parameters_follow_a_new_uid_and_are_copied():
    assert Param(pyspark_internals.placeholder_parent(), "name", "").parent == "undefined", CHANGED
    stage = FPGrowth()
    pyspark_internals.copy_params(FPGrowth(minSupport=0.25), stage)
    pyspark_internals.set_uid(stage, "renamed")
    assert (stage.uid, stage.minSupport.parent) == ("renamed", "renamed"), CHANGED
    assert stage.getMinSupport() == 0.25, CHANGED


def test_a_time_without_a_zone_stays_without_one():
    schema = pyspark_internals.spark_schema(pa.schema({"at": pa.list_(pa.timestamp("us"))}))
    assert schema.simpleString() == "struct<at:array<timestamp_ntz>>", CHANGED


def test_no_other_module_uses_a_private_name():
    sources = {path: path.read_text() for path in PACKAGE.rglob("*.py")}
    uses = {
        path: found
        for path, source in sources.items()
        if any(library in source for library in FENCES) or "spark" in path.name
        if (found := foreign_private_names(source, sources.values()))
    }
    assert uses.keys() == set(FENCES.values()), uses


def foreign_private_names(source, our_sources):
    """The private attributes and imports in a module that the package does not define itself."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute):
            names.add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            names.update(alias.name for alias in node.names)
            names.add(node.module)
        elif isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)

    def is_ours(name):
        definitions = (f"def {name}(", f"self.{name} =", f"self.{name},", f"self.{name}:")
        return any(each in text for text in our_sources for each in definitions)

    private = {name for name in names if name.startswith("_") and not name.endswith("__")}
    modules = {name for name in names if name.startswith(PRIVATE_MODULES)}
    return {name for name in private - FOR_SUBCLASSES if not is_ours(name)} | modules
