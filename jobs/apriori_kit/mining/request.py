"""Sorts a call's keywords into the four groups of options, and checks them before a run starts."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self
lazy import difflib

from apriori_kit.algorithms import registry as algorithms
from apriori_kit.engines.registry import ENGINES
from apriori_kit.errors import InputError
from apriori_kit.options.budgets import Budgets
from apriori_kit.options.declaring import Options
from apriori_kit.options.execution import Execution
from apriori_kit.options.naming import option
from apriori_kit.options.query import DEFAULT_TOP, LEAST_COUNT_OF_BEST, ItemsetQuery, RuleQuery
from apriori_kit.options.reading import Reading
from apriori_kit.options.values import check_choice

ITEMSET_OPTIONS = (
    Reading.declarations()
    | ItemsetQuery.declarations()
    | Execution.declarations()
    | Budgets.declarations()
)
# Rules are made from itemsets in one job with no reducers, so only some options of a run apply.
RULE_OPTIONS = RuleQuery.declarations() | {
    name: ITEMSET_OPTIONS[name] for name in ("engine", "maps", "threads", "memory", "max_results")
}
RULE_MINING_OPTIONS = ITEMSET_OPTIONS | RuleQuery.declarations()
DESCRIPTION_OPTIONS = Reading.declarations() | {
    name: ITEMSET_OPTIONS[name] for name in ("engine", "maps", "threads", "memory")
}


@dataclass(frozen=True)
class ItemsetRequest:
    reading: Reading
    query: ItemsetQuery
    execution: Execution
    budgets: Budgets

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        _refuse_unknown(keywords, ITEMSET_OPTIONS)
        rest = dict(keywords)
        query, reading = ItemsetQuery.taken_from(rest), Reading.taken_from(rest)
        request = cls(reading, query, _execution_from(rest), Budgets.taken_from(rest))
        algorithms.choose(request.execution, query)
        return request

    @property
    def algorithm(self) -> algorithms.Algorithm:
        return algorithms.choose(self.execution, self.query)

    @property
    def counter(self) -> str:
        return self.execution.counter or self.algorithm.default_counter or "auto"

    def to_record(self) -> dict[str, Any]:
        groups = self.query, self.execution, self.budgets, self.reading
        settings = {name: value for group in groups for name, value in asdict(group).items()}
        return {"settings": settings | {"counter": self.counter}}


@dataclass(frozen=True)
class RuleRequest:
    query: RuleQuery
    execution: Execution
    budgets: Budgets

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """For rules from itemsets that have been mined already, or from saved rules."""
        for name in ITEMSET_OPTIONS.keys() - RULE_OPTIONS.keys():
            if keywords.get(name) is not None:
                raise InputError(f"{option(name)} is not a setting of rules from itemsets.")
        _refuse_unknown(keywords.keys() - ITEMSET_OPTIONS.keys(), RULE_OPTIONS)
        rest = dict(keywords)
        return cls(RuleQuery.taken_from(rest), _execution_from(rest), Budgets.taken_from(rest))

    def to_record(self) -> dict[str, Any]:
        return {"rule_settings": asdict(self.query)}


def requests_for_rules(keywords: Mapping[str, Any]) -> tuple[ItemsetRequest, RuleRequest]:
    """For rules straight from baskets. The lengths and `max_results` are then about the rules."""
    _refuse_unknown(keywords, RULE_MINING_OPTIONS)
    rest = dict(keywords)
    query, budgets = RuleQuery.taken_from(rest), Budgets.taken_from(dict(rest))
    if query.has_threshold:
        rest |= {"min_support": query.min_support, "min_count": query.min_count}
    else:
        query = replace(query, top=query.top or DEFAULT_TOP)
        rest |= {"min_count": LEAST_COUNT_OF_BEST}
    query.require_confidence_or_top()
    # There may be far fewer rules than itemsets, so a low limit on rules is none on itemsets.
    most_itemsets = max(budgets.max_results, Budgets().max_results)
    itemsets = ItemsetRequest.of(
        rest | {"max_length": query.max_length, "max_results": most_itemsets}
    )
    if not query.has_threshold:
        way_out = f"Add {option('min_count')} or {option('min_support')}"
        if not query.raises_threshold:
            raise InputError(f"By {query.by}, rules from very few baskets would win. {way_out}.")
        if not itemsets.algorithm.finds_top_k:
            name = itemsets.execution.algorithm
            raise InputError(f"{name} needs a threshold. {way_out}, or use depth-first.")
    return itemsets, RuleRequest(query, itemsets.execution, budgets)


def filter_of[Q: Options](kind: type[Q], keywords: Mapping[str, Any]) -> Q:
    """The query that a result's `filter` was called with."""
    _refuse_unknown(keywords, kind.declarations())
    return kind.taken_from(dict(keywords))


def _execution_from(keywords: dict[str, Any]) -> Execution:
    execution = Execution.taken_from(keywords)
    if execution.engine is not None:
        check_choice("engine", execution.engine, ENGINES)
    return execution


def _refuse_unknown(given: Collection[str], known: Collection[str]) -> None:
    for name in sorted(set(given) - set(known)):
        near = difflib.get_close_matches(name, known, 1)
        way_out = f"Did you mean {near[0]}?" if near else f"There are {', '.join(known)}."
        raise InputError(f"There is no setting {name!r}. {way_out}")
