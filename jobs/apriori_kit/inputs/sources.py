"""Loading is a job: each task codes its own piece, and the driver merges the dictionaries."""

import os
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch, Engine, Job
from apriori_kit.engines.runner import Runner
from apriori_kit.errors import InputError
from apriori_kit.inputs import cells, dictionary, input_warnings
from apriori_kit.inputs.batches import BLOCK, ITEMS, LENGTHS
from apriori_kit.inputs.blocks import Blocks
from apriori_kit.inputs.files.formats import open_files
from apriori_kit.inputs.files.splits import not_utf8
from apriori_kit.inputs.table import Blocking, Table
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.frames.objects import open_object
lazy from apriori_kit.inputs.layouts.table_source import TableSource

MOST_BASKETS = 2**31 - 1


class Source(Protocol):
    name: str
    has_keys: bool  # as a long table has

    def prepare(self, engine: Engine[Any], blocking: Blocking) -> tuple[Job, Any]:
        """The loading job and its input."""

    def interpret(self, items: pa.Array) -> pa.Array:
        """What the values that were read stand for."""

    def recovers_from(self, error: InputError) -> bool:
        """Whether it will now prepare a job that may not meet this error."""


def open_source(data: Any, options: Reading) -> Source:
    """Checks what can be checked before an engine starts. Lines of text import no table's code."""
    is_path = isinstance(data, str | os.PathLike)
    opened = open_files(data, options) if is_path else open_object(data, options)
    return TableSource(opened, options) if isinstance(opened, Table) else opened


def load(source: Source, runner: Runner, blocking: Blocking) -> Blocks:
    dataset, fetched = _run_job(source, runner, blocking)
    summaries = [batch["summary"][0].tolist() for batch in fetched[BLOCK]]
    sizes = {part: baskets for part, baskets, _, _ in summaries}
    if not 0 < sum(sizes.values()) <= MOST_BASKETS:
        many = f"over {MOST_BASKETS:,}, the limit on" if any(sizes.values()) else "no"
        raise InputError(f"{source.name} has {many} baskets.")

    items, counts = _items_met(source.name, fetched[ITEMS])
    merged, recodes = dictionary.merge(source.interpret(items), counts)
    spans, end = np.zeros((max(sizes) + 1, 2), np.int64), 0
    for part, _, _, distinct in summaries:
        spans[part], end = (end, end + distinct), end + distinct
    largest = max(baskets + entries for _, baskets, entries, _ in summaries)
    by_length = arrays.add(*(batch["baskets"] for batch in fetched[LENGTHS]))
    input_warnings.warn_of_lookalikes(source.name, merged.values)
    if source.has_keys:
        input_warnings.warn_of_keys(source.name, by_length)
    return Blocks(dataset, merged, sizes, by_length, largest, recodes, spans)


def _run_job(
    source: Source, runner: Runner, blocking: Blocking
) -> tuple[Any, dict[str, list[Batch]]]:
    while True:
        job, pieces = source.prepare(runner.engine, blocking)
        try:
            return runner.run(job, pieces, fetch=[ITEMS, BLOCK, LENGTHS])
        except InputError as error:
            if not source.recovers_from(error):
                raise
        finally:
            runner.engine.drop(pieces)


def _items_met(name: str, batches: list[Batch]) -> tuple[pa.Array, Array]:
    """Every block's items, with their counts. One that is in none of its baskets is a null."""
    # A block with no items cannot know their type.
    columns = [batch.rows["item"] for batch in batches if len(batch)] or [arrays.texts([])]
    items, counts = pa.concat_arrays(columns), np.concatenate([b["count"] for b in batches])
    try:
        items.validate(full=True)
    except pa.ArrowInvalid:
        raise not_utf8(name) from None
    return (items if counts.all() else dictionary.without(items, cells.mask(counts == 0))), counts
