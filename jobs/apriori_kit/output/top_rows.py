"""The top rows of a result, for the views that cannot show them all."""

import math
from typing import Any

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.answers.decoder import Columns, Decoder
from apriori_kit.output.explanations import noun_of


class TopRows:
    """Keeps the first rows of a sorted stream, or the best rows of an unsorted one.

    `pick` is thread-safe; `add` is not.
    """

    def __init__(self, decoder: Decoder, most: int) -> None:
        self.decoder, self.most = decoder, most
        self._is_sorted = decoder.notes.order is not None
        self.order = decoder.notes.order or decoder.form.ranked_by[0]
        self._held: list[pa.RecordBatch] = []
        self._floor = -math.inf  # A row whose first sort key is below this cannot be a top row.
        self.total = 0

    def pick(self, columns: Columns) -> tuple[pa.RecordBatch, int]:
        """The top rows among some rows, and how many rows there were. Pass that to `add`."""
        rows = self.decoder.batch(columns)
        return self._top(rows), len(rows)

    def add(self, picked: tuple[pa.RecordBatch, int]) -> None:
        if len(picked[0]):
            self._held.append(picked[0])
        self.total += picked[1]
        if sum(map(len, self._held)) >= 2 * self.most:
            self._held = [self._top(pa.concat_batches(self._held))]
            self._floor = self._held[0][self.order][-1].as_py()

    def rows(self) -> list[dict[str, Any]]:
        return self._top(pa.concat_batches(self._held)).to_pylist() if self._held else []

    def caption(self) -> str:
        facts = self.decoder.facts
        answer = (
            f"{self.total:,} {noun_of(self.decoder)} with a count of at least {facts.min_count:,} "
            f"in {facts.baskets:,} baskets"
        )
        if self.total > self.most:
            return f"The top {self.most:,} by {self.order}, of {answer}."
        return f"{answer}, sorted by {self.order}." if self.total > 1 else f"{answer}."

    def _top(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        if self._is_sorted:
            return rows.slice(0, self.most)
        keys = [-arrays.to_numpy(rows[name]) for name in self.decoder.form.ranked_by]
        near = np.flatnonzero(keys[0] <= -self._floor)
        if len(near) > self.most:
            near = np.flatnonzero(keys[0] <= np.partition(keys[0], self.most)[self.most])
        order = near[np.lexsort([key[near] for key in reversed(keys)])[: self.most]]
        return rows.take(arrays.to_arrow(order))
