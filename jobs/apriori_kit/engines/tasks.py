"""Runs one map or reduce task for any engine, and reports its tally or error to the driver."""

import json
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from functools import partial

from apriori_kit import arrays, errors
from apriori_kit.concurrency import metrics, progress
from apriori_kit.engines.contract import Batch, Job
from apriori_kit.options.naming import current_naming, option

# Each task ends with a batch of this name, which holds its tally or its error.
REPORT = "report"


def map_task(job: Job, part: int, batches: Iterable[Batch]) -> Iterator[tuple[int, Batch]]:
    tally: Counter[str] = Counter()
    inputs = _named(job.reads, batches)
    for reducer, batch in metrics.collecting(job.map(part, inputs, job.side), tally):
        if job.reduce:
            tally["bytes_shuffled"] += batch.rows.nbytes
        yield (reducer if job.reduce else part), batch
        progress.advance()
    if not job.reduce:
        yield part, _report(tally)
        return
    # Hadoop and Spark call a reducer only if something is sent to it.
    for reducer in range(job.reducers):
        yield reducer, _report(tally if reducer == 0 else {})


def reduce_task(job: Job, part: int, batches: Iterable[Batch]) -> Iterator[Batch]:
    assert job.reduce
    tally: Counter[str] = Counter()
    reports: list[Batch] = []

    def without_reports() -> Iterator[Batch]:
        for batch in batches:
            if batch.name != REPORT:
                yield batch
            elif read_report(batch):
                reports.append(batch)

    inputs = without_reports()
    for batch in metrics.collecting(job.reduce(part, inputs, job.side), tally):
        yield batch
        progress.advance()
    for _ in inputs:  # A reducer may stop reading before the last report.
        pass
    yield from reports
    yield _report(tally)


def remote_map_task(job: Job, part: int, batches: Iterable[Batch]) -> Iterator[tuple[int, Batch]]:
    """Runs a map task outside the driver. If it fails, every receiver gets the error's report."""
    receivers = range(job.reducers) if job.reduce else [part]
    return _remotely(
        job, map_task(job, part, batches), lambda report: [(each, report) for each in receivers]
    )


def remote_reduce_task(job: Job, part: int, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Runs a reduce task outside the driver. If it fails, its last batch is the error's report."""
    return _remotely(job, reduce_task(job, part, batches), lambda report: [report])


def read_report(batch: Batch) -> dict[str, int]:
    """Returns a task's tally, or raises its error if it failed."""
    report = json.loads(batch.rows.column(0)[0].as_py())
    if "error" in report:
        raise getattr(errors, report["error"])(*report["args"])
    return dict(report)


def _named(name: str, batches: Iterable[Batch]) -> Iterator[Batch]:
    """The batches of that name. Raises the error of a task that Spark ran again and that failed."""
    for batch in batches:
        if batch.name == name:
            yield batch
        elif batch.name == REPORT:
            read_report(batch)


def _remotely[T](job: Job, task: Iterator[T], send: Callable[[Batch], list[T]]) -> Iterator[T]:
    """Turns a task's error into output, since a retry would only repeat it and bury its message.

    The task runs in a context of its own, because its process may go on to run other work.
    """

    def outputs() -> Iterator[T]:
        current_naming.set(job.naming)
        try:
            yield from task
        except OSError:
            raise  # A retry on another worker may have a better disk or connection.
        except Exception as error:
            yield from send(_failure(job, error))

    return iter(partial(copy_context().run, next, outputs(), None), None)


def _failure(job: Job, error: Exception) -> Batch:
    if isinstance(error, errors.AprioriError):
        return _report({"error": type(error).__name__, "args": error.args})
    if isinstance(error, MemoryError):
        ways_out = f"Set a lower {option('memory')}, or ask for less"
        return _failure(
            job, errors.BudgetError(f"A task of {job.name} ran out of memory", ways_out)
        )
    trace = "".join(traceback.format_exception(error, limit=-3))
    return _report({"error": "RunError", "args": [f"A task of job {job.name} failed:\n{trace}"]})


def _report(content: object) -> Batch:
    return Batch.of(REPORT, json=arrays.texts([json.dumps(content)]))
