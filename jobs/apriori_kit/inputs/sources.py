"""Runs the loading job: each task codes its own block, and the driver merges the dictionaries."""

import logging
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
from apriori_kit.inputs.account import Account, How
from apriori_kit.inputs.batches import BLOCK, ITEMS, LABELS, LENGTHS
from apriori_kit.inputs.blocks import Blocks
from apriori_kit.inputs.detect.readings import UnclearError
from apriori_kit.inputs.files.formats import format_options, open_files
from apriori_kit.inputs.table import BlockCount, Table
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.frames.objects import open_object
lazy from apriori_kit.inputs.layouts.table_source import TableSource
lazy from apriori_kit.inputs.offers import refusal
lazy from apriori_kit.inputs.preparing.items import prepare
lazy from apriori_kit.inputs.preparing.labels import commonest_names

log = logging.getLogger(__name__)

MOST_BASKETS = 2**31 - 1


class Source(Protocol):
    """An input that has been opened, and whose layout is known."""

    name: str
    reading: Reading
    how: How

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
    try:
        return as_source(_open(data, reading), reading)
    except UnclearError as error:
        raise refusal(error, reading) from None


def as_source(opened: Table | Source, reading: Reading) -> Source:
    return TableSource(opened, reading) if isinstance(opened, Table) else opened


def _open(data: Any, reading: Reading) -> Table | Source:
    if isinstance(data, str | os.PathLike):
        return open_files(data, reading)
    if given := format_options(reading):
        raise InputError(
            f"{option(given[0])} is for files, and the data is a {type(data).__name__}."
        )
    return open_object(data, reading)


def load(source: Source, runner: Runner, block_count: BlockCount) -> Blocks:
    dataset, fetched = _run_job(source, runner, block_count)
    name, reading, how = source.name, source.reading, source.how
    summaries = [batch["summary"][0].tolist() for batch in fetched[BLOCK]]
    sizes = {part: baskets for part, baskets, _, _ in summaries}
    if not 0 < sum(sizes.values()) <= MOST_BASKETS:
        many = f"over {MOST_BASKETS:,}, the limit on" if any(sizes.values()) else "no"
        that_match = f" that match {option(where=reading.where)}" if reading.where else ""
        raise InputError(f"{name} has {many} baskets{that_match}.")

    read, counts = _items_met(name, fetched[ITEMS])
    items, codes, edges = source.interpret(read), None, dict[str, list[float]]()
    unknown: list[str] = []
    if reading.label is not None or reading.bins or reading.exclude:
        names = None if reading.label is None else commonest_names(read, fetched[LABELS])
        if names is not None:
            cells.check_utf8(name, names)
        items, codes, edges, unknown = prepare(reading, items, counts, names, how.items)
    merged, recodes = dictionary.merge(items, counts)
    spans, end = np.zeros((max(sizes) + 1, 2), np.int64), 0
    for part, _, _, distinct in summaries:
        spans[part], end = (end, end + distinct), end + distinct
    largest = max(baskets + entries for _, baskets, entries, _ in summaries)
    by_length = arrays.add(*(batch["baskets"] for batch in fetched[LENGTHS]))
    labels = None if codes is None else (codes, items)
    account = Account(name, how, reading, sum(sizes.values()), merged, labels, edges, unknown)
    return Blocks(dataset, merged, sizes, by_length, largest, recodes, spans, account)


def report(blocks: Blocks, *, says_reading: bool) -> None:
    """Says how the input was read, and warns of what its author may not have meant."""
    account, items = blocks.account, blocks.dictionary.values
    if says_reading:
        log.info("%s", account)
    input_warnings.warn_of_unknown(account.name, account.unknown)
    if account.labels is None:
        input_warnings.warn_of_lookalikes(account.name, items)
    if account.how.layout == "long":
        input_warnings.warn_of_keys(account.name, blocks.by_length)
    if account.how.layout == "attributes" and not account.reading.bins:
        input_warnings.warn_of_numbers(account.name, items, account.how.items)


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
        return runner.run(job, dataset, fetch=[ITEMS, BLOCK, LENGTHS, LABELS])
    finally:
        runner.engine.drop(dataset)


def _items_met(name: str, batches: list[Batch]) -> tuple[pa.Array, Array]:
    """Every block's items and their counts. An item that is in no basket becomes a null."""
    # A block with no items is left out, because its column may have the wrong type.
    columns = [batch.rows["item"] for batch in batches if len(batch)] or [arrays.texts([])]
    items, counts = pa.concat_arrays(columns), np.concatenate([b["count"] for b in batches])
    cells.check_utf8(name, items)
    return (items if counts.all() else cells.without(items, cells.mask(counts == 0))), counts
