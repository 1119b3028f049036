"""From data, or from itemsets, to rules."""

import time
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from apriori_kit import engines
from apriori_kit.algorithms.rules.job import find_rules
from apriori_kit.answers import too_large
from apriori_kit.answers.decoder import RULES, Decoder, Facts
from apriori_kit.api.itemsets import Itemsets
from apriori_kit.api.rules import Rules
from apriori_kit.engines.contract import Engine
from apriori_kit.engines.runner import Runner
from apriori_kit.errors import AnswerTooLargeError, BudgetError, InputError
from apriori_kit.mining import delivery
from apriori_kit.mining.itemsets import describe_engine, finder, started
from apriori_kit.mining.outputs import Outputs, opened
from apriori_kit.options.rule_settings import RuleSettings
from apriori_kit.options.settings import Settings, flag_of
from apriori_kit.storage import files

_FOR_RULES_TOO = ("engine", "maps", "threads", "memory", "max_results")


def mine_rules(data: Any, settings: Settings, asked: RuleSettings, outputs: Outputs) -> Rules:
    """The itemsets and their rules on one engine."""
    _require_every_subset(settings.kind, settings.min_length)
    # --max-results is about the rules, which may be far fewer than the itemsets.
    most = max(settings.max_results, Settings.max_results)
    mining = replace(settings, max_length=asked.max_length, max_results=most)
    find = finder(mining)
    with started(data, mining) as run:
        try:
            itemsets = find(run, None)
        except AnswerTooLargeError as error:
            raise BudgetError(
                f"The rules would come from {error.excess}",
                "Ask for less with --max-length or a higher support",
            ) from None
        return _rules_on(run.engine, itemsets, asked, settings, outputs)


def derive(
    itemsets: Itemsets,
    keywords: dict[str, Any],
    output: files.Location | None,
    record: files.Location | None,
) -> Rules:
    asked = RuleSettings.taken_from(keywords)
    with opened(None, output, record) as outputs:
        return rules_of(itemsets, asked, keywords, outputs)


def rules_of(
    itemsets: Itemsets, asked: RuleSettings, keywords: dict[str, Any], outputs: Outputs
) -> Rules:
    for name, value in keywords.items():
        if name not in _FOR_RULES_TOO and value is not None:
            raise InputError(f"{flag_of(name)} is not a setting of rules from itemsets.")
    _require_every_subset(itemsets.facts.kind, itemsets.facts.min_length)
    settings = Settings.of(keywords | {"min_count": itemsets.facts.min_count})
    with closing(engines.start(settings)) as engine:
        return _rules_on(engine, itemsets, asked, settings, outputs)


def _rules_on(
    engine: Engine[Any],
    itemsets: Itemsets,
    asked: RuleSettings,
    settings: Settings,
    outputs: Outputs,
) -> Rules:
    start, runner, catalogue = time.perf_counter(), Runner(engine), itemsets.catalogue
    rows = find_rules(runner, catalogue, asked, settings)
    decoder = Decoder(catalogue.decoder.values, itemsets.facts, RULES)
    if outputs.rows is None:
        rows = delivery.keep_rules(rows, decoder, settings)
    else:
        delivery.write_rules(rows, decoder, outputs.rows)
    about = describe_engine(engine) | {
        "seconds": time.perf_counter() - start,
        "jobs": [asdict(job) for job in runner.jobs],
        "rule_settings": asdict(asked),
    }
    if not rows.size:
        about["why_empty"] = itemsets.why_empty or _why_empty(rows.tested, asked, itemsets.facts)
    rules = Rules(
        decoder, rows, about, partial(getattr, itemsets, "record"), is_kept=outputs.rows is None
    )
    outputs.write_record(rules)
    return rules


def _require_every_subset(kind: str, min_length: int) -> None:
    if kind != "all" or min_length > 1:
        lacking = f"{kind} itemsets" if kind != "all" else f"itemsets of {min_length} items or more"
        raise InputError(
            f"Rules need the count of every subset, which {lacking} lack. Mine all itemsets, and "
            "shorten the rules with --prune-redundant or their own --min-length."
        )


def _why_empty(tested: float, asked: RuleSettings, facts: Facts) -> str:
    shortest = asked.lengths.shortest
    if facts.max_length and facts.max_length < shortest:
        return (
            f"A rule needs {shortest} items, and the itemsets' --max-length is {facts.max_length}."
        )
    if not tested:
        has_sides = asked.antecedent is not None or asked.consequent is not None
        allowed = " that are allowed on the two sides" * has_sides
        return f"No frequent itemset has {shortest} items{allowed}. Lower the support."
    needs = [f"confidence {asked.min_confidence:g}"]
    needs += [f"lift {asked.min_lift:g}"] * bool(asked.min_lift)
    needs += [f"an adjusted p-value of {asked.max_p_value:g}"] * (asked.max_p_value < 1)
    return f"None of the {too_large.format_count(tested)} possible rules reaches {' and '.join(needs)}."
