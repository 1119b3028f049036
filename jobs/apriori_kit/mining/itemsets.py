"""From data to itemsets."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import replace
from typing import Any, Protocol

from apriori_kit.algorithms.partitioning import Partitioning
from apriori_kit.algorithms.registry import FindAnswer
from apriori_kit.algorithms.run import Run
from apriori_kit.answers.decoder import Decoder, Facts, Notes
from apriori_kit.answers.itemset_rows import ItemsetRows
from apriori_kit.answers.results import ItemsetResult
from apriori_kit.answers.summary import Summary
from apriori_kit.engines import registry as engines
from apriori_kit.engines.contract import Resources
from apriori_kit.engines.runner import Runner
from apriori_kit.inputs import sources
from apriori_kit.mining import delivery, record, refusals
from apriori_kit.mining.outputs import Outputs
from apriori_kit.mining.request import ItemsetRequest
from apriori_kit.output.writers import Sink


class ItemsetFinder(Protocol):
    def __call__(
        self, run: Run, sink: Sink | None, instead: FindAnswer | None = None
    ) -> ItemsetResult:
        """`instead` is a search to run in place of the request's algorithm."""


def mine_itemsets(data: Any, request: ItemsetRequest, outputs: Outputs) -> ItemsetResult:
    find = itemset_finder(request)
    with started(data, request) as run, _naming_a_threshold(run, request, outputs):
        result = find(run, outputs.rows)
    outputs.write_record(result)
    return result


@contextmanager
def started(data: Any, request: ItemsetRequest, *, says_reading: bool = True) -> Iterator[Run]:
    """A run whose engine is up and whose baskets are loaded. The engine stops at the end."""
    execution = request.execution
    source = sources.open_source(data, request.reading)
    resources = Resources.of(execution, request.budgets)
    with closing(engines.start(execution.engine, resources, data)) as engine:
        runner = Runner(engine)
        has_short_jobs = request.algorithm.has_job_per_level and request.counter == "auto"
        partitioning = Partitioning(engine.capacity, execution, has_short_jobs=has_short_jobs)
        blocks = sources.load(source, runner, partitioning.blocks_to_load)
        sources.report(blocks, says_reading=says_reading)
        yield Run(
            runner=runner,
            blocks=blocks,
            load_again=lambda: sources.load(source, Runner(engine), partitioning.blocks_to_load),
            partitioning=partitioning,
            query=request.query,
            execution=execution,
            counter=request.counter,
            max_results=request.budgets.max_results,
        )


def itemset_finder(request: ItemsetRequest) -> ItemsetFinder:
    """The function that mines a started run, and writes its itemsets to a sink or keeps them.

    Call this before the engine starts. The record's time counts from here, and a mistake in a
    user's own algorithm shows at once.
    """
    start, find_answer, query = time.perf_counter(), request.algorithm.load(), request.query
    driver = Resources.of(request.execution, request.budgets).on_this_machine()

    def find(run: Run, sink: Sink | None, instead: FindAnswer | None = None) -> ItemsetResult:
        run.repartition(run.partitioning.as_asked(run.blocks))
        answer = (instead or find_answer)(run)
        facts = Facts(
            run.blocks.baskets, run.min_count, query.kind, query.min_length, query.max_length
        )
        account = run.blocks.account
        notes = Notes(source=account.base_name, reading=account.to_record(answer.values))
        if query.top:
            notes = replace(notes, filters={"top": query.top}, order="count")
        decoder = Decoder(answer.values, facts, notes=notes)
        held: ItemsetRows | Summary
        if sink is None:
            held = delivery.keep_itemsets(answer, query, driver)
        else:
            held = delivery.write_itemsets(answer, decoder, query.lengths, driver.threads, sink)
        about = {"seconds": time.perf_counter() - start} | record.of_run(run, request)
        about["reading"] = notes.reading
        if not held.itemsets:
            about["why_empty"] = _why_empty(run)
        return ItemsetResult(decoder, held, about)

    return find


def _naming_a_threshold(
    run: Run, request: ItemsetRequest, outputs: Outputs
) -> AbstractContextManager[None]:
    if request.query.top:
        return nullcontext()
    room = refusals.Room(request.budgets.max_results)
    if outputs.rows is None:
        driver = Resources.of(request.execution, request.budgets).on_this_machine()
        room = room._replace(memory=driver.memory)
    is_level_by_level = request.algorithm.has_job_per_level
    # The other algorithms also count itemsets that are not frequent, so their limit may come first.
    is_exact = is_level_by_level or request.algorithm.finds_top_k
    return refusals.naming_a_threshold(
        lambda: refusals.itemset_sizes(run, counts_every_itemset=is_level_by_level),
        room,
        as_count=bool(request.query.min_count),
        **({} if is_exact else {"algorithm": "depth-first"}),
    )


def _why_empty(run: Run) -> str:
    best = int(run.blocks.dictionary.counts.max(initial=0))
    if best >= run.min_count:
        return "No itemset of that count and kind is within the length limits."
    return f"The best item has count {best:,}, which is support {best / run.blocks.baskets:.3g}."
