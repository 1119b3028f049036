"""Ranks the items that rules suggest for a cart."""

import logging
from typing import Any, NamedTuple

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers.decoder import Decoder
from apriori_kit.answers.rule_rows import ANTECEDENT, BOTH, CONSEQUENT, RuleRows
from apriori_kit.options.values import as_items

log = logging.getLogger(__name__)


class Recommendation(NamedTuple):
    item: Any
    confidence: float
    lift: float
    support: float
    antecedent: list[Any]
    consequent: list[Any]


class Recommender:
    def __init__(self, rows: RuleRows, decoder: Decoder) -> None:
        self._rows, self._decoder = rows, decoder
        rules = np.concatenate([np.empty((0, 3), np.uint32), *rows.batches])
        self._rules = rules[np.argsort(rules[:, ANTECEDENT], kind="stable")]
        antecedents, self._sizes = np.unique(self._rules[:, ANTECEDENT], return_counts=True)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._antecedents = rows.catalogue.take(antecedents)

    def recommend(self, cart: Any) -> list[Recommendation]:
        catalogue, (offsets, items) = self._rows.catalogue, self._antecedents
        in_cart = np.zeros(len(self._decoder.values), bool)
        for item in as_items(cart):
            if (label := self._decoder.label_of(item)) is not None:
                in_cart[label] = True
            elif near := self._decoder.in_other_case(item):
                log.warning("%r is not a frequent item. %r is.", item, near)
        applies = np.logical_and.reduceat(in_cart[items], offsets[:-1])
        sizes = self._sizes[applies]
        skipped = np.repeat(self._starts[applies] - (np.cumsum(sizes) - sizes), sizes)
        rules = self._rules[np.arange(len(skipped)) + skipped]

        both, left, right = catalogue.counts[rules[:, [BOTH, ANTECEDENT, CONSEQUENT]]].T.astype(
            float
        )
        # Of rules with one confidence, the shortest says the most.
        rules = rules[np.lexsort([-both, right, catalogue.lengths[rules[:, BOTH]], -both / left])]
        offsets, items = catalogue.take(rules[:, CONSEQUENT])
        suggested, firsts = np.unique(items, return_index=True)
        firsts = np.sort(firsts[~in_cart[suggested]])
        best = rules[np.searchsorted(offsets, firsts, side="right") - 1]
        rows = self._decoder.batch(self._rows.columns(best)).select(Recommendation._fields[1:])
        values = self._decoder.values.take(arrays.to_arrow(items[firsts])).to_pylist()
        return [
            Recommendation(item, **row) for item, row in zip(values, rows.to_pylist(), strict=True)
        ]
