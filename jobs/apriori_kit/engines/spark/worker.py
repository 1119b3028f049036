"""What Spark's Python workers do around each of our tasks."""

import functools
import gc
import importlib
import sys
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa

from apriori_kit.errors import RunError
from apriori_kit.version import VERSION
lazy from apriori_kit.kernels.answers.families import measure

Task = Callable[[Iterable[pa.RecordBatch]], Iterable[pa.RecordBatch]]


def run_task(
    task: Task, driver_version: str, is_own_session: bool, rows: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Runs a task. A worker of the caller's session goes on to their jobs, so it is not tuned."""
    if driver_version != VERSION:
        raise RunError(
            f"The driver has apriori-kit {driver_version}, and an executor has {VERSION}. "
            "Install the same version for both."
        )
    yield from task(rows)
    if is_own_session:
        _freeze_loaded_modules(len(sys.modules))


def warm_up(_: object) -> None:
    """Loads the libraries that the first task will need."""
    importlib.import_module("pandas")  # Arrow imports it on first use
    measure.load()


@functools.cache
def _freeze_loaded_modules(module_count: int) -> None:
    """Hides the loaded libraries from the garbage collection that Spark runs after each task.

    That collection takes longer than a small task. The cache makes this run again only after more
    modules have been imported.
    """
    gc.collect()
    gc.freeze()
