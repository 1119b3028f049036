"""From data, or from itemsets, to rules."""

import time
from contextlib import closing
from dataclasses import asdict, replace
from typing import Any

from apriori_kit.algorithms.rules.job import find_rules
from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import RULES, Decoder, Facts
from apriori_kit.answers.results import ItemsetResult, RuleResult
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.answers.too_large import format_count
from apriori_kit.engines import registry as engines
from apriori_kit.engines.contract import Engine, Resources
from apriori_kit.engines.runner import Runner
from apriori_kit.errors import AnswerTooLargeError, BudgetError, InputError
from apriori_kit.mining import delivery, record
from apriori_kit.mining.itemsets import itemset_finder, started
from apriori_kit.mining.outputs import Outputs
from apriori_kit.mining.request import ItemsetRequest, RuleRequest
from apriori_kit.options.naming import option
from apriori_kit.options.query import RuleQuery


def mine_rules(
    data: Any, for_itemsets: ItemsetRequest, request: RuleRequest, outputs: Outputs
) -> RuleResult:
    """Mines the itemsets and makes their rules on one engine."""
    _require_every_subset(for_itemsets.query.kind, for_itemsets.query.min_length)
    find = itemset_finder(for_itemsets)
    with started(data, for_itemsets) as run:
        try:
            itemsets = find(run, None)
        except AnswerTooLargeError as error:
            raise BudgetError(
                f"The rules would come from {error.excess}",
                f"Ask for less with {option('max_length')} or a higher support",
                error.kind,
            ) from None
        return _rules_on(run.engine, itemsets, request, outputs)


def rules_of(itemsets: ItemsetResult, request: RuleRequest, outputs: Outputs) -> RuleResult:
    facts = itemsets.decoder.facts
    _require_every_subset(facts.kind, facts.min_length)
    with closing(_start_engine(request)) as engine:
        return _rules_on(engine, itemsets, request, outputs)


def rule_rows_of(catalogue: Catalogue, request: RuleRequest) -> RuleRows:
    """Just the rules, held in memory, for a drop-in that makes its own table of them."""
    with closing(_start_engine(request)) as engine:
        rows = _find(Runner(engine), catalogue, request)
        return replace(rows, batches=list(rows.batches))


def _start_engine(request: RuleRequest) -> Engine[Any]:
    return engines.start(request.execution.engine, Resources.of(request.execution, request.budgets))


def _find(runner: Runner, catalogue: Catalogue, request: RuleRequest) -> RuleRows:
    limit = request.budgets.max_results
    return find_rules(runner, catalogue, request.query, request.execution, limit)


def _rules_on(
    engine: Engine[Any], itemsets: ItemsetResult, request: RuleRequest, outputs: Outputs
) -> RuleResult:
    start, runner, facts = time.perf_counter(), Runner(engine), itemsets.decoder.facts
    rows = _find(runner, itemsets.catalogue, request)
    decoder = Decoder(itemsets.decoder.values, facts, RULES)
    if outputs.rows is None:
        driver = Resources.of(request.execution, request.budgets).on_this_machine()
        rows = delivery.keep_rules(rows, decoder, driver.memory)
    else:
        delivery.write_rules(rows, decoder, outputs.rows)
    about = record.of_engine(engine) | request.to_record()
    about |= {"seconds": time.perf_counter() - start, "jobs": [asdict(j) for j in runner.jobs]}
    if not rows.size:
        about["why_empty"] = itemsets.why_empty or _why_empty(rows.tested, request.query, facts)
    result = RuleResult(decoder, rows, itemsets, about, is_kept=outputs.rows is None)
    outputs.write_record(result)
    return result


def _require_every_subset(kind: str, min_length: int) -> None:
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
        has_sides = query.antecedent is not None or query.consequent is not None
        allowed = " that are allowed on the two sides" * has_sides
        return f"No frequent itemset has {shortest} items{allowed}. Lower the support."
    needs = [f"confidence {query.min_confidence:g}"]
    needs += [f"lift {query.min_lift:g}"] * bool(query.min_lift)
    needs += [f"an adjusted p-value of {query.max_p_value:g}"] * (query.max_p_value < 1)
    return f"None of the {format_count(tested)} possible rules reaches {' and '.join(needs)}."
