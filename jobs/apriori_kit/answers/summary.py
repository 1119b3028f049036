"""The part of the run record that describes the answer."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from apriori_kit import arrays
from apriori_kit.answers.decoder import Decoder, Facts
from apriori_kit.answers.families import Chunk
from apriori_kit.arrays import Array


@dataclass
class Summary:
    """The size and the digest of some itemsets. Summaries of chunks add up to the answer's."""

    facts: Facts
    by_length: Array = field(default_factory=lambda: np.zeros(1))
    digest: Array = field(default_factory=lambda: np.zeros(2, np.uint64))

    @classmethod
    def of(cls, decoder: Decoder, chunk: Chunk) -> Summary:
        return cls(decoder.facts, np.bincount(np.diff(chunk.items.offsets)), decoder.digest(chunk))

    @property
    def itemsets(self) -> int:
        return int(self.by_length.sum())

    def add(self, other: Summary) -> None:
        self.by_length = arrays.add(self.by_length, other.by_length)
        self.digest += other.digest

    def to_record(self) -> dict[str, Any]:
        return {
            "baskets": self.facts.baskets,
            "min_count": self.facts.min_count,
            "itemsets": self.itemsets,
            "itemsets_by_length": {
                str(n): int(size) for n, size in enumerate(self.by_length) if size
            },
            "digest": "{:016x}{:016x}".format(*self.digest.tolist()),
        }
