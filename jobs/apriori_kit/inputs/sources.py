"""Runs the loading job: each task codes its own block, and the driver merges the dictionaries."""

import os
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.engines.contract import Batch, Engine, Job
from apriori_kit.engines.runner import Runner
from apriori_kit.errors import AprioriError, InputError
from apriori_kit.inputs import cells, dictionary, input_warnings
from apriori_kit.inputs.batches import BLOCK, ITEMS, LENGTHS
from apriori_kit.inputs.blocks import Blocks
from apriori_kit.inputs.files.formats import format_options, open_files
from apriori_kit.inputs.table import BlockCount, Table
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.frames.objects import open_object
lazy from apriori_kit.inputs.layouts.table_source import TableSource

MOST_BASKETS = 2**31 - 1


class Source(Protocol):
    """An input that has been opened, and whose layout is known."""

    name: str
    has_keys: bool  # Only a long table has keys.

    def prepare(self, engine: Engine[Any], block_count: BlockCount) -> tuple[Job, Any]:
        """The loading job and its input."""

    def interpret(self, items: pa.Array) -> pa.Array:
        """The items that the values which the tasks read stand for."""

    def recovers_from(self, error: InputError) -> bool:
        """Whether the next job from `prepare` will read in a way that may avoid this error."""

    def check_unchanged(self) -> None:
        """Raises InputError if the input has changed since it was opened."""


def open_source(data: Any, reading: Reading) -> Source:
    """Opens a path or an object, and finds its layout. No engine is needed yet."""
    if isinstance(data, str | os.PathLike):
        opened = open_files(data, reading)
    elif given := format_options(reading):
        raise InputError(
            f"{option(given[0])} is for files, and the data is a {type(data).__name__}."
        )
    else:
        opened = open_object(data, reading)
    return TableSource(opened, reading) if isinstance(opened, Table) else opened


def load(source: Source, runner: Runner, block_count: BlockCount) -> Blocks:
    dataset, fetched = _run_job(source, runner, block_count)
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
    source: Source, runner: Runner, block_count: BlockCount
) -> tuple[Any, dict[str, list[Batch]]]:
    while True:
        try:
            loaded = _run_job_once(source, runner, block_count)
        except (AprioriError, OSError) as error:
            # A changed input is the real cause of whatever error it led to.
            source.check_unchanged()
            if not (isinstance(error, InputError) and source.recovers_from(error)):
                raise
        else:
            source.check_unchanged()
            return loaded


def _run_job_once(
    source: Source, runner: Runner, block_count: BlockCount
) -> tuple[Any, dict[str, list[Batch]]]:
    job, dataset = source.prepare(runner.engine, block_count)
    try:
        return runner.run(job, dataset, fetch=[ITEMS, BLOCK, LENGTHS])
    finally:
        runner.engine.drop(dataset)


def _items_met(name: str, batches: list[Batch]) -> tuple[pa.Array, Array]:
    """Every block's items and their counts. An item that is in no basket becomes a null."""
    # A block with no items is left out, because its column may have the wrong type.
    columns = [batch.rows["item"] for batch in batches if len(batch)] or [arrays.texts([])]
    items, counts = pa.concat_arrays(columns), np.concatenate([b["count"] for b in batches])
    try:
        items.validate(full=True)
    except pa.ArrowInvalid:
        raise cells.not_utf8(name) from None
    return (items if counts.all() else dictionary.without(items, cells.mask(counts == 0))), counts
