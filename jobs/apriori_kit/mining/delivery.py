"""Takes an answer into memory or into a file, within the budgets."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers import too_large
from apriori_kit.answers.decoder import Decoder
from apriori_kit.answers.families import Answer, Chunk, Families, count_items
from apriori_kit.answers.itemset_rows import ItemsetRows
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.answers.summary import Summary
from apriori_kit.concurrency import progress, progress_bar
from apriori_kit.engines.local.engine import own_capacity
from apriori_kit.options.settings import Settings
from apriori_kit.output import writers
from apriori_kit.output.writers import Sink

# As an Arrow table.
_BYTES_AN_ITEM, _BYTES_AN_ITEMSET = 8, 20


def keep(answer: Answer, settings: Settings) -> ItemsetRows:
    capacity = own_capacity(settings)
    kept = [*itertools.chain(*_within_budget(answer, settings, capacity.memory))]
    return ItemsetRows(kept, settings.lengths, capacity.threads)


def write(answer: Answer, decoder: Decoder, settings: Settings, sink: Sink) -> Summary:
    summary = Summary(decoder.facts)
    with writers.writing(sink, decoder) as writer:

        def render(chunk: Chunk) -> tuple[Any, Summary]:
            return writer.render(decoder.columns(chunk)), Summary.of(decoder, chunk)

        # A level-wise algorithm runs its jobs between rounds, and those show their own progress.
        for families in answer.rounds:
            with progress_bar.showing("write"):
                for data, part in ItemsetRows(
                    families, settings.lengths, settings.threads_used
                ).map(render):
                    writer.write(data)
                    summary.add(part)
                    if answer.by_length is not None:
                        progress.advance(part.itemsets / answer.by_length.sum())
    return summary


def keep_rules(rows: RuleRows, decoder: Decoder, settings: Settings) -> RuleRows:
    mean_length = float(rows.catalogue.lengths.mean()) if rows.size else 0
    needed = rows.size * (len(decoder.schema) + mean_length) * _BYTES_AN_ITEM
    if needed > (memory := own_capacity(settings).memory):
        raise too_large.too_large_rules(rows.size, needed=needed, memory=memory)
    return replace(rows, batches=list(rows.batches))


def write_rules(rows: RuleRows, decoder: Decoder, sink: Sink) -> None:
    with writers.writing(sink, decoder) as writer, progress_bar.showing("write"):
        for data, rules in rows.map(lambda some: (writer.render(some), len(some["count"]))):
            writer.write(data)
            progress.advance(rules / rows.size)


def _within_budget(answer: Answer, settings: Settings, memory: int) -> Iterator[Iterable[Families]]:
    so_far = np.zeros(1)
    for families in answer.rounds:
        if answer.by_length is None:
            families = list(families)
            for each in families:
                so_far = arrays.add(so_far, each.measure(settings.lengths)[1])
        by_length = so_far if answer.by_length is None else answer.by_length
        needed = count_items(by_length) * _BYTES_AN_ITEM + by_length.sum() * _BYTES_AN_ITEMSET
        if needed > memory:
            is_whole = answer.by_length is not None
            raise too_large.too_large(
                by_length.sum(), is_whole, settings, needed=needed, memory=memory
            )
        yield families
