"""From a one-hot frame to a frame of itemsets."""

from typing import Any

import numpy as np
import pandas as pd

from apriori_kit.errors import InputError
from apriori_kit.mining.itemsets import mine_itemsets
from apriori_kit.mining.outputs import Outputs
from apriori_kit.mining.request import ItemsetRequest
from apriori_kit.mlxtend.frames import (
    BASKETS,
    check_room_for_sets,
    in_mlxtends_words,
    refuse_other_cells,
    refuse_unknown_cells,
    without_collecting,
)


def apriori(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """The frequent itemsets of a one-hot frame, with the columns `support` and `itemsets`."""
    threads = n_jobs if n_jobs and n_jobs > 0 else None
    return _mine(df, use_colnames, min_support=min_support, max_length=max_len, threads=threads)


def fpgrowth(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """The same itemsets as `apriori` gives."""
    refuse_unknown_cells(df, null_values)
    return _mine(df, use_colnames, min_support=min_support, max_length=max_len)


def hmine(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """The same itemsets as `apriori` gives."""
    return apriori(df, min_support, use_colnames, max_len)


def fpmax(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: int | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """The maximal itemsets of a one-hot frame: those that no frequent itemset contains."""
    refuse_unknown_cells(df, null_values)
    return _mine(df, use_colnames, min_support=min_support, max_length=max_len, kind="maximal")


def _mine(df: pd.DataFrame, use_colnames: bool, **settings: Any) -> pd.DataFrame:
    """The rows come by length and then by the columns' order, as from mlxtend's `apriori`."""
    if not isinstance(df, pd.DataFrame):
        raise InputError(
            f"The baskets must be a pandas DataFrame, not a {type(df).__name__}. "
            "apriori_kit.itemsets takes lists and matrices too."
        )
    settings["max_length"] = settings["max_length"] or None
    sets: list[frozenset[Any]] = []
    supports = [np.zeros(0)]
    if df.size:
        by_position = df.copy(deep=False)  # `set_axis` would copy every cell
        by_position.columns = range(df.shape[1])
        try:
            with in_mlxtends_words():
                request = ItemsetRequest.of(settings | {"layout": "one-hot"})
                result = mine_itemsets(by_position, request, Outputs())
        except InputError:
            refuse_other_cells(df)  # its message names the caller's column, where ours has a number
            raise
        if result.decoder.notes.reading.get("quantities"):
            refuse_other_cells(df)
        catalogue = result.catalogue
        by_length = np.bincount(catalogue.lengths)
        check_room_for_sets(by_length, "itemsets")
        positions = np.array(catalogue.decoder.values.to_pylist(), int)
        names = np.fromiter(df.columns if use_colnames else range(df.shape[1]), object)[positions]
        for length in np.flatnonzero(by_length):
            numbers = np.flatnonzero(catalogue.lengths == length).astype(np.uint32)
            labels = catalogue.take(numbers).values.reshape(-1, length)
            order = np.lexsort(labels.T[::-1])
            with without_collecting():
                sets += map(frozenset, zip(*names[labels[order].T].tolist(), strict=True))
            supports.append(catalogue.counts[numbers[order]] / len(df))
    columns = {
        "support": np.concatenate(supports),
        "itemsets": np.fromiter(sets, object, len(sets)),
    }
    found = pd.DataFrame(columns, copy=False)
    found.attrs[BASKETS] = max(1, len(df))
    return found
