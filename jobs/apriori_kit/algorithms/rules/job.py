"""Finds rules in a job with no reducers. Each mapper takes a range of the itemsets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers import too_large
from apriori_kit.answers.catalogue import Catalogue, NumberedItemsets
from apriori_kit.answers.ranking import Ranking
from apriori_kit.answers.rule_rows import RuleRows, joined
from apriori_kit.answers.sides import Sides
from apriori_kit.arrays import Array
from apriori_kit.concurrency import metrics, progress
from apriori_kit.engines.contract import Batch, Job, Side
from apriori_kit.engines.runner import COUNTING, Runner
from apriori_kit.errors import MissingSubsetError
from apriori_kit.kernels.answers import rules as kernels
from apriori_kit.kernels.answers.rules import RuleConstraints
from apriori_kit.options.execution import Execution
from apriori_kit.options.query import NO_LIMIT, RuleQuery

RULES, SIZE = "rules", "size"
_RULES_PER_BATCH = 1 << 15
_LEAST_RULES_PER_TASK = 1 << 14
_TASKS_PER_THREAD = 4
_MISSING = "Rules need every subset of each itemset, and one is missing."


class RuleTask:
    """One mapper's share of the rules. Its `constraints` may be tightened between two batches."""

    def __init__(
        self, tasks: int, seed: int, constraints: RuleConstraints, part: int, side: Side
    ) -> None:
        self.constraints = constraints
        self.itemsets = NumberedItemsets(side["offsets"], side["items"], side["counts"])
        self._tasks, self._seed, self._part, self._side = tasks, seed, part, side

    def batches(self, most: int) -> Iterator[Array]:
        """Yields the rules in the order of their itemsets, at most `most` at a time."""
        itemsets, side, total = self.itemsets, self._side, len(self.itemsets.counts)
        state = np.array([total * self._part // self._tasks, 0])
        counts = itemsets.counts[: total * (self._part + 1) // self._tasks]
        item_hashes = np.empty(kernels.MOST_ITEMS, np.uint64)
        rules = np.empty((min(most, _RULES_PER_BATCH), 3), np.uint32)
        while (before := state[kernels.ITEMSET]) < len(counts):
            with metrics.timed(COUNTING):
                made = kernels.find_rules(
                    itemsets.offsets,
                    itemsets.items,
                    counts,
                    self._seed,
                    side["table"],
                    side["sides"],
                    self.constraints,
                    state,
                    item_hashes,
                    rules,
                )
            if made == kernels.MISSING:
                raise MissingSubsetError(_MISSING)
            progress.advance((state[kernels.ITEMSET] - before) / total)
            if made:
                yield arrays.copy(rules[:made])


type RuleMapper = Callable[[RuleTask], Iterator[Batch]]


@dataclass(frozen=True)
class RuleSpace:
    """The rules that some itemsets and a query allow. `sides` has the catalogue's labels."""

    catalogue: Catalogue
    query: RuleQuery
    sides: Sides

    @property
    def baskets(self) -> int:
        return self.catalogue.decoder.facts.baskets

    @property
    def constraints(self) -> RuleConstraints:
        query, is_top = self.query, bool(self.query.top)
        return RuleConstraints(
            baskets=self.baskets,
            min_count=min(query.min_count_in(self.baskets), NO_LIMIT + 1),
            # With a positive excess, a rule is more confident than that of the empty antecedent.
            min_excess=int(is_top),
            min_confidence=query.min_confidence or 0.0,
            min_lift=query.min_lift,
            max_p_value=1.0,
            shortest=query.lengths.shortest,
            longest=query.lengths.longest,
            max_consequent=query.longest_consequent,
            required=self.sides.required,
            prunes=is_top or bool(query.prune_redundant),
        )

    def count(self, min_count: int = 0) -> tuple[float, float]:
        """Returns how many rules are possible at a count, and how many are sure to be confident."""
        catalogue, constraints, totals = self.catalogue, self.constraints, np.zeros(2)
        kernels.count_rules(
            catalogue.offsets,
            catalogue.items,
            catalogue.counts,
            catalogue.item_counts,
            self.sides.flags,
            constraints._replace(min_count=max(min_count, constraints.min_count)),
            totals,
        )
        return float(totals[0]), float(totals[1])

    def run(
        self,
        runner: Runner,
        execution: Execution,
        mapper: RuleMapper,
        constraints: RuleConstraints,
        *,
        possible: float,
        fetch: str,
    ) -> tuple[Any, list[Batch]]:
        """Runs the job. Returns its dataset, and the batches named `fetch`."""
        catalogue, capacity = self.catalogue, runner.engine.capacity
        if catalogue.lengths.max(initial=0) > kernels.MOST_ITEMS:
            raise MissingSubsetError(_MISSING)
        most_tasks = capacity.maps * (_TASKS_PER_THREAD if capacity.threads > 1 else 1)
        tasks = execution.maps or int(np.clip(possible // _LEAST_RULES_PER_TASK, 1, most_tasks))
        seed, table = catalogue.index
        side = {"offsets": catalogue.offsets, "items": catalogue.items, "counts": catalogue.counts}
        job = Job(
            "rules",
            "",
            partial(_map, mapper, partial(RuleTask, tasks, seed, constraints)),
            side=side | {"table": table, "sides": self.sides.flags},
            maps_to_answer=True,
        )
        dataset, fetched = runner.run(job, runner.engine.put([[]] * tasks), fetch=[fetch])
        return dataset, fetched[fetch]


@dataclass
class _Budget:
    """The limit on rules. Tasks in one process share this object, so they stop together."""

    limit: int
    spent: int = 0


def find_rules(runner: Runner, space: RuleSpace, execution: Execution, limit: int) -> RuleRows:
    """Finds every rule, within `limit`. They stay in the engine until their batches are read."""
    query, constraints = space.query, space.constraints
    tested, certain = space.count()
    if query.max_p_value < 1:
        constraints = constraints._replace(max_p_value=query.max_p_value / max(1, tested))
    elif certain > limit and not (constraints.prunes or constraints.min_lift or query.distinct):
        raise too_large.rules(certain, query, is_whole=certain == tested).over_max_results(limit)
    mapper = partial(_every_rule, query, _Budget(limit))
    dataset, sizes = space.run(runner, execution, mapper, constraints, possible=tested, fetch=SIZE)
    found = sum(int(batch["rules"][0]) for batch in sizes)
    if found > limit:
        raise too_large.rules(found, query, is_whole=True).over_max_results(limit)
    batches = (batch["rules"] for batch in runner.engine.stream(dataset, RULES))
    return RuleRows(space.catalogue, batches, found, tested, execution.threads_used)


def _map(
    mapper: RuleMapper,
    make_task: Callable[[int, Side], RuleTask],
    part: int,
    _: Iterator[Batch],
    side: Side,
) -> Iterator[tuple[int, Batch]]:
    return ((part, batch) for batch in mapper(make_task(part, side)))


def _every_rule(query: RuleQuery, budget: _Budget, task: RuleTask) -> Iterator[Batch]:
    found = 0
    for rules in _distinct(task) if query.distinct else task.batches(_RULES_PER_BATCH):
        found += len(rules)
        budget.spent += len(rules)
        if budget.spent > budget.limit:
            size = too_large.rules(budget.spent, query, is_whole=False)
            raise size.over_max_results(budget.limit)
        if len(rules):
            yield Batch.of(RULES, rules=rules)
    yield Batch.of(SIZE, rules=np.array([found]))


def _distinct(task: RuleTask) -> Iterator[Array]:
    """Yields each itemset's best rule. A batch's last one waits, as its itemset may go on."""
    ranking, waiting = Ranking(task.itemsets, task.constraints.baskets, "confidence"), joined([])
    for rules in task.batches(_RULES_PER_BATCH):
        best = ranking.distinct(joined([waiting, rules]))
        yield best[:-1]
        waiting = best[-1:]
    yield waiting
