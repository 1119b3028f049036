"""Says how an input was read: in one line for the user, and as data for the run record."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit.inputs.dictionary import Dictionary
from apriori_kit.inputs.table import listed
from apriori_kit.options.reading import Reading

LAYOUT_NAMES = {
    "baskets": "a basket a row",
    "long": "a long table",
    "one-hot": "a one-hot table",
    "attributes": "a table of attributes",
}
_MOST_COLUMNS = 1000  # A one-hot matrix may have millions, which the record does not list.


class How(NamedTuple):
    """What is known of a reading before the input is loaded."""

    layout: str
    keys: Sequence[str] = ()
    items: Sequence[str] = ()  # These columns hold the items. A file of lines has no columns.
    written: Mapping[str, Any] = {}  # This has such facts as a text file's separator.


@dataclass(frozen=True)
class Account:
    name: str
    how: How
    reading: Reading
    baskets: int
    dictionary: Dictionary
    labels: tuple[pa.Array, pa.Array] | None  # These are the codes, and what each is shown as.
    edges: Mapping[str, list[float]]
    unknown: Sequence[str]  # `exclude` names these, and the input lacks them.

    @property
    def base_name(self) -> str:
        """The input's name without its folders, and without a URI's query."""
        path = self.name.partition("?")[0] if "://" in self.name else self.name
        return re.split(r"[/\\]", path.rstrip("/\\"))[-1]

    @property
    def mean_size(self) -> float:
        return int(self.dictionary.counts.sum()) / self.baskets

    def to_record(self, shown: pa.Array) -> dict[str, Any]:
        """The reading as JSON values. Only the labels of the items in `shown` are listed."""
        how, reading = self.how, self.reading
        record = {"layout": how.layout, **how.written, "basket": [*how.keys]}
        record |= {"item": [*how.items[:_MOST_COLUMNS]], "baskets": self.baskets}
        record |= {"items": len(self.dictionary), "mean_basket_size": self.mean_size}
        if reading.where:
            record["where"] = [*reading.where]
        if reading.exclude:
            record["exclude"] = [str(item) for item in reading.exclude]
        if self.labels:
            is_shown = pc.is_in(self.labels[1], shown.cast(self.labels[1].type))
            codes, names = (each.filter(is_shown).to_pylist() for each in self.labels)
            record["label"] = str(reading.label)
            record["labels"] = dict(sorted(zip(codes, names, strict=True)))
        if reading.bins:
            record["bins"] = dict(sorted(self.edges.items()))
        return record

    def __str__(self) -> str:
        how, reading, written = self.how, self.reading, self.how.written
        separator = written.get("separator")
        details = {
            f"split at {'white space' if separator == ' ' else repr(separator)}": separator,
            "a header" if written.get("header") else "no header": "header" in written,
            f"padded with {written.get('padding')}": written.get("padding"),
            "a last row of totals left out": written.get("totals"),
            "quantities": written.get("quantities"),
            f"key {listed(how.keys)}": how.keys,
            f"items in {listed(how.items, most=4)}": how.items,
            f"named by {reading.label}": self.labels,
            f"ranges for {listed(sorted(self.edges), most=4) or 'no column'}": reading.bins,
            f"where {' and '.join(reading.where)}": reading.where,
            f"without {listed(reading.exclude or (), most=4)}": reading.exclude,
        }
        said = "; ".join(text for text, applies in details.items() if applies)
        return (
            f"{self.name} was read as {LAYOUT_NAMES[how.layout]} ({said}): "
            f"{_counted(self.baskets, 'basket')}, {_counted(len(self.dictionary), 'item')}, "
            f"mean basket size {self.mean_size:.1f}."
        )


def as_set(basket: Sequence[object], most: int = 6) -> str:
    """A basket for a message. An item with a comma is quoted, so that it shows as one item."""
    items = [repr(item) if "," in str(item) else item for item in basket]
    return f"{{{listed(items, most=most)}}}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
