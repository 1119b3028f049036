"""From data to itemsets."""

import platform
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from typing import Any

import numba
import numpy as np
import pyarrow as pa

from apriori_kit import engines
from apriori_kit.algorithms.registry import algorithm_for, starts_narrow
from apriori_kit.algorithms.run import Run
from apriori_kit.answers.decoder import Decoder, Facts
from apriori_kit.api.itemsets import Itemsets
from apriori_kit.engines.contract import Engine
from apriori_kit.engines.runner import Runner
from apriori_kit.errors import InputError
from apriori_kit.inputs import sources
from apriori_kit.mining import delivery
from apriori_kit.mining.outputs import Outputs
from apriori_kit.options.settings import Settings
from apriori_kit.output.writers import Sink
from apriori_kit.version import VERSION


def mine(data: Any, settings: Settings, outputs: Outputs) -> Itemsets:
    find = finder(settings)
    with started(data, settings) as run:
        found = find(run, outputs.rows)
    outputs.write_record(found)
    return found


def finder(settings: Settings) -> Callable[[Run, Sink | None], Itemsets]:
    """Made before the engine starts: the record's time counts from here."""
    start, find_answer = time.perf_counter(), algorithm_for(settings)

    def find(run: Run, sink: Sink | None) -> Itemsets:
        answer = find_answer(run)
        facts = Facts(
            run.blocks.baskets,
            run.min_count,
            settings.kind,
            settings.min_length,
            settings.max_length,
        )
        decoder = Decoder(answer.values, facts)
        held = (
            delivery.keep(answer, settings)
            if sink is None
            else delivery.write(answer, decoder, settings, sink)
        )
        about = _describe(run) | ({} if held.itemsets else {"why_empty": _why_empty(run)})
        return Itemsets(decoder, held, {"seconds": time.perf_counter() - start} | about)

    return find


@contextmanager
def started(data: Any, settings: Settings) -> Iterator[Run]:
    """A run whose engine is up and whose baskets are loaded."""
    source = sources.open_source(data, settings)
    session = data.sparkSession if sources.is_spark_frame(data) else None
    if session is not None:
        if settings.engine not in (None, "spark"):
            raise InputError(f"A Spark DataFrame is mined on Spark, not on {settings.engine}.")
        settings = replace(settings, engine="spark")
    with closing(engines.start(settings, session)) as engine:
        runner = Runner(engine)
        is_narrow = starts_narrow(settings)
        blocks = sources.load(source, runner, settings, for_many_jobs=is_narrow)
        yield Run(runner, blocks, settings.count_for(blocks.baskets), settings, is_narrow)


def describe_engine(engine: Engine[Any]) -> dict[str, Any]:
    libraries = {module.__name__: module.__version__ for module in (numba, np, pa)}
    versions = {"apriori-kit": VERSION, "python": platform.python_version(), **libraries}
    return {
        "ran_on": engine.ran_on,
        "applications": engine.applications,
        "versions": versions | engine.versions,
    }


def _describe(run: Run) -> dict[str, Any]:
    used = {"engine": run.settings.engine or "local", "counter": run.settings.counter_used}
    return {
        "loading": [asdict(job) for job in run.loading],
        "jobs": [asdict(job) for job in run.runner.jobs],
        "blocks": len(run.blocks.sizes),
        "settings": asdict(run.settings) | used,
    } | describe_engine(run.engine)


def _why_empty(run: Run) -> str:
    best = int(run.blocks.dictionary.counts.max(initial=0))
    if best >= run.min_count:
        return "No itemset of that count and kind is within the length limits."
    return f"The best item has count {best:,}, which is support {best / run.blocks.baskets:.3g}."
