"""The top rows of a result, for the views that cannot show them all."""

import math
from typing import Any

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.answers.decoder import Columns, Decoder


class TopRows:
    """Keeps the best rows of a stream. `pick` is thread-safe; `add` is not."""

    def __init__(self, decoder: Decoder, most: int) -> None:
        self.decoder, self._most = decoder, most
        self._held: list[pa.RecordBatch] = []
        self._floor = -math.inf  # a row whose first sort key is below this cannot be a top row
        self.total = 0

    def pick(self, columns: Columns) -> tuple[pa.RecordBatch, int]:
        """The best of some rows, and how many rows there were. Pass that to `add`."""
        rows = self.decoder.batch(columns)
        return self._top(rows), len(rows)

    def add(self, picked: tuple[pa.RecordBatch, int]) -> None:
        self._held.append(picked[0])
        self.total += picked[1]
        if sum(map(len, self._held)) >= 2 * self._most:
            self._held = [self._top(pa.concat_batches(self._held))]
            self._floor = self._held[0][self.decoder.form.ranked_by[0]][-1].as_py()

    def rows(self) -> list[dict[str, Any]]:
        return self._top(pa.concat_batches(self._held)).to_pylist() if self._held else []

    def caption(self) -> str:
        form, facts = self.decoder.form, self.decoder.facts
        noun = form.noun if facts.kind == "all" else f"{facts.kind} {form.noun}"
        shown = f"The top {self._most:,} by {form.ranked_by[0]}, of " * (self.total > self._most)
        return (
            f"{shown}{self.total:,} {noun} with a count of at least {facts.min_count:,} "
            f"in {facts.baskets:,} baskets."
        )

    def _top(self, rows: pa.RecordBatch) -> pa.RecordBatch:
        keys = [-arrays.to_numpy(rows[name]) for name in self.decoder.form.ranked_by]
        near = np.flatnonzero(keys[0] <= -self._floor)
        if len(near) > self._most:
            near = np.flatnonzero(keys[0] <= np.partition(keys[0], self._most)[self._most])
        order = near[np.lexsort([key[near] for key in reversed(keys)])[: self._most]]
        return rows.take(arrays.to_arrow(order))
