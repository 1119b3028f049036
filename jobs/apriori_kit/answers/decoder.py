"""Turns an answer's compact rows into Arrow rows.

Inside an answer, an item is a *label*: its place in the sorted values of the frequent items.
"""

import json
from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.answers.families import Chunk
from apriori_kit.arrays import Array, Lists
from apriori_kit.errors import InputError
from apriori_kit.kernels.answers import families
from apriori_kit.kernels.answers.measures import MEASURES
from apriori_kit.kernels.loading import dictionary
from apriori_kit.options.values import is_collection
lazy from apriori_kit.inputs.preparing.items import as_read

FORMAT_VERSION = 1
METADATA_KEY = b"apriori_kit"
NOTES_KEY = b"apriori_kit.notes"

# Some rows of a result, column by column. The lists hold labels.
type Columns = Mapping[str, Lists | Array]


class Form(NamedTuple):
    """The columns of itemsets or of rules: the lists of items, `count`, and then the measures."""

    noun: str
    lists: tuple[str, ...]
    measures: tuple[str, ...]
    ranked_by: tuple[str, ...]  # the sort keys of a view that shows only the top rows
    line: str  # the template of a line in a .txt file

    @property
    def numbers(self) -> tuple[str, ...]:
        return ("count", *self.measures)


ITEMSETS = Form("itemsets", ("items",), ("support",), ("count",), "{items} ({count})")
RULES = Form(
    "rules",
    ("antecedent", "consequent"),
    (*MEASURES, "p_value", "p_adjusted"),
    ("leverage", "confidence", "count"),
    "{antecedent} => {consequent} ({count}, {confidence}, {lift})",
)


@dataclass(frozen=True)
class Facts:
    """How an answer was mined. A saved file holds these beside its rows."""

    baskets: int
    min_count: int
    kind: str
    min_length: int
    max_length: int | None


@dataclass(frozen=True)
class Notes:
    """What a reader should know of an answer beside its facts. A file may have none of these."""

    source: str | None = None  # the name of the input, without its folders
    reading: dict[str, Any] = field(default_factory=dict)  # how the input became baskets
    filters: dict[str, Any] = field(default_factory=dict)  # the options that chose the rows
    order: str | None = None  # the column that the rows are sorted by, if they are sorted
    rules_tested: int | None = None  # the number of rules that `p_adjusted` corrects for


class Decoder:
    """Puts the items' values in the place of their labels, and finds the label of a value."""

    def __init__(
        self, values: pa.Array, facts: Facts, form: Form = ITEMSETS, notes: Notes | None = None
    ) -> None:
        self.values = values.cast(pa.string()) if values.type == pa.large_string() else values
        self.facts, self.form, self.notes = facts, form, notes or Notes()
        columns = dict.fromkeys(form.lists, pa.list_(self.values.type)) | {"count": pa.int64()}
        about = {"format_version": FORMAT_VERSION, "holds": form.noun, **asdict(facts)}
        self.schema = pa.schema(
            columns | dict.fromkeys(form.measures, pa.float64()),
            {
                METADATA_KEY: json.dumps(about),
                NOTES_KEY: json.dumps(asdict(self.notes), default=str),
            },
        )

    def replace(
        self, *, facts: Facts | None = None, form: Form | None = None, notes: Notes | None = None
    ) -> Decoder:
        """A decoder of the same values, for other rows."""
        return Decoder(self.values, facts or self.facts, form or self.form, notes or self.notes)

    def columns(self, chunk: Chunk) -> Columns:
        counts, supports = (arrays.empty(len(chunk.counts), t) for t in (np.int64, np.float64))
        counts[:] = chunk.counts
        np.divide(chunk.counts, self.facts.baskets, out=supports)
        return {"items": chunk.items, "count": counts, "support": supports}

    def batch(self, columns: Columns) -> pa.RecordBatch:
        decoded = [
            with_values(column, self.values)
            if isinstance(column, Lists)
            else arrays.to_arrow(column)
            for column in map(columns.__getitem__, self.schema.names)
        ]
        return pa.RecordBatch.from_arrays(decoded, schema=self.schema)

    def digest(self, chunk: Chunk) -> Array:
        """A 128-bit checksum, as two words. The chunks' digests add up to the whole answer's."""
        sums = np.zeros(2, np.uint64)
        families.digest(*chunk.items, chunk.counts, self._hashes, sums)
        return sums

    def label_of(self, item: object) -> int | None:
        """The item's label, or None if it is not frequent.

        It is looked up by its value, and then by its spelling, because a command line gives even
        a number as text. A code finds the name that it is shown by, and a number finds its range.
        """
        value = item.item() if isinstance(item, np.generic) else item
        keys = (value, str(item), str(item).strip()) if isinstance(value, Hashable) else ()
        label = next((self._labels[key] for key in keys if key in self._labels), None)
        if label is None and is_collection(item):
            raise InputError(f"An item is text or a number, and {item!r:.60} is a collection.")
        if label is None and self.notes.reading.keys() & {"labels", "bins"}:
            return self._labels.get(as_read(str(item).strip(), self.notes.reading))
        return label

    def in_other_case(self, item: object) -> str | None:
        """The frequent item that differs from this one only in letter case, if there is one."""
        return self._by_folded.get(str(item).strip().casefold())

    @cached_property
    def spellings(self) -> list[str]:
        return [str(value) for value in self.values.to_pylist()]

    @cached_property
    def _labels(self) -> dict[object, int]:
        forms = self.spellings, self.values.to_pylist()
        return {key: label for keys in forms for label, key in enumerate(keys)}

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {spelling.casefold(): spelling for spelling in self.spellings}

    @cached_property
    def _hashes(self) -> Array:
        pool, ends = arrays.as_pool(arrays.texts(self.spellings), slack=dictionary.SLACK)
        hashes = np.empty(len(self.values), np.uint64)
        dictionary.hash_texts(pool, ends, hashes)
        return hashes


def with_values(lists: Lists, values: pa.Array) -> pa.Array:
    items = pc.take(values, arrays.to_arrow(lists.values), boundscheck=False)
    return arrays.to_arrow(Lists(lists.offsets, items))
