"""Ranks the items that rules suggest for a cart."""

import logging
from typing import Any, NamedTuple

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers.decoder import Decoder
from apriori_kit.answers.rule_rows import ANTECEDENT, BOTH, CONSEQUENT, RuleRows, joined
from apriori_kit.arrays import Array
from apriori_kit.errors import InputError
from apriori_kit.inputs.input_warnings import likewise
from apriori_kit.options.values import as_items

log = logging.getLogger(__name__)


class Recommendation(NamedTuple):
    """An `item` to suggest, with the measures and the two sides of the best rule that gives it."""

    item: Any
    confidence: float
    lift: float
    support: float
    antecedent: list[Any]
    consequent: list[Any]


class Recommender:
    """Holds the rules grouped by antecedent, so that a cart is compared with each only once."""

    def __init__(self, rows: RuleRows, decoder: Decoder) -> None:
        self._rows, self._decoder = rows, decoder
        self._has_warned = False
        rules = joined(rows.batches)
        self._rules = rules[np.argsort(rules[:, ANTECEDENT], kind="stable")]
        antecedents, self._sizes = np.unique(self._rules[:, ANTECEDENT], return_counts=True)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._antecedents = rows.catalogue.take(antecedents)

    def recommend(self, cart: Any) -> list[Recommendation]:
        catalogue, in_cart = self._rows.catalogue, self._in_cart(cart)
        rules = self._rules_within(in_cart)
        counts = catalogue.counts[rules[:, [BOTH, ANTECEDENT, CONSEQUENT]]]
        both, left, right = counts.T.astype(float)
        # Among rules of equal confidence, the shortest is ranked first.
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

    def _in_cart(self, cart: Any) -> Array:
        """For each label, whether the cart has that item."""
        in_cart = np.zeros(len(self._decoder.values), bool)
        try:
            labels = [(item, self._decoder.label_of(item)) for item in as_items(cart)]
        except InputError as error:
            raise InputError(
                f"recommend takes the items of one cart, and not several carts. {error}\n"
                "Call it once for each cart."
            ) from None
        misspelt = []
        for item, label in labels:
            if label is not None:
                in_cart[label] = True
            elif not self._has_warned and self._decoder.in_other_case(item):
                misspelt.append(item)
        if misspelt:  # A loop over many carts gets one warning.
            self._has_warned, near = True, self._decoder.in_other_case(misspelt[0])
            more = likewise(misspelt[1:])
            log.warning("%r is not a frequent item. %r is.%s", misspelt[0], near, more)
        return in_cart

    def _rules_within(self, in_cart: Array) -> Array:
        """The rules whose whole antecedent is in the cart."""
        offsets, items = self._antecedents
        applies = np.logical_and.reduceat(in_cart[items], offsets[:-1])
        sizes = self._sizes[applies]
        skipped = np.repeat(self._starts[applies] - (np.cumsum(sizes) - sizes), sizes)
        return np.asarray(self._rules[np.arange(len(skipped)) + skipped])
