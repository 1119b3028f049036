"""Writes results as Parquet, and reads them back from it."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from apriori_kit import arrays
from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import (
    FORMAT_VERSION,
    ITEMSETS,
    METADATA_KEY,
    NOTES_KEY,
    RULES,
    Decoder,
    Facts,
    Notes,
)
from apriori_kit.answers.families import Chunk, Families
from apriori_kit.answers.itemset_rows import ItemsetRows
from apriori_kit.answers.ranking import as_keys, from_keys
from apriori_kit.answers.results import ItemsetResult, RuleResult
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.arrays import Array, Lists
from apriori_kit.concurrency import parallel
from apriori_kit.errors import InputError
from apriori_kit.options.query import NO_LIMIT, Lengths
from apriori_kit.output.writer import Writer
from apriori_kit.storage import files
from apriori_kit.storage.failures import describe

_ROWS_A_TASK = 1 << 19
# These columns are read back. The others follow from them.
_NEEDED = {
    ITEMSETS.noun: ["items", "count"],
    RULES.noun: [
        *("antecedent", "consequent", "count", "antecedent_support", "consequent_support"),
        *("p_value", "p_adjusted"),
    ],
}


@contextmanager
def writing_parquet(stream: Any, decoder: Decoder) -> Iterator[Writer]:
    # Statistics of the lists of items would cost a fifth of the time, and prune nothing.
    with parquet.ParquetWriter(
        stream, decoder.schema, write_statistics=["count", "support"]
    ) as file:
        yield Writer(decoder.batch, file.write_batch)


def load(location: files.Location) -> ItemsetResult | RuleResult:
    try:
        with files.open_plain(location) as stream:
            file = parquet.ParquetFile(stream)
            metadata = file.schema_arrow.metadata or {}
            noun, facts = _facts(location, metadata)
            if lost := [name for name in _NEEDED[noun] if name not in file.schema_arrow.names]:
                raise InputError(f"{location} has lost its column {lost[0]!r}.")
            table = file.read(_NEEDED[noun])
    except OSError as error:
        raise InputError(f"Cannot read {location}: {describe(error)}.") from error
    except pa.ArrowInvalid as error:
        raise InputError(f"{location} is not a whole Parquet file.") from error
    return (of_table if noun == ITEMSETS.noun else _rules_of)(table, facts, _notes(metadata))


def of_table(table: pa.Table, facts: Facts, notes: Notes | None = None) -> ItemsetResult:
    """The itemsets in a table with the columns `items` and `count`."""
    batches, threads = [*filter(len, table.to_batches(_ROWS_A_TASK))], parallel.usable_cores()
    values = _values_in(batches, table.schema, ITEMSETS.lists)

    def encode(batch: pa.RecordBatch) -> Families:
        counts = arrays.to_numpy(batch["count"]).astype(np.uint32)
        return Families.of(Chunk(_labels(batch["items"], values), counts))

    families = parallel.each(encode, batches, threads=threads)
    rows = ItemsetRows(families, Lengths(1, NO_LIMIT), threads)
    return ItemsetResult(Decoder(values, facts, ITEMSETS, notes), rows, {})


def _rules_of(table: pa.Table, facts: Facts, notes: Notes) -> RuleResult:
    """Numbers the itemsets that the rules are made of: their two sides, and the unions."""
    batches, threads = [*filter(len, table.to_batches(_ROWS_A_TASK))], parallel.usable_cores()
    values = _values_in(batches, table.schema, RULES.lists)
    tested = notes.rules_tested
    if tested is None:
        tested, is_exact = _rules_tested(table)
        notes = replace(notes, rules_tested=tested if is_exact else None)
    decoder = Decoder(values, facts, RULES, notes)
    keys, counts = [as_keys(Lists(np.zeros(1, np.int32), np.empty(0, np.uint32)))], [np.empty(0)]
    for name in (*RULES.lists, "both"):
        for batch in batches:
            if name == "both":
                items = _unions(*(_labels(batch[side], values) for side in RULES.lists))
                counts.append(arrays.to_numpy(batch["count"]))
            else:
                items = _labels(batch[name], values)
                counts.append(np.rint(arrays.to_numpy(batch[f"{name}_support"]) * facts.baskets))
            keys.append(as_keys(items))
    distinct = pc.dictionary_encode(pa.concat_arrays(keys))
    numbers = arrays.to_numpy(distinct.indices).view(np.uint32)
    count_of = np.empty(len(distinct.dictionary), np.uint32)
    count_of[numbers] = np.concatenate(counts)
    catalogue = Catalogue.of([Chunk(from_keys(distinct.dictionary), count_of)], decoder)
    rows = RuleRows(catalogue, [], 0, tested, threads)
    rules = np.ascontiguousarray(numbers.reshape(3, len(table)).T)
    return RuleResult(decoder, rows.only(rules), None, {}, is_kept=True)


def _rules_tested(table: pa.Table) -> tuple[int, bool]:
    """Works out the number that the p-values were multiplied by, for a file that does not say.

    If every product was cut to 1, any large enough number gives the same, and it is not exact.
    """
    p_values, adjusted = (
        arrays.to_numpy(table[name].combine_chunks()) for name in ("p_value", "p_adjusted")
    )
    if len(telling := np.flatnonzero((adjusted > 0) & (adjusted < 1))):
        row = telling[np.argmax(p_values[telling])]
        return round(adjusted[row] / p_values[row]), True
    return math.ceil(2 / p_values[adjusted > 0].min(initial=1)), False


def _facts(location: files.Location, metadata: dict[bytes, bytes]) -> tuple[str, Facts]:
    if METADATA_KEY not in metadata:
        raise InputError(f"{location} does not hold itemsets or rules that apriori-kit saved.")
    facts = json.loads(metadata[METADATA_KEY])
    if facts.pop("format_version") > FORMAT_VERSION or (noun := facts.pop("holds")) not in _NEEDED:
        raise InputError(f"{location} was saved by a newer apriori-kit. Upgrade to read it.")
    return noun, Facts(**facts)


def _notes(metadata: dict[bytes, bytes]) -> Notes:
    """A file may have no notes, or ones that a later version has added."""
    saved = json.loads(metadata.get(NOTES_KEY, "{}"))
    return Notes(**{each.name: saved[each.name] for each in fields(Notes) if each.name in saved})


def _values_in(
    batches: list[pa.RecordBatch], schema: pa.Schema, names: tuple[str, ...]
) -> pa.Array:
    """The distinct items of the columns of lists with these names, sorted."""
    columns, threads = [batch[name] for batch in batches for name in names], parallel.usable_cores()
    met = parallel.each(lambda lists: pc.unique(lists.flatten()), columns, threads=threads)
    return pc.unique(pa.chunked_array(met, schema.field(names[0]).type.value_type)).sort()


def _labels(lists: pa.ListArray, values: pa.Array) -> Lists:
    offsets = arrays.to_numpy(lists.offsets)
    labels = arrays.to_numpy(pc.index_in(lists.flatten(), values)).view(np.uint32)
    return Lists(offsets - offsets[0], labels)


def _unions(*sides: Lists) -> Lists:
    """The labels of both sides of each rule, sorted."""

    def with_rows(side: Lists) -> Array:
        rows = np.repeat(np.arange(len(side.offsets) - 1), np.diff(side.offsets))
        return np.asarray(rows << 32 | side.values)

    ordered = np.sort(np.concatenate([*map(with_rows, sides)]))
    return Lists(sides[0].offsets + sides[1].offsets, ordered.astype(np.uint32))
