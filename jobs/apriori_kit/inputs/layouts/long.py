"""The loading job for long tables, which have a row for each basket and item.

A mapper sends each row to the reducer that a hash of the row's key picks, and the reducer compares
the keys themselves. Adjacent rows with the same key are sent as one segment. An item is sent as a
code, and its value is sent to each reducer only once.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array, Lists
from apriori_kit.concurrency import progress
from apriori_kit.engines.contract import Batch, Side
from apriori_kit.errors import BudgetError, InputError
from apriori_kit.inputs import cells
from apriori_kit.inputs.batches import LABELS, BlockSummary
from apriori_kit.inputs.blocks import apply
from apriori_kit.inputs.coder import Coder
from apriori_kit.inputs.layouts.segments import Segments, gather
from apriori_kit.inputs.table import Reader
from apriori_kit.kernels.codes import NO_CODE
from apriori_kit.kernels.loading import dictionary
from apriori_kit.options.naming import option
from apriori_kit.options.sizes import format_size
lazy from apriori_kit.inputs.preparing.labels import LabelTally

_SEGMENTS, _NEW_ITEMS = "segments", "new items"
# A mapper collects this many rows for each reducer before it sends, to avoid small batches.
_ROWS_A_REDUCER = 1 << 17
_MOST_ROWS = 1 << 19


class Columns(NamedTuple):
    """The names of the columns that a mapper reads, in their order. The label comes last."""

    table: str
    keys: Sequence[str]
    items: Sequence[str]
    has_label: bool


def send_rows(
    read: Reader, columns: Columns, reducers: int, part: int, batches: Iterator[Batch], side: Side
) -> Iterator[tuple[int, Batch]]:
    """The mapper."""
    about = f"In {columns.table}, the key {' or '.join(columns.keys)}"
    sender, tally = _Sender(about, reducers), LabelTally() if columns.has_label else None
    for rows in filter(len, read(part, batches)):
        keys, values = rows.columns[: len(columns.keys)], rows.columns[len(columns.keys) :]
        if tally:
            tally.add(*values)
        if len(columns.items) == 1:
            sender.add(keys, values[0])
        else:
            for name, items in zip(columns.items, values, strict=True):
                sender.add(keys, _with_column_name(name, items))
        if sender.rows >= min(_ROWS_A_REDUCER * reducers, _MOST_ROWS):
            yield from sender.send()
    yield from sender.send()
    for batch in tally.batches() if tally else ():
        yield part % reducers, batch


def join_rows(memory: int, part: int, batches: Iterator[Batch], side: Side) -> Iterator[Batch]:
    """The reducer, which joins the segments of each key into a basket."""
    items, keys = Coder(), Coder(slots_a_value=2)
    recode, held, size = np.empty(0, np.uint32), [], 0
    for batch in batches:
        if batch.name == LABELS:
            yield batch
            continue
        if batch.name == _NEW_ITEMS:
            # Each mapper sends a code's item before it uses the code, so one table serves them all.
            theirs = batch["code"]
            recode = np.pad(recode, (0, max(0, int(theirs[-1]) + 1 - len(recode))))
            recode[theirs] = items.encode(batch.rows["item"])
            continue
        offsets, codes = batch.lists("codes")
        lengths = np.diff(offsets).view(np.uint32)
        codes = apply(recode, codes[offsets[0] : offsets[-1]])
        held.append(Segments(keys.encode(batch.rows["key"]), lengths, codes))
        size += 2 * (codes.nbytes + lengths.nbytes)
        if size + sum(array.nbytes for array in keys.arrays) > memory:
            raise BudgetError(
                f"Putting the rows into baskets needs over {format_size(memory)} in one task",
                f"Use more {option('maps')}, or more {option('memory')}",
            )
        progress.advance()
    baskets = len(keys)
    del keys
    summary = BlockSummary(part)
    yield from summary.add_with_repeats(*gather(held, baskets), known_items=len(items))
    yield from summary.finish(items.values())


class _Sender:
    def __init__(self, about: str, reducers: int) -> None:
        self.rows = 0
        self._about, self._reducers = about, reducers
        self._items = Coder()
        self._keys: list[pa.Array] = []
        self._segments: list[Segments] = []
        # Each reducer has a bit for each item, which is set once the item's value has been sent.
        self._sent: dict[int, Array] = defaultdict(lambda: np.zeros(1, np.uint8))

    def add(self, key_columns: Sequence[pa.Array], items: pa.Array) -> None:
        columns, rows = [cells.plain(column) for column in key_columns], len(items)
        starts = _segment_starts(columns)
        bounds = np.append(starts, len(items))
        if cells.is_list(items.type):
            sizes = cells.list_lengths(items)
            bounds, items = np.append(0, np.cumsum(sizes))[bounds], items.flatten()
        codes, lengths = self._items.encode(items), np.diff(bounds).astype(np.uint32)
        if len(starts) < rows:
            columns = [column.take(arrays.to_arrow(starts)) for column in columns]
        keys = _as_keys(columns)
        if keys.null_count:
            has_key = cells.flags(pc.is_valid(keys))
            is_kept = np.repeat(has_key, lengths)
            self._refuse_keyless(codes[~is_kept])
            keys, lengths, codes = keys.drop_null(), lengths[has_key], codes[is_kept]
        if len(keys):
            hashes = np.empty(len(keys), np.uint64)
            dictionary.hash_texts(*cells.as_bytes(keys), hashes)
            targets = ((hashes >> 32) * self._reducers >> 32).astype(np.uint32)
            self._keys.append(keys)
            self._segments.append(Segments(targets, lengths, codes))
            self.rows += rows

    def send(self) -> Iterator[tuple[int, Batch]]:
        if not self._keys:
            return
        keys, values = pa.concat_arrays(self._keys), self._items.values()
        targets = np.concatenate([each.groups for each in self._segments]).astype(np.uint16)
        lengths = np.concatenate([each.lengths for each in self._segments])
        order = np.argsort(targets, kind="stable")
        firsts = np.searchsorted(targets[order], np.arange(self._reducers + 1))
        offsets, codes = gather(self._segments, self._reducers)
        self._keys, self.rows = [], 0
        for reducer in np.flatnonzero(np.diff(firsts)).tolist():
            picked = order[firsts[reducer] : firsts[reducer + 1]]
            its_codes = arrays.copy(codes[offsets[reducer] : offsets[reducer + 1]])
            new = arrays.to_arrow(self._unsent(reducer, its_codes))
            for batch in Batch.of(_NEW_ITEMS, code=new, item=values.take(new)).slices():
                yield reducer, batch
            ends = np.zeros(len(picked) + 1, np.int32)
            np.cumsum(lengths[picked], out=ends[1:])
            its_keys = keys.take(arrays.to_arrow(picked))
            for batch in Batch.of(_SEGMENTS, key=its_keys, codes=Lists(ends, its_codes)).slices():
                yield reducer, batch

    def _unsent(self, reducer: int, codes: Array) -> Array:
        was_sent = np.unpackbits(self._sent[reducer], count=len(self._items) + 1).view(bool)
        if was_sent[:-1].all():
            return codes[:0]
        is_sent = was_sent.copy()
        is_sent.put(codes, True, mode="clip")
        is_sent[-1] = False  # NO_CODE was clipped to this last position.
        self._sent[reducer] = np.packbits(is_sent)
        return np.flatnonzero(is_sent & ~was_sent)

    def _refuse_keyless(self, codes: Array) -> None:
        """Refuses items with no key, because a table may give each key only on its first row."""
        if len(keyless := codes[codes != NO_CODE]):
            item = cells.shown(self._items.values()[int(keyless[0])])
            raise InputError(
                f"{self._about} is empty in a row with the item {item!r}. "
                "Fill it in, or remove such rows."
            )


def _with_column_name(name: str, items: pa.Array) -> pa.Array:
    """Items from several columns are `column=value`, so that product 7 is not aisle 7."""
    if not cells.is_list(items.type):
        return cells.as_attributes(name, items)
    lists = items.cast(pa.large_list(items.type.value_type))
    return pa.LargeListArray.from_arrays(lists.offsets, cells.as_attributes(name, lists.values))


def _segment_starts(columns: Sequence[pa.Array]) -> Array:
    """The rows whose key differs from that of the row above."""
    continues = np.ones(len(columns[0]), bool)
    continues[0] = False
    for column in columns:
        if column.null_count == len(column):
            return np.arange(len(column))
        continues[1:] &= cells.flags(pc.equal(column[1:], column[:-1]))
    return np.flatnonzero(~continues)


def _as_keys(columns: Sequence[pa.Array]) -> pa.Array:
    """Each row's key as one value, which is null if any of the key's columns is empty."""
    if len(columns) == 1 and not cells.is_text(columns[0].type):
        return columns[0]
    if len(columns) == 1 and cells.is_trimmed(columns[0]):
        return columns[0].cast(pa.binary())
    texts = [cells.as_text(column) for column in columns]
    if len(texts) > 1:
        # With the lengths in front, no two keys are spelled alike.
        lengths = [pc.binary_length(text).cast(text.type) for text in texts[:-1]]
        texts = [pc.binary_join_element_wise(*lengths, *texts, arrays.text(":"))]
    return texts[0].cast(pa.binary())
