"""Finds the items that a query names, and says where in a rule each item may stand."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
lazy import difflib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.answers.decoder import Decoder
from apriori_kit.arrays import Array
from apriori_kit.errors import InputError
from apriori_kit.inputs.input_warnings import likewise
from apriori_kit.kernels.answers.rules import (
    IN_ANTECEDENT,
    IN_CONSEQUENT,
    ON_EITHER_SIDE,
    REQUIRED,
)
from apriori_kit.options.naming import option
from apriori_kit.options.query import RuleQuery

log = logging.getLogger(__name__)

NOT_FREQUENT = "is not a frequent item"
_COLUMNS_SHOWN = 8


@dataclass(frozen=True)
class Sides:
    """The item `values[i]` has the bits `flags[i]`, which the rules' kernel defines.

    `required` is how many items a rule must contain. It counts those that `values` lacks too.
    """

    values: pa.Array
    flags: Array
    required: int

    @classmethod
    def of(cls, query: RuleQuery, decoder: Decoder, absent: str = NOT_FREQUENT) -> Self:
        """`absent` completes the warning about a named item that the decoder lacks."""
        flags = np.full(len(decoder.values), ON_EITHER_SIDE, np.uint8)
        for side, items in (IN_ANTECEDENT, query.antecedent), (IN_CONSEQUENT, query.consequent):
            if items is not None:
                flags[~named(items, decoder, absent)[0]] &= ON_EITHER_SIDE ^ side
        if query.consequent_column is not None:
            flags[~_of_column(query.consequent_column, decoder)] &= IN_ANTECEDENT
        is_required, required = named(query.contains or (), decoder, absent)
        flags[is_required] |= REQUIRED
        return cls(decoder.values, flags, required)

    def having(self, bit: int) -> Array:
        return np.asarray(self.flags & bit > 0)

    def among(self, values: pa.Array) -> Sides:
        """The same for some of the values, such as the frequent ones."""
        if (self.flags == ON_EITHER_SIDE).all():
            return Sides(values, np.full(len(values), ON_EITHER_SIDE, np.uint8), self.required)
        places = arrays.to_numpy(pc.index_in(values, self.values))
        return Sides(values, self.flags[places], self.required)


def named(items: Iterable[object], decoder: Decoder, absent: str) -> tuple[Array, int]:
    """Returns whether each label is among `items`, and how many different items those are."""
    is_named, unknown = np.zeros(len(decoder.values), bool), []
    for item in items:
        if (label := decoder.label_of(item)) is None:
            unknown.append(item)
        else:
            is_named[label] = True
    if unknown:
        hint = nearest(unknown[0], decoder, " {!r} is.")
        log.warning("%r %s.%s%s", unknown[0], absent, hint, likewise(unknown[1:]))
    return is_named, int(is_named.sum()) + len(unknown)


def nearest(item: object, decoder: Decoder, sentence: str) -> str:
    """`sentence` with the item whose spelling is nearest, or nothing if none is near."""
    near = decoder.in_other_case(item) or _closest(str(item), decoder.spellings)
    return sentence.format(near) if near else ""


def _closest(text: str, spellings: Iterable[str]) -> str | None:
    by_folded = {spelling.casefold(): spelling for spelling in spellings}
    matches = difflib.get_close_matches(text.casefold(), by_folded, 1)
    return by_folded[matches[0]] if matches else None


def _of_column(column: str, decoder: Decoder) -> Array:
    """Whether each label comes from this column of a table, whose items are `column=value`."""
    is_of_column = np.array([each.startswith(f"{column}=") for each in decoder.spellings], bool)
    if is_of_column.any():
        return is_of_column
    columns = sorted({each.partition("=")[0] for each in decoder.spellings if "=" in each})
    if near := _closest(column, columns):
        way_out = f"Did you mean {near!r}?"
    elif columns:
        more = ", and more" * (len(columns) > _COLUMNS_SHOWN)
        way_out = f"They come from {', '.join(map(repr, columns[:_COLUMNS_SHOWN]))}{more}."
    else:
        way_out = f"Only a table that is read with {option(layout='attributes')} has such items."
    raise InputError(f"None of the items comes from a column {column!r}. {way_out}")
