"""What an input holds: how it is read, its first baskets, and what a few supports let through."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from apriori_kit import arrays
from apriori_kit.algorithms.depth_first import search_job
from apriori_kit.algorithms.run import Run
from apriori_kit.errors import InputError
from apriori_kit.inputs.account import as_set
from apriori_kit.inputs.blocks import first_baskets
from apriori_kit.mining.itemsets import started
from apriori_kit.mining.request import DESCRIPTION_OPTIONS, ItemsetRequest
from apriori_kit.options.query import ItemsetQuery

_BASKETS, _ITEMS = 5, 10
_SUPPORTS = (0.2, 0.05, 0.01, 0.001)
_MOST_ITEMSETS = 10_000_000


class Passing(NamedTuple):
    """How many items and pairs reach a support. `pairs` is None if there are over ten million."""

    support: float
    min_count: int
    items: int
    pairs: int | None


@dataclass(frozen=True, repr=False)
class Description:
    """What `describe` found. Print it, or read its fields."""

    summary: str  # the line that says how the input was read
    reading: dict[str, Any]  # the same as the run record's `reading`
    first_baskets: list[list[Any]]
    commonest: dict[Any, int]  # the count of each of the commonest items
    supports: list[Passing]

    def __repr__(self) -> str:
        baskets = self.reading["baskets"]
        lines = [self.summary, "", "First baskets:"]
        lines += [f"  {as_set(basket, most=12)}" for basket in self.first_baskets]
        lines += ["", "Commonest items:"]
        lines += [f"  {n:>11,} {n / baskets:>7.1%}  {item}" for item, n in self.commonest.items()]
        lines += ["", f"  {'Support':>7} {'Count':>11} {'Items':>9} {'Pairs':>11}"]
        for support, count, items, pairs in self.supports:
            shown = "too many" if pairs is None else f"{pairs:,}"
            lines.append(f"  {support * 100:>6g}% {count:>11,} {items:>9,} {shown:>11}")
        return "\n".join(lines)


def describe(data: Any, keywords: Mapping[str, Any]) -> Description:
    for name in sorted(keywords.keys() - DESCRIPTION_OPTIONS.keys()):
        raise InputError(
            f"describe has no setting {name!r}. There are {', '.join(DESCRIPTION_OPTIONS)}."
        )
    asked = {"min_count": 1, "max_length": 2, "max_results": _MOST_ITEMSETS}
    with started(data, ItemsetRequest.of({**keywords, **asked}), says_reading=False) as run:
        account, dictionary = run.blocks.account, run.blocks.dictionary
        codes = np.lexsort((dictionary.value_of, -dictionary.counts))[:_ITEMS]
        items = dictionary.values.take(arrays.to_arrow(dictionary.value_of[codes]))
        # Small inputs have the same count at several supports, and only the highest is shown.
        counts = {
            ItemsetQuery(min_support=support).min_count_in(account.baskets): support
            for support in reversed(_SUPPORTS)
        }
        return Description(
            summary=str(account),
            reading=account.to_record(items),
            first_baskets=first_baskets(run.engine, run.blocks, _BASKETS),
            commonest=dict(zip(items.to_pylist(), dictionary.counts[codes].tolist(), strict=True)),
            supports=[_passing(run, support, n) for n, support in reversed(counts.items())],
        )


def _passing(run: Run, support: float, min_count: int) -> Passing:
    dictionary = run.blocks.dictionary
    items = len(dictionary) - dictionary.first_with(min_count)
    if items < 2:
        return Passing(support, min_count, items, 0)
    run.min_count = min_count
    searched = search_job(run)
    run.engine.drop(searched.dataset)
    pairs = int(searched.by_length[2:].sum()) if searched.is_whole else None
    return Passing(support, min_count, items, pairs)
