"""Writes results as Parquet, and reads itemsets back from it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from apriori_kit import arrays
from apriori_kit.answers.decoder import FORMAT_VERSION, ITEMSETS, METADATA_KEY, Decoder, Facts
from apriori_kit.answers.families import Families
from apriori_kit.answers.itemset_rows import ItemsetRows
from apriori_kit.answers.results import ItemsetResult
from apriori_kit.arrays import Lists
from apriori_kit.concurrency import parallel
from apriori_kit.errors import InputError
from apriori_kit.options.query import NO_LIMIT, Lengths
from apriori_kit.output.writer import Writer
from apriori_kit.storage import files
from apriori_kit.storage.failures import describe

_ROWS_A_TASK = 1 << 19


@contextmanager
def writing_parquet(stream: Any, decoder: Decoder) -> Iterator[Writer]:
    # Statistics of the lists of items would cost a fifth of the time, and prune nothing.
    with parquet.ParquetWriter(
        stream, decoder.schema, write_statistics=["count", "support"]
    ) as file:
        yield Writer(decoder.batch, file.write_batch)


def load(location: files.Location) -> ItemsetResult:
    try:
        with files.open_plain(location) as stream:
            file = parquet.ParquetFile(stream)
            facts = _facts(location, file.schema_arrow.metadata or {})
            if not {"items", "count"} <= set(file.schema_arrow.names):
                raise InputError(f"{location} has lost its column of items or of counts.")
            table = file.read(["items", "count"])
    except OSError as error:
        raise InputError(f"Cannot read {location}: {describe(error)}.") from error
    except pa.ArrowInvalid as error:
        raise InputError(f"{location} is not a whole Parquet file.") from error
    return of_table(table, facts)


def of_table(table: pa.Table, facts: Facts) -> ItemsetResult:
    """The itemsets in a table with the columns `items` and `count`."""
    batches, threads = [*filter(len, table.to_batches(_ROWS_A_TASK))], parallel.usable_cores()
    met = parallel.each(lambda some: pc.unique(some["items"].flatten()), batches, threads=threads)
    values = pc.unique(pa.chunked_array(met, table["items"].type.value_type)).sort()
    families = parallel.each(lambda some: _encode(some, values), batches, threads=threads)
    rows = ItemsetRows(families, Lengths(1, NO_LIMIT), threads)
    return ItemsetResult(Decoder(values, facts), rows, {})


def _facts(location: files.Location, metadata: dict[bytes, bytes]) -> Facts:
    if METADATA_KEY not in metadata:
        raise InputError(f"{location} does not hold itemsets that apriori-kit saved.")
    facts = json.loads(metadata[METADATA_KEY])
    if facts.pop("format_version") > FORMAT_VERSION:
        raise InputError(f"{location} was saved by a newer apriori-kit. Upgrade to read it.")
    if (noun := facts.pop("holds")) != ITEMSETS.noun:
        raise InputError(f"{location} holds {noun}, not itemsets. Read it as any Parquet file.")
    return Facts(**facts)


def _encode(batch: pa.RecordBatch, values: pa.Array) -> Families:
    offsets = arrays.to_numpy(batch["items"].offsets)
    labels = arrays.to_numpy(pc.index_in(batch["items"].flatten(), values)).view(np.uint32)
    required, counts = np.diff(offsets).astype(np.uint32), arrays.to_numpy(batch["count"])
    return Families(Lists(offsets - offsets[0], labels), required, counts.astype(np.uint32))
