"""Finds rules in a job with no reducers. Each mapper takes a range of the itemsets."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
lazy import difflib

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers import too_large
from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import Decoder
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.arrays import Array
from apriori_kit.concurrency import metrics, progress
from apriori_kit.engines.contract import Batch, Job, Side
from apriori_kit.engines.runner import COUNTING, Runner
from apriori_kit.errors import MissingSubsetError
from apriori_kit.kernels.answers import rules as kernels
from apriori_kit.options.execution import Execution
from apriori_kit.options.query import NO_LIMIT, RuleQuery

log = logging.getLogger(__name__)

RULES, SIZE = "rules", "size"
_RULES_PER_BATCH = 1 << 15
_LEAST_RULES_PER_TASK = 1 << 14
_TASKS_PER_THREAD = 4
_MISSING = "Rules need every subset of each itemset, and one is missing."


@dataclass
class _Budget:
    """The limit on rules. Tasks in one process share this object, so they stop together."""

    limit: int
    spent: int = 0


def find_rules(
    runner: Runner, catalogue: Catalogue, query: RuleQuery, execution: Execution, limit: int
) -> RuleRows:
    """Runs the job, within `limit` rules. They stay in the engine until their batches are read."""
    capacity, decoder = runner.engine.capacity, catalogue.decoder
    sides = _allowed(query.antecedent, decoder) * kernels.IN_ANTECEDENT
    sides |= _allowed(query.consequent, decoder) * kernels.IN_CONSEQUENT
    constraints = kernels.RuleConstraints(
        baskets=decoder.facts.baskets,
        min_confidence=query.min_confidence,
        min_lift=query.min_lift,
        max_p_value=1.0,
        shortest=query.lengths.shortest,
        longest=query.lengths.longest,
        max_consequent=min(query.max_consequent or NO_LIMIT, NO_LIMIT),
        prunes=bool(query.prune_redundant),
    )
    itemsets = {"offsets": catalogue.offsets, "items": catalogue.items, "counts": catalogue.counts}
    if catalogue.lengths.max(initial=0) > kernels.MOST_ITEMS:
        raise MissingSubsetError(_MISSING)
    totals = np.zeros(2)
    kernels.count_rules(
        catalogue.offsets,
        catalogue.items,
        catalogue.counts,
        catalogue.item_counts(),
        sides,
        constraints,
        totals,
    )
    tested, certain = totals.tolist()
    if query.max_p_value < 1:
        constraints = constraints._replace(max_p_value=query.max_p_value / max(1, tested))
    elif certain > limit and not (constraints.prunes or constraints.min_lift):
        raise too_large.rules(certain, is_whole=certain == tested).over_max_results(limit)

    most_tasks = capacity.maps * (_TASKS_PER_THREAD if capacity.threads > 1 else 1)
    tasks = execution.maps or int(np.clip(tested // _LEAST_RULES_PER_TASK, 1, most_tasks))
    seed, table = catalogue.index
    side = itemsets | {"table": table, "sides": sides}
    job = Job(
        "rules",
        "",
        partial(_find_in_range, tasks, seed, constraints, _Budget(limit)),
        side=side,
        maps_to_answer=True,
    )
    dataset, fetched = runner.run(job, runner.engine.put([[]] * tasks), fetch=[SIZE])
    found = sum(int(batch["rules"][0]) for batch in fetched[SIZE])
    if found > limit:
        raise too_large.rules(found, is_whole=True).over_max_results(limit)
    batches = (batch["rules"] for batch in runner.engine.stream(dataset, RULES))
    return RuleRows(catalogue, batches, found, tested, execution.threads_used)


def _allowed(items: Iterable[object] | None, decoder: Decoder) -> Array:
    """Returns a flag for each frequent item: whether `items` has it. None allows every item."""
    is_allowed = np.full(len(decoder.values), items is None, np.uint8)
    for item in items or ():
        if (label := decoder.label_of(item)) is not None:
            is_allowed[label] = True
            continue
        near = decoder.in_other_case(item) or _closest(str(item), decoder.spellings)
        log.warning("%r is not a frequent item.%s", item, f" {near!r} is." if near else "")
    return is_allowed


def _closest(text: str, spellings: list[str]) -> str | None:
    return next(iter(difflib.get_close_matches(text, spellings, 1)), None)


def _find_in_range(
    tasks: int,
    seed: int,
    constraints: kernels.RuleConstraints,
    budget: _Budget,
    part: int,
    _: Iterator[Batch],
    side: Side,
) -> Iterator[tuple[int, Batch]]:
    total = len(side["counts"])
    state, counts = (
        np.array([total * part // tasks, 0]),
        side["counts"][: total * (part + 1) // tasks],
    )
    item_hashes, found = np.empty(kernels.MOST_ITEMS, np.uint64), 0
    rules = np.empty((_RULES_PER_BATCH, 3), np.uint32)
    while (before := state[kernels.ITEMSET]) < len(counts):
        with metrics.timed(COUNTING):
            made = kernels.find_rules(
                side["offsets"],
                side["items"],
                counts,
                seed,
                side["table"],
                side["sides"],
                constraints,
                state,
                item_hashes,
                rules,
            )
        if made == kernels.MISSING:
            raise MissingSubsetError(_MISSING)
        found += made
        budget.spent += made
        if budget.spent > budget.limit:
            raise too_large.rules(budget.spent, is_whole=False).over_max_results(budget.limit)
        progress.advance((state[kernels.ITEMSET] - before) / total)
        if made:
            yield part, Batch.of(RULES, rules=arrays.copy(rules[:made]))
    yield part, Batch.of(SIZE, rules=np.array([found]))
