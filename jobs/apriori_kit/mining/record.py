"""The parts of the run record that say how a run went. `docs/itemsets.md` lists the fields."""

import platform
from dataclasses import asdict
from typing import Any

import numba
import numpy as np
import pyarrow as pa

from apriori_kit.algorithms.run import Run
from apriori_kit.engines.contract import Engine
from apriori_kit.errors import kind_of
from apriori_kit.mining.request import ItemsetRequest
from apriori_kit.version import VERSION


def of_run(run: Run, request: ItemsetRequest) -> dict[str, Any]:
    return {
        "loading": [asdict(job) for job in run.loading_jobs],
        "jobs": [asdict(job) for job in run.runner.jobs],
        "blocks": len(run.blocks.sizes),
        "settings": request.to_record()["settings"] | {"engine": run.engine.name},
    } | of_engine(run.engine)


def of_engine(engine: Engine[Any]) -> dict[str, Any]:
    return {
        "ran_on": engine.ran_on,
        "applications": engine.applications,
        "versions": _versions() | engine.versions,
    }


def of_failure(error: Exception, seconds: float) -> dict[str, Any]:
    message = str(error) or type(error).__name__
    return {
        "error": {"kind": kind_of(error), "message": message},
        "seconds": seconds,
        "versions": _versions(),
    }


def _versions() -> dict[str, str]:
    libraries = {module.__name__: module.__version__ for module in (numba, np, pa)}
    return {"apriori-kit": VERSION, "python": platform.python_version(), **libraries}
