"""Applies `label`, `bins` and `exclude` to the items that the loading tasks have met."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.inputs import cells
from apriori_kit.inputs.preparing import bins, labels
from apriori_kit.options.reading import Reading


class Prepared(NamedTuple):
    items: pa.Array  # An excluded item is null.
    codes: pa.Array | None  # With `label`, these are the items as the input writes them.
    edges: dict[str, list[float]]
    unknown: list[str]  # `exclude` names these, and the input lacks them.


def prepare(
    reading: Reading,
    items: pa.Array,
    counts: Array,
    names: pa.Array | None,
    columns: Sequence[str],
) -> Prepared:
    """`names` has each item's commonest label, and `columns` are those that hold the items."""
    codes, edges = None, dict[str, list[float]]()
    spellings = [cells.as_text(items)]
    if names is not None:
        codes = spellings[0]
        items = labels.as_shown(codes, names)
        spellings += [names, items]
    if reading.bins:
        items, edges = bins.cut(items, counts, columns, reading.bins)
        spellings.append(items)
    given = arrays.texts([str(item).strip() for item in reading.exclude or ()])
    excluded = cells.with_plain_booleans(given) if items.type == pa.bool_() else given
    for texts in spellings:
        items = cells.without(items, pc.is_in(texts, excluded))
    unknown = given.filter(pc.invert(pc.is_in(excluded, pa.concat_arrays(spellings))))
    return Prepared(items, codes, edges, unknown.to_pylist())


def as_read(item: str, how: Mapping[str, Any]) -> str | None:
    """The item that a code or a number in later data stands for, given a saved `reading`."""
    column, _, value = item.rpartition("=")
    if edges := how.get("bins", {}).get(column):
        return bins.item_for(column, value, edges)
    return how.get("labels", {}).get(item)  # type: ignore[no-any-return]
