"""From a frame of itemsets to a frame of rules."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd

from apriori_kit import arrays
from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import RULES, Decoder, Facts
from apriori_kit.answers.families import Chunk
from apriori_kit.answers.rule_rows import ANTECEDENT, BOTH, CONSEQUENT, measured
from apriori_kit.arrays import Array, Lists
from apriori_kit.errors import InputError, MissingSubsetError
from apriori_kit.mining.delivery import keep_rules
from apriori_kit.mining.request import RuleRequest
from apriori_kit.mining.rules import rule_rows_of
from apriori_kit.mlxtend.frames import (
    BASKETS,
    check_room_for_sets,
    in_mlxtends_words,
    refuse_unknown_cells,
    without_collecting,
)
from apriori_kit.options.sizes import machine_memory

METRICS = (
    *("antecedent support", "consequent support", "support", "confidence", "lift"),
    *("representativity", "leverage", "conviction", "zhangs_metric", "jaccard", "certainty"),
    "kulczynski",
)
_MOST_BASKETS = 2**31 - 1


def association_rules(
    df: pd.DataFrame,
    num_itemsets: int | None = 1,
    df_orig: pd.DataFrame | None = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = METRICS,
) -> pd.DataFrame:
    """The rules of a frame of itemsets whose `metric` is at least `min_threshold`."""
    refuse_unknown_cells(df_orig, null_values)
    if not {"support", "itemsets"} <= set(df.columns):
        raise InputError("The frame of itemsets needs the columns 'support' and 'itemsets'.")
    if df.empty:
        raise InputError("The frame of itemsets is empty. Lower min_support.")
    for name in {"support" if support_only else metric, *return_metrics} - set(METRICS):
        raise InputError(f"There is no metric {name!r}. Use {', '.join(METRICS)}.")
    with without_collecting():
        sets = np.fromiter(map(frozenset, df["itemsets"].to_numpy()), object, len(df))
        supports = df["support"].to_numpy(float)
        is_used = ~pd.Index(sets, dtype=object).duplicated(keep="last")
        if support_only or metric == "support":  # no rule has more support than its itemset
            is_used &= supports >= min_threshold
        sets, supports = sets[is_used], supports[is_used]
        if support_only:
            return _every_rule(sets, supports, return_metrics)
        baskets = df.attrs.get(BASKETS, 1)
        counts = np.rint(supports * baskets)
        if not np.array_equal(counts / baskets, supports):
            counts, baskets = supports, 1
        rules = _candidates(sets, supports, metric, min_threshold)
        both, left, right = (counts.take(rules[:, side]) for side in (BOTH, ANTECEDENT, CONSEQUENT))
        measures = {
            n.replace("_support", " support"): v
            for n, v in measured(both, left, right, baskets).items()
        }
        columns = {
            "antecedents": sets.take(rules[:, ANTECEDENT]),
            "consequents": sets.take(rules[:, CONSEQUENT]),
            **{name: measures[name] for name in return_metrics},
        }
        if not (passes := measures[metric] >= min_threshold).all():
            columns = {name: column[passes] for name, column in columns.items()}
        return pd.DataFrame(columns, copy=False)


def _candidates(sets: Array, supports: Array, metric: str, threshold: float) -> Array:
    """Every rule that may reach the threshold, and perhaps a few that just miss it.

    A frame has supports and no counts, so the search gets rounded counts and a lenient threshold.
    """
    if not ((supports > 0) & (supports <= 1)).all():
        raise InputError("Every support must be above 0 and at most 1.")
    counts = np.ceil(supports * _MOST_BASKETS).astype(np.uint32)
    lenient = max(0, threshold) * max(0, 1 - 4 / counts.min(initial=_MOST_BASKETS))
    offsets = np.append(0, np.cumsum(np.fromiter(map(len, sets), int, len(sets))))
    items = dict(zip(frozenset().union(*sets), itertools.count()))
    flat = map(items.__getitem__, itertools.chain.from_iterable(sets))
    labels = np.fromiter(flat, np.uint32, offsets[-1])
    facts = Facts(_MOST_BASKETS, 1, "all", 1, None)
    decoder = Decoder(arrays.to_arrow(np.arange(len(items))), facts, RULES)
    catalogue = Catalogue.of([Chunk(Lists(offsets, labels), counts)], decoder)
    request = RuleRequest.of(
        {
            "min_confidence": min(lenient, 1) if metric == "confidence" else 0,
            "min_lift": lenient if metric == "lift" else 0,
        }
    )
    with in_mlxtends_words():
        try:
            rows = rule_rows_of(catalogue, request)
        except MissingSubsetError as error:
            raise KeyError(f"{error} Use every itemset, or support_only=True.") from None
        batches = keep_rules(rows, request.query, machine_memory() // 2).batches
    return np.concatenate([np.empty((0, 3), np.uint32), *batches])


def _every_rule(sets: Array, supports: Array, metrics: Sequence[str]) -> pd.DataFrame:
    """Every rule of each itemset, with its support alone, so the frame may lack the subsets."""
    halves = np.fromiter((len(whole) // 2 for whole in sets), int, len(sets))
    rules_each = [2.0 ** min(len(whole), 999) - 2 for whole in sets]
    check_room_for_sets(np.bincount(halves, rules_each), "rules", sets_each=2)
    rows = [
        (antecedent, whole - antecedent, support)
        for whole, support in zip(sets, supports, strict=True)
        for size in range(1, len(whole))
        for antecedent in map(frozenset, itertools.combinations(whole, size))
    ]
    rules = pd.DataFrame(rows, columns=["antecedents", "consequents", "support"])
    return rules.reindex(
        columns=[*dict.fromkeys(["antecedents", "consequents", *metrics, "support"])]
    )
