"""Chooses a table's layout and the columns to read, or says which options are needed."""

import re
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit.errors import InputError
from apriori_kit.inputs import cells
from apriori_kit.inputs.detect.sample import ITEM_NAME, KEY_NAME, SEPARATORS, TRUTHS
from apriori_kit.inputs.table import Table, listed
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading

_INDEX_NAME = re.compile(r"|Unnamed: \d+|__index_level_\d+__")


class Layout(NamedTuple):
    name: str  # This is one of the four public layouts, or `lists` for baskets in one column.
    columns: list[int]  # These hold the items.
    separator: str = ""  # This stands between the items of a list that is written as text.
    keys: tuple[int, ...] = ()


def choose(table: Table, reading: Reading) -> Layout:
    if reading.item is not None and reading.layout in ("one-hot", "attributes"):
        raise InputError(
            f"{option(layout=reading.layout)} takes its items from every column. "
            f"Leave out {option('item')}."
        )
    keys = list(dict.fromkeys(map(table.find, reading.basket)))
    # A tuple may be one column's name, in a pandas frame with several levels of names.
    is_one_name = isinstance(reading.item, tuple) and reading.item in table.labels
    items = list(
        dict.fromkeys(map(table.find, [reading.item] if is_one_name else reading.item_columns))
    )
    item = items[0] if items else None
    if {*items} & {*keys}:
        raise InputError(
            f"{option('basket')} and {option('item')} both name {reading.item}. Name two columns."
        )
    if reading.layout in (None, "long") and keys and item is not None:
        return Layout("long", items, keys=tuple(keys))
    if reading.layout == "long":
        raise _not_evident(table, reading)
    if item is not None:
        column = table.head()[item]
        if cells.is_list(column.type):
            return Layout("lists", [item])
        if reading.layout is None or not cells.is_text(cells.value_type(column.type)):
            raise _not_evident(table, reading)
        return Layout("lists", [item], _list_separator(table.name, reading.item, column))

    indexes = {at for at, label in enumerate(table.labels) if _INDEX_NAME.fullmatch(str(label))}
    if reading.layout == "baskets":  # A header often names only the first of a basket's cells.
        indexes = {at for at in indexes if at == 0 or str(table.labels[at]).startswith("__")}
    columns = sorted(set(range(len(table.labels))) - indexes - set(keys))
    if not columns:
        raise InputError(f"{table.name} has no named column to take items from.")
    if reading.layout in ("one-hot", "attributes"):
        return Layout(reading.layout, columns)
    if reading.layout is None and table.is_one_hot():
        return Layout("one-hot", columns)
    head = table.head()
    lists = [at for at in columns if cells.is_list(head[at].type)]
    if len(lists) > 1:
        names = listed([table.labels[at] for at in lists])
        raise InputError(
            f"{table.name} has lists in the columns {names}. Name one with {option('item')}."
        )
    if lists:
        return Layout("lists", lists)
    if reading.layout == "baskets":
        return Layout("baskets", columns)
    if all(_is_flags(values) for _, values in cells.joined_by_type([head[at] for at in columns])):
        return Layout("one-hot", columns)
    if not keys and _is_bare_baskets(table, head):
        return Layout("baskets", columns)
    raise _not_evident(table, reading)


def _list_separator(name: str, label: object, column: pa.Array) -> str:
    texts = [str(cells.shown(cell, most=None)) for cell in cells.as_text(column).drop_null()]
    marks = [mark for mark in SEPARATORS if any(mark in text for text in texts)]
    marks = marks if texts else [","]  # With no text to split, any separator will do.
    if len(marks) != 1 or any(text.startswith(("[", "{")) for text in texts):
        raise InputError(
            f"Cannot tell how the column {label!r} of {name} lists its items. Put just one of "
            "comma, semicolon, tab and bar between them, with no brackets around."
        )
    return marks[0]


def _is_flags(column: pa.Array) -> bool:
    """Whether the values are 0/1 or true/false. A `yes` or an `f` may be an attribute's value."""
    if column.type == pa.bool_():
        return True
    if pa.types.is_nested(column.type) or "binary" in str(column.type):
        return False
    words = (word.lower() for word in pc.unique(cells.as_text(column)).drop_null().to_pylist())
    return all(word in ("true", "false") or (word in TRUTHS and word[0] in "01") for word in words)


def _is_bare_baskets(table: Table, head: list[pa.Array]) -> bool:
    """Whether the columns are numbered and hold only text, as pandas makes from lists of words."""
    return len(head) > 1 and all(
        label == at and (cells.is_text(column.type) or column.null_count == len(column))
        for at, (label, column) in enumerate(zip(table.labels, head, strict=True))
    )


def _not_evident(table: Table, reading: Reading) -> InputError:
    def guess(given: object, pattern: str) -> object:
        names = [str(label) for label in table.labels]
        fits = (n for word in pattern.split("|") for n in names if re.search(word, n, re.I))
        return given if given is not None else next(fits, "COLUMN")

    keys = [guess(key, KEY_NAME) for key in reading.basket or [None]]
    flags = option(basket=keys if len(keys) > 1 else keys[0], item=guess(reading.item, ITEM_NAME))
    others = (
        ""
        if reading.layout == "long"
        else f", or else {option('layout')} one-hot, attributes or baskets"
    )
    return InputError(
        f"{table.name} is a table with the columns {listed(table.labels)}.\n"
        f"Say how it holds its baskets: {flags} if it has a row for each item{others}."
    )
