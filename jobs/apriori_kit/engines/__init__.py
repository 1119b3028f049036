"""Each engine runs a Job. None knows an algorithm."""

from typing import Any

from apriori_kit.engines.contract import Engine
from apriori_kit.errors import InputError
from apriori_kit.options.settings import Settings


def start(settings: Settings, session: Any = None) -> Engine[Any]:
    """`session` is the caller's own SparkSession, if there is one."""
    try:
        if settings.engine == "spark":
            from apriori_kit.engines.spark.engine import SparkEngine

            return SparkEngine(settings, session)
        if settings.engine == "hadoop":
            from apriori_kit.engines.hadoop.engine import HadoopEngine

            return HadoopEngine(settings)
    except ModuleNotFoundError as error:
        name = settings.engine
        message = f"The {name} engine needs {error.name}. Install the extra: apriori-kit[{name}]."
        raise InputError(message) from error
    from apriori_kit.engines.local.engine import LocalEngine

    return LocalEngine(settings)
