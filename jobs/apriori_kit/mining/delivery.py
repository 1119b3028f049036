"""Delivers an answer: into memory if it fits the budget, or streamed to an output."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers import too_large
from apriori_kit.answers.decoder import RULES, Decoder
from apriori_kit.answers.families import Answer, Chunk, Families, count_items
from apriori_kit.answers.itemset_rows import ItemsetRows
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.answers.summary import Summary
from apriori_kit.arrays import Array
from apriori_kit.concurrency import progress, progress_bar
from apriori_kit.engines.contract import Capacity
from apriori_kit.options.query import ItemsetQuery, Lengths, RuleQuery
from apriori_kit.output.writers import Sink

# A kept answer must fit in memory as the Arrow table that a user will make of it.
_BYTES_PER_ITEM, _BYTES_PER_ITEMSET = 8, 20


def bytes_of_itemsets(by_length: Array) -> float:
    return float(count_items(by_length) * _BYTES_PER_ITEM + by_length.sum() * _BYTES_PER_ITEMSET)


def bytes_of_rules(rules: float, length: float) -> float:
    return rules * (len(RULES.lists) + len(RULES.numbers) + length) * _BYTES_PER_ITEM


def keep_itemsets(answer: Answer, query: ItemsetQuery, driver: Capacity) -> ItemsetRows:
    kept = [*itertools.chain(*_within_memory(answer, query, driver.memory))]
    return ItemsetRows(kept, query.lengths, driver.threads)


def write_itemsets(
    answer: Answer, decoder: Decoder, lengths: Lengths, threads: int, sink: Sink
) -> Summary:
    summary = Summary(decoder.facts)
    with sink.writing(decoder) as writer:

        def render(chunk: Chunk) -> tuple[Any, Summary]:
            return writer.render(decoder.columns(chunk)), Summary.of(decoder, chunk)

        # A level-wise algorithm runs its jobs between rounds, and those show their own progress.
        for families in answer.rounds:
            with progress_bar.showing("write"):
                for data, part in ItemsetRows(families, lengths, threads).map(render):
                    writer.write(data)
                    summary.add(part)
                    if answer.by_length is not None:
                        progress.advance(part.itemsets / answer.by_length.sum())
    return summary


def keep_rules(rows: RuleRows, query: RuleQuery, memory: int) -> RuleRows:
    mean_length = float(rows.catalogue.lengths.mean()) if rows.size else 0
    needed = bytes_of_rules(rows.size, mean_length)
    if needed > memory:
        raise too_large.rules(rows.size, query, is_whole=True).over_memory(needed, memory)
    return replace(rows, batches=list(rows.batches))


def write_rules(rows: RuleRows, decoder: Decoder, sink: Sink) -> None:
    with sink.writing(decoder) as writer, progress_bar.showing("write"):
        for data, rules in rows.map(lambda some: (writer.render(some), len(some["count"]))):
            writer.write(data)
            progress.advance(rules / rows.size)


def _within_memory(
    answer: Answer, query: ItemsetQuery, memory: int
) -> Iterator[Iterable[Families]]:
    """Passes on the answer's rounds, and refuses as soon as those so far would not fit."""
    so_far = np.zeros(1)
    for families in answer.rounds:
        if answer.by_length is None:
            families = list(families)
            for each in families:
                so_far = arrays.add(so_far, each.measure(query.lengths)[1])
        by_length = so_far if answer.by_length is None else answer.by_length
        if (needed := bytes_of_itemsets(by_length)) > memory:
            size = too_large.itemsets(by_length.sum(), query, is_whole=answer.by_length is not None)
            raise size.over_memory(needed, memory)
        yield families
