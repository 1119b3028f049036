"""The engines by name. An engine's libraries are imported only when it starts."""

from collections.abc import Callable
from typing import Any

from apriori_kit.errors import InputError
from apriori_kit.options.naming import option
lazy from apriori_kit.engines.contract import Engine, Resources
lazy from apriori_kit.engines.hadoop.engine import HadoopEngine
lazy from apriori_kit.engines.local.engine import LocalEngine
lazy from apriori_kit.engines.spark.engine import SparkEngine

# Each function takes the resources that the caller allows, and the data that is to be mined.
ENGINES: dict[str, Callable[[Resources, Any], Engine[Any]]] = {
    "local": lambda resources, _: LocalEngine(resources),
    "spark": lambda resources, data: SparkEngine(resources, _session_of(data)),
    "hadoop": lambda resources, _: HadoopEngine(resources),
}


def choose(asked: str | None, data: Any = None) -> str:
    """The name of the engine for this data: a Spark DataFrame is mined where its rows are."""
    if not is_spark_frame(data):
        return asked or "local"
    if asked not in (None, "spark"):
        raise InputError(
            f"A Spark DataFrame is mined on Spark, not on {asked}. Leave {option('engine')} out."
        )
    return "spark"


def start(asked: str | None, resources: Resources, data: Any = None) -> Engine[Any]:
    name = choose(asked, data)
    try:
        return ENGINES[name](resources, data)
    except ModuleNotFoundError as error:
        message = f"The {name} engine needs {error.name}. Install the extra: apriori-kit[{name}]."
        raise InputError(message) from error


def is_spark_frame(data: Any) -> bool:
    return type(data).__module__.startswith("pyspark.") and hasattr(data, "sparkSession")


def _session_of(data: Any) -> Any:
    return data.sparkSession if is_spark_frame(data) else None
