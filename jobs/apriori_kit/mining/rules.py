"""From data, from itemsets or from more rules, to rules."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from apriori_kit.algorithms.rules.best import find_best
from apriori_kit.algorithms.rules.job import RuleSpace, find_rules
from apriori_kit.algorithms.rules.search import RuleSearch
from apriori_kit.algorithms.run import Run
from apriori_kit.answers import selection, too_large
from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import RULES, Decoder, Facts, Notes
from apriori_kit.answers.results import ItemsetResult, RuleResult
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.answers.sides import NOT_FREQUENT, Sides, nearest
from apriori_kit.answers.too_large import format_count
from apriori_kit.engines import registry as engines
from apriori_kit.engines.contract import Engine, Resources
from apriori_kit.engines.runner import Runner
from apriori_kit.errors import AnswerTooLargeError, InputError
from apriori_kit.mining import delivery, record, refusals
from apriori_kit.mining.itemsets import itemset_finder, started
from apriori_kit.mining.outputs import Outputs
from apriori_kit.mining.request import ItemsetRequest, RuleRequest
from apriori_kit.options.naming import option
from apriori_kit.options.query import RuleQuery

log = logging.getLogger(__name__)


def mine_rules(
    data: Any, for_itemsets: ItemsetRequest, request: RuleRequest, outputs: Outputs
) -> RuleResult:
    """Mines the itemsets and makes their rules on one engine."""
    _require_every_subset(for_itemsets.query.kind, for_itemsets.query.min_length)
    find, query = itemset_finder(for_itemsets), request.query
    with started(data, for_itemsets) as run:
        run.min_count = query.min_count_in(run.blocks.baskets)
        sides = _sides_in_baskets(run, query)
        memory = min(_driver_memory(request), run.capacity.memory)
        search = RuleSearch(run, query, sides, memory)

        def sizes() -> refusals.Sizes:
            run.load_again_if_freed()
            found = search.most_frequent(refusals.itemsets_to_rank(memory))
            return refusals.rule_sizes(search.space_of(found))

        is_own_search = for_itemsets.algorithm.finds_top_k and search.saves_work
        also = {} if for_itemsets.algorithm.finds_top_k else {"algorithm": "depth-first"}
        with _naming_a_threshold(sizes, request, outputs, **also):
            try:
                itemsets = find(run, None, search.find if is_own_search else None)
            except AnswerTooLargeError as error:
                raise too_large.for_rules(error, query) from None
        sides = sides.among(itemsets.decoder.values)
        return _rules_on(run.engine, itemsets, sides, request, outputs)


def rules_of(
    source: ItemsetResult | RuleResult, request: RuleRequest, outputs: Outputs
) -> RuleResult:
    """Makes the rules of some itemsets, or narrows some rules."""
    if isinstance(source, RuleResult):
        return _narrowed(source, request, outputs)
    facts, query = source.decoder.facts, request.query
    _require_every_subset(facts.kind, facts.min_length)
    query.require_confidence_or_top()
    count = query.min_count_in(facts.baskets)
    if query.has_threshold and count < facts.min_count:
        raise InputError(
            f"These itemsets were mined at a count of {facts.min_count:,}, so they lack the rules "
            f"at {count:,}. Mine the baskets again."
        )
    sides = Sides.of(query, source.decoder)
    with closing(_start_engine(request)) as engine:
        return _rules_on(engine, source, sides, request, outputs)


def rule_rows_of(catalogue: Catalogue, request: RuleRequest) -> RuleRows:
    """Just the rules, held in memory, for a drop-in that makes its own table of them."""
    space = RuleSpace(catalogue, request.query, Sides.of(request.query, catalogue.decoder))
    with closing(_start_engine(request)) as engine:
        rows = find_rules(Runner(engine), space, request.execution, request.budgets.max_results)
        return replace(rows, batches=list(rows.batches))


def _start_engine(request: RuleRequest) -> Engine[Any]:
    return engines.start(request.execution.engine, Resources.of(request.execution, request.budgets))


def _driver_memory(request: RuleRequest) -> int:
    return Resources.of(request.execution, request.budgets).on_this_machine().memory


def _naming_a_threshold(
    measure: Callable[[], refusals.Sizes], request: RuleRequest, outputs: Outputs, **also: object
) -> AbstractContextManager[None]:
    query, room = request.query, refusals.Room(request.budgets.max_results)
    if outputs.rows is None:
        room = room._replace(memory=_driver_memory(request))
    if query.top and not query.has_threshold:  # A threshold alone would ask for every rule.
        also["top"] = query.top
    return refusals.naming_a_threshold(measure, room, as_count=bool(query.min_count), **also)


def _sides_in_baskets(run: Run, query: RuleQuery) -> Sides:
    """Looks the named items up among all items, so that a rare one is not taken for a wrong one."""
    dictionary, facts = run.blocks.dictionary, Facts(run.blocks.baskets, 1, "all", 1, None)
    reading = run.blocks.account.to_record(dictionary.values) if query.names_items else {}
    decoder = Decoder(dictionary.values, facts, notes=Notes(reading=reading))
    for item in query.contains or ():
        if decoder.label_of(item) is None:
            raise InputError(
                f"No basket has {item!r}.{nearest(item, decoder, ' Did you mean {!r}?')}"
            )
    names = [*(query.antecedent or ()), *(query.consequent or ()), *(query.contains or ())]
    counts = dictionary.counts[np.argsort(dictionary.value_of)] if names else dictionary.counts
    for item in names:
        if (label := decoder.label_of(item)) is not None and counts[label] < run.min_count:
            log.warning("%r %s. Its count is %d.", item, NOT_FREQUENT, counts[label])
    return Sides.of(query, decoder, "is not an item of these baskets")


def _rules_on(
    engine: Engine[Any],
    itemsets: ItemsetResult,
    sides: Sides,
    request: RuleRequest,
    outputs: Outputs,
) -> RuleResult:
    start, runner, query = time.perf_counter(), Runner(engine), request.query
    execution, limit = request.execution, request.budgets.max_results
    space = RuleSpace(itemsets.catalogue, query, sides)
    with _naming_a_threshold(lambda: refusals.rule_sizes(space), request, outputs):
        if query.top:
            rows, count = find_best(runner, space, execution, limit)
        else:
            rows = find_rules(runner, space, execution, limit)
            count = query.min_count_in(space.baskets)
        if outputs.rows is None:
            rows = delivery.keep_rules(rows, query, _driver_memory(request))
    itemsets = selection.at_least(itemsets, count)
    notes = replace(
        itemsets.decoder.notes,
        filters=query.filters(),
        order=query.by,
        rules_tested=round(rows.tested),
    )
    decoder = itemsets.decoder.replace(form=RULES, notes=notes)
    if outputs.rows is not None:
        delivery.write_rules(rows, decoder, outputs.rows)
    about = record.of_engine(engine) | request.to_record()
    about |= {"seconds": time.perf_counter() - start, "jobs": [asdict(j) for j in runner.jobs]}
    if not rows.size:
        about["why_empty"] = itemsets.why_empty or _why_empty(rows.tested, query, decoder.facts)
    result = RuleResult(decoder, rows, itemsets, about, is_kept=outputs.rows is None)
    outputs.write_record(result)
    return result


def _narrowed(rules: RuleResult, request: RuleRequest, outputs: Outputs) -> RuleResult:
    start, limit = time.perf_counter(), request.budgets.max_results
    kept = selection.filter_rules(rules, request.query)
    if len(kept) > limit:
        raise too_large.rules(len(kept), request.query, is_whole=True).over_max_results(limit)
    if outputs.rows is not None:
        delivery.write_rules(kept.rows, kept.decoder, outputs.rows)
    with closing(engines.start("local", Resources(threads=1))) as engine:
        about = record.of_engine(engine) | request.to_record()
    about |= {"seconds": time.perf_counter() - start}
    about |= {} if len(kept) else {"why_empty": kept.why_empty}
    result = RuleResult(kept.decoder, kept.rows, kept, about, is_kept=outputs.rows is None)
    outputs.write_record(result)
    return result


def _require_every_subset(kind: str, min_length: int) -> None:
    if kind == selection.FILTERED:
        raise InputError(
            "Rules need the count of every subset, which filtered itemsets lack. Make the rules "
            f"of all itemsets, and choose among those with {option('contains')} or {option('top')}."
        )
    if kind != "all" or min_length > 1:
        lacking = f"{kind} itemsets" if kind != "all" else f"itemsets of {min_length} items or more"
        raise InputError(
            f"Rules need the count of every subset, which {lacking} lack. Mine all itemsets, and "
            f"shorten the rules with {option(prune_redundant=True)} or their own "
            f"{option('min_length')}."
        )


def _why_empty(tested: float, query: RuleQuery, facts: Facts) -> str:
    shortest = query.lengths.shortest
    if facts.max_length and facts.max_length < shortest:
        return (
            f"A rule needs {shortest} items, and the itemsets' {option('max_length')} "
            f"is {facts.max_length}."
        )
    if not tested:
        allowed = " that fit the named items" * query.names_items
        if query.top and facts.min_count <= query.min_count_in(facts.baskets) == 2:
            return f"No two baskets share {shortest} items{allowed}."
        return f"No frequent itemset has {shortest} items{allowed}. Lower the support."
    needs = [f"confidence {query.min_confidence:g}"] if query.min_confidence is not None else []
    needs += [f"lift {query.min_lift:g}"] * bool(query.min_lift)
    needs += ["a higher confidence than its shorter forms and than chance"] * bool(query.top)
    if query.max_p_value < 1:
        needs += [f"an adjusted p-value of {query.max_p_value:g}"]
        if query.top:
            return f"None of the best rules reaches {' and '.join(needs)}."
    return f"None of the {format_count(tested)} possible rules reaches {' and '.join(needs)}."
