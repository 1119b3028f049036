"""The run that a user's algorithm is given, which checks each job and what its tasks yield."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from apriori_kit.algorithms import run as unchecked
from apriori_kit.algorithms.limits import Limits
from apriori_kit.algorithms.own import checks
from apriori_kit.algorithms.own.batch import Batch, checked_batch, checked_name, for_user
from apriori_kit.algorithms.own.block import CODES, PART
from apriori_kit.arrays import Array
from apriori_kit.engines import contract
from apriori_kit.engines.contract import Job, Mapper, Reducer, Side
from apriori_kit.engines.runner import JobRecord
from apriori_kit.errors import InputError
from apriori_kit.inputs.batches import BASKETS
from apriori_kit.options.execution import MOST_TASKS


class Run:
    """One mining call, as your algorithm sees it. Your function gets it as its only argument.

    It stays in the driver. Give a task the values that it needs, and never the run itself.
    """

    def __init__(self, run: unchecked.Run) -> None:
        self._run = run

    @property
    def min_count(self) -> int:
        """The threshold: an itemset is frequent if at least this many baskets contain it."""
        return self._run.min_count

    @property
    def reducers(self) -> int:
        """The number of reducers that a job should have."""
        return self._run.reducers

    @property
    def limits(self) -> Limits:
        """The run's budgets, to pass to `generate` and `add_up`."""
        return self._run.limits

    @property
    def last_job(self) -> JobRecord:
        """The record of the job that ran last, with its `seconds` and `candidates`."""
        if not self._run.runner.jobs:
            raise InputError("There is no run.last_job, because the algorithm has run no job yet.")
        return self._run.last_job

    def side(self) -> dict[str, Array]:
        """Returns the side data that a `Block` needs. Add your own arrays to it with `|`."""
        return self._run.side() | {CODES: np.array([len(self._run.blocks.dictionary)])}

    def job(self, job: Job, *, fetch: Iterable[str]) -> dict[str, list[Batch]]:
        """Runs a job over the baskets, and returns its output batches for each name in `fetch`."""
        given = [fetch] if isinstance(fetch, str) else checks.iterator("fetch", fetch, "names")
        fetched = self._run.job(self._checked_job(job), fetch=[*map(checked_name, given)])
        return {name: [*map(for_user, batches)] for name, batches in fetched.items()}

    def _checked_job(self, value: object) -> Job:
        job = checks.instance("The argument of run.job", value, Job)
        name = f"job {checks.instance("A job's name", job.name, str)!r}"
        if job.reads != BASKETS:
            raise InputError(
                f"The input of {name} is {job.reads!r}, and run.job reads only the baskets. "
                "Give it reads=BASKETS, and pass earlier results as side data."
            )
        checks.function(f"The map of {name}", job.map)
        if job.reduce is not None:
            checks.function(f"The reduce of {name}", job.reduce)
        reducers = checks.whole_number(f"The reducers of {name}", job.reducers, 1, MOST_TASKS)
        return replace(
            job,
            map=partial(_checked_map, name, job.map, reducers if job.reduce else None),
            reduce=partial(_checked_reduce, name, job.reduce) if job.reduce else None,
            reducers=reducers,
            side=self._checked_side(name, job.side),
        )

    def _checked_side(self, name: str, side: Side) -> Side:
        if not isinstance(side, Mapping):
            raise InputError(
                f"The side data of {name} must be a dict of arrays, and is "
                f"{checks.describe(side)}. Give it side=run.side() | {{...}}."
            )
        for key, array in self.side().items() if CODES in side else ():
            if not np.array_equal(side.get(key, ()), array):
                raise InputError(
                    f"The side data of {name} drops or changes {key!r}, which belongs to "
                    "run.side(). Keep all of that, and give your own arrays other names."
                )
        return side


def unchecked_run(run: object) -> unchecked.Run:
    return checks.instance("The argument `run`", run, Run, "Pass your function's argument.")._run


def _checked_map(
    name: str,
    mapper: Mapper,
    reducers: int | None,
    part: int,
    batches: Iterator[contract.Batch],
    side: Side,
) -> Iterator[tuple[int, contract.Batch]]:
    """`reducers` is None if the job has no reduce. The reducer numbers are then unused."""
    what, expected = f"The map of {name}", "pairs of a reducer number and a batch"
    if CODES in side:
        side = {**side, PART: np.array([part])}
    outputs = mapper(part, (for_user(batch) for batch in batches), side)
    for output in checks.iterator(what, outputs, expected):
        if not (isinstance(output, tuple | list) and len(output) == 2):
            raise InputError(
                f"{what} must yield {expected}, and yielded {checks.describe(output)}. "
                "Use `yield from level.sent(name, reducers)`."
            )
        reducer = part
        if reducers is not None:
            number = f"With reducers={reducers}, a reducer number from the map of {name}"
            reducer = checks.whole_number(number, output[0], 0, reducers - 1)
        yield reducer, checked_batch(f"What the map of {name} sends", output[1])


def _checked_reduce(
    name: str, reducer: Reducer, part: int, batches: Iterator[contract.Batch], side: Side
) -> Iterator[contract.Batch]:
    outputs = reducer(part, (for_user(batch) for batch in batches), side)
    for output in checks.iterator(f"The reduce of {name}", outputs, "batches"):
        yield checked_batch(f"What the reduce of {name} yields", output)
