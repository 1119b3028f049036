"""Loaded baskets: where the engine keeps them, and how a block's codes map to the merged ones."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from apriori_kit import arrays
from apriori_kit.arrays import Array, Lists
from apriori_kit.engines.contract import Batch, Engine, Job, Side
from apriori_kit.inputs.account import Account
from apriori_kit.inputs.batches import BASKETS
from apriori_kit.inputs.dictionary import Dictionary
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.jit.instructions import LANES
from apriori_kit.kernels.store import HEADER, pack


@dataclass(frozen=True)
class Blocks:
    dataset: Any
    dictionary: Dictionary
    sizes: Mapping[int, int]  # Part p has `sizes[p]` baskets.
    by_length: Array  # `by_length[n]` baskets have n items.
    largest: int  # No part has more baskets and item occurrences together than this.
    # Each part has a table that maps its own codes to the dictionary's. The tables lie end to end
    # in `recodes`, and `spans[p]` gives the start and the end of part p's.
    recodes: Array
    spans: Array
    account: Account

    @property
    def baskets(self) -> int:
        return sum(self.sizes.values())

    def side(self, recode: Array | None = None) -> dict[str, Array]:
        """The side data for `recoding`. If given, `recode` maps the dictionary's codes further."""
        recodes = self.recodes if recode is None else apply(recode, self.recodes)
        return {"recodes": recodes, "spans": self.spans}

    def moving(self, starts: Array) -> Job:
        """The job that repartitions the baskets, so that block b begins at basket `starts[b]`."""
        firsts = dict(zip(self.sizes, np.cumsum([0, *self.sizes.values()]).tolist(), strict=False))
        side = self.side() | {"starts": starts}
        return Job("balance", BASKETS, partial(_move, firsts), _pass_on, len(starts) - 1, side)

    def moved(self, dataset: Any, starts: Array) -> Blocks:
        """The blocks that the job from `moving(starts)` has put into `dataset`."""
        sizes = np.diff(starts)
        mean_length = self.dictionary.counts.sum() / self.baskets
        return replace(
            self,
            dataset=dataset,
            sizes=dict(enumerate(sizes.tolist())),
            largest=int(sizes.max() * (1 + mean_length)),
            recodes=np.arange(len(self.dictionary), dtype=np.uint32),
            spans=np.tile([0, len(self.dictionary)], (len(sizes), 1)),
        )


def first_baskets(engine: Engine[Any], blocks: Blocks, most: int) -> list[list[Any]]:
    """The items of the first baskets of the first block that has any."""
    part, size = next((part, size) for part, size in blocks.sizes.items() if size)
    recode, dictionary, baskets = recoding(part, blocks.side()), blocks.dictionary, list[Any]()
    for batch in engine.stream(blocks.dataset, BASKETS):
        rows = batch.rows["items"][: min(most, size) - len(baskets)]
        offsets, codes = recoded(arrays.to_lists(rows), recode)
        items = dictionary.values.take(arrays.to_arrow(dictionary.value_of[codes]))
        baskets += arrays.to_arrow(Lists(offsets, items)).to_pylist()
        if len(baskets) == min(most, size):
            break
    return baskets


def recoding(part: int, side: Side) -> Array:
    """The table from a block's own codes to those of the job."""
    start, end = side["spans"][part] if part < len(side["spans"]) else (0, 0)
    return side["recodes"][start:end]


def apply(recode: Array, codes: Array) -> Array:
    """Returns `recode[codes]`, except that NO_CODE stays NO_CODE."""
    return np.append(recode, np.uint32(NO_CODE)).take(codes, mode="clip")


def recoded(baskets: Lists, recode: Array) -> Lists:
    """The baskets in the new codes, without the items that `recode` maps to NO_CODE."""
    offsets, codes = baskets
    codes, offsets = recode[codes[offsets[0] : offsets[-1]]], offsets - offsets[0]
    is_item = codes != NO_CODE
    return Lists(np.append(0, np.cumsum(is_item))[offsets].astype(np.int32), codes[is_item])


def to_store(baskets: Lists, recode: Array, shortest: int) -> Array:
    """Recodes and sorts baskets, and leaves out those with fewer than `shortest` items."""
    items = int(baskets.offsets[-1] - baskets.offsets[0])
    scratch = arrays.empty(min(items, len(recode)) + LANES + 1, np.uint32)
    store = arrays.empty(items + HEADER * len(baskets.offsets), np.uint32)
    size = pack(baskets.offsets, baskets.values, recode, shortest, scratch, store)
    return store[:size] if size * 2 > len(store) else arrays.copy(store[:size])


def _move(
    firsts: Mapping[int, int], part: int, batches: Iterator[Batch], side: Side
) -> Iterator[tuple[int, Batch]]:
    recode, starts, number = recoding(part, side), side["starts"], firsts.get(part, 0)
    for batch in batches:
        rows = Batch.of(BASKETS, items=recoded(batch.lists("items"), recode)).rows
        cuts = np.clip(starts - number, 0, len(rows))
        for block in np.flatnonzero(np.diff(cuts)).tolist():
            yield block, Batch(BASKETS, rows[cuts[block] : cuts[block + 1]])
        number += len(rows)


def _pass_on(part: int, batches: Iterator[Batch], side: Side) -> Iterator[Batch]:
    return batches
