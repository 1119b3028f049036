"""Finds the columns that a table's layout reads. A table in any format comes through here."""

import re
from typing import NamedTuple

import pyarrow as pa

from apriori_kit.errors import InputError
from apriori_kit.inputs import cells
from apriori_kit.inputs.detect import readings
from apriori_kit.inputs.detect.sample import INDEX_NAME, LIST, SEPARATORS, Sample, are_flags
from apriori_kit.inputs.table import Table, listed
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.written import Notation, in_brackets


class Layout(NamedTuple):
    name: str  # This is one of the four public layouts, or `lists` for baskets in one column.
    columns: list[int]  # These hold the items.
    keys: list[int]
    notation: Notation | None = None  # This says how a column of text lists its items.


def choose(table: Table, reading: Reading) -> Layout:
    if reading.item is not None and reading.layout in ("one-hot", "attributes"):
        raise InputError(
            f"{option(layout=reading.layout)} takes its items from every column. "
            f"Leave out {option('item')}."
        )
    keys = list(dict.fromkeys(map(table.find, reading.basket)))
    # A tuple may be one column's name, in a pandas frame with several levels of names.
    is_one_name = isinstance(reading.item, tuple) and reading.item in table.labels
    named = [reading.item] if is_one_name else reading.item_columns
    items = list(dict.fromkeys(map(table.find, named)))
    for both in {*items} & {*keys}:
        raise InputError(
            f"{option('basket')} and {option('item')} both name {table.labels[both]}. "
            "Name two columns."
        )
    if reading.layout in (None, "long") and keys and items:
        return Layout("long", items, keys)
    if reading.layout == "long":
        raise _unclear(table, reading)
    if len(items) > 1 and reading.layout:
        return Layout("baskets", items, keys)
    if items:
        column = table.head()[items[0]]
        if cells.is_list(column.type) and len(items) == 1:
            return Layout("lists", items, keys)
        if reading.layout is None or not cells.is_text(cells.value_type(column.type)):
            raise _unclear(table, reading)
        return Layout("lists", items, keys, _notation(table.name, table.labels[items[0]], column))

    indexes = {at for at, label in enumerate(table.labels) if re.fullmatch(INDEX_NAME, str(label))}
    if reading.layout == "baskets":  # A header often names only the first of a basket's cells.
        indexes = {at for at in indexes if at == 0 or str(table.labels[at]).startswith("__")}
    columns = sorted(set(range(len(table.labels))) - indexes - {*keys, *table.remarks})
    if not columns:
        raise InputError(f"{table.name} has no named column to take items from.")
    if reading.layout in ("one-hot", "attributes"):
        return Layout(reading.layout, columns, keys)
    if reading.layout is None and table.is_one_hot():
        return Layout("one-hot", columns, keys)
    head = table.head()
    lists = [at for at in columns if cells.is_list(head[at].type)]
    if len(lists) > 1:
        names = listed([table.labels[at] for at in lists])
        raise InputError(
            f"{table.name} has lists in the columns {names}. Name one with {option('item')}."
        )
    if lists or reading.layout == "baskets":
        return Layout("lists" if lists else "baskets", lists or columns, keys)
    joined = cells.joined_by_type([head[at] for at in columns])
    if all(values.type == pa.bool_() or are_flags(_texts(values)) for _, values in joined):
        return Layout("one-hot", columns, keys)
    if not keys and _is_bare_baskets(table, head):
        return Layout("baskets", columns, keys)
    raise _unclear(table, reading)


def sample_of(table: Table) -> Sample:
    """The first rows as text. A partition column has one value, which stands for all."""
    columns = [_texts(column) for column in table.head()]
    rows = zip(*(column * len(columns[0]) for column in columns), strict=False)
    return Sample([*rows][: len(columns[0])], [str(label) for label in table.labels])


def _texts(column: pa.Array) -> list[str]:
    if pa.types.is_nested(column.type) or "binary" in str(column.type):
        return [str(value) for value in column.to_pylist()]
    texts = cells.as_text(column).view(pa.large_binary()).to_pylist()
    return [(text or b"").decode(errors="replace") for text in texts]


def _notation(name: str, label: object, column: pa.Array) -> Notation:
    texts = [*filter(None, _texts(column))]
    if texts and all(re.fullmatch(LIST, text) for text in texts):
        return in_brackets(texts)
    marks = [mark for mark in SEPARATORS if any(mark in text for text in texts)]
    if not marks and any(" " in text for text in texts):
        marks = [" "] if "".join(texts).replace(" ", "").isdigit() else [" ", ","]
    if len(marks) > 1 or any(text.startswith(("[", "{")) for text in texts):
        raise InputError(
            f"Cannot tell how the column {label!r} of {name} lists its items. Put just one of "
            "comma, semicolon, tab and bar between them, and brackets around all lists or none."
        )
    return Notation(marks[0] if marks else ",")


def _is_bare_baskets(table: Table, head: list[pa.Array]) -> bool:
    """Whether the columns are numbered and hold only text, as pandas makes from lists of words."""
    return len(head) > 1 and all(
        label == at and (cells.is_text(column.type) or column.null_count == len(column))
        for at, (label, column) in enumerate(zip(table.labels, head, strict=True))
    )


def _unclear(table: Table, reading: Reading) -> InputError:
    candidates = [fit.options for fit in readings.fitting(sample_of(table), reading)]
    cause = f"{table.name} is a table with the columns {listed(table.labels)}."
    error = readings.UnclearError(cause, candidates or [readings.BASKETS, {"layout": "attributes"}])
    error.reopen = lambda _: table.first_rows()
    return error
