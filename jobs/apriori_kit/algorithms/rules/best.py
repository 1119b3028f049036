"""Finds the best rules of some itemsets, and the least count that a rule as good would need."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from apriori_kit.algorithms.rules.job import RULES, RuleSpace, RuleTask
from apriori_kit.answers import too_large
from apriori_kit.answers.ranking import Ranking
from apriori_kit.answers.rule_rows import RuleRows, joined
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch
from apriori_kit.engines.runner import Runner
from apriori_kit.kernels.answers.rules import IN_CONSEQUENT
from apriori_kit.options.execution import Execution

# The constraint that holds the least score of each measure.
_LEAST_SCORE = {
    "leverage": "min_excess",
    "count": "min_count",
    "confidence": "min_confidence",
    "lift": "min_lift",
}
_FEWEST_AT_ONCE = 512


class TopList(NamedTuple):
    """The best rules in order. `least_score` is the last one's, or None if there are too few."""

    rules: Array
    least_score: float | None


def top_list(runner: Runner, space: RuleSpace, execution: Execution) -> TopList:
    size, by = space.query.top or 0, space.query.measure
    mapper, possible = partial(_best_in_range, by, size), space.count()[0]
    dataset, found = space.run(
        runner, execution, mapper, space.constraints, possible=possible, fetch=RULES
    )
    ranking = Ranking(space.catalogue, space.baskets, by)
    rules = ranking.top(joined(batch["rules"] for batch in found), size)
    runner.engine.drop(dataset)
    return TopList(rules, ranking.least_score(rules, size))


def least_count(by: str, score: float | None, consequents: Array, baskets: int) -> int:
    """The least count at which a rule can reach `score`, given the possible consequents' counts.

    Of n baskets, let b have a rule and c its consequent. Its leverage times n squared is at most
    b(n - c), and b is at most c. Lift and confidence can be high at any count.
    """
    if score is None or by not in ("leverage", "count"):
        return 0
    if by == "count":
        return int(score)
    counts = consequents.astype("int64")
    lowest = int(counts[counts * (baskets - counts) >= score].min())
    return -(-int(score) // (baskets - lowest))


def find_best(
    runner: Runner, space: RuleSpace, execution: Execution, limit: int
) -> tuple[RuleRows, int]:
    """Returns the top list, and the count below which no rule could have joined it."""
    query, catalogue = space.query, space.catalogue
    found = top_list(runner, space, execution)
    consequents = catalogue.item_counts[space.sides.having(IN_CONSEQUENT)]
    count = max(
        least_count(query.measure, found.least_score, consequents, space.baskets),
        query.min_count_in(space.baskets),
        catalogue.decoder.facts.min_count,
    )
    rows = RuleRows(catalogue, [], 0, space.count(count)[0], execution.threads_used)
    rules = rows.within_p_value(found.rules, query.max_p_value)
    if len(rules) > limit:
        raise too_large.rules(len(rules), query, is_whole=True).over_max_results(limit)
    return rows.only(rules), count


def _best_in_range(by: str, size: int, task: RuleTask) -> Iterator[Batch]:
    """Raises the least score as it goes, so that few rules need comparing with their subsets."""
    ranking = Ranking(task.itemsets, task.constraints.baskets, by)
    best, waiting = joined([]), []
    for rules in task.batches(max(2 * size, _FEWEST_AT_ONCE)):
        waiting.append(rules)
        if sum(map(len, waiting)) >= len(best):
            best, waiting = ranking.top(joined([best, *waiting]), size), []
            if (least := ranking.least_score(best, size)) is not None:
                task.constraints = task.constraints._replace(**{_LEAST_SCORE[by]: least})  # type: ignore[arg-type]
    if waiting:
        best = ranking.top(joined([best, *waiting]), size)
    yield from Batch.of(RULES, rules=best).slices()
