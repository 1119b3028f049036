"""Makes the loading job of a table, according to its layout."""

from functools import partial
from typing import Any

import pyarrow as pa

from apriori_kit.engines.contract import Engine, Job
from apriori_kit.errors import InputError
from apriori_kit.inputs.batches import guarded, map_only
from apriori_kit.inputs.detect import layout
from apriori_kit.inputs.layouts import by_row, long, one_hot
from apriori_kit.inputs.table import ROWS, BlockCount, Table
from apriori_kit.options.reading import Reading


class TableSource:
    def __init__(self, table: Table, reading: Reading) -> None:
        self.name = table.name
        self._table = table
        self._layout, self._columns, self._separator = layout.choose(table, reading)
        self.has_keys = self._layout == "long"
        self._labels = [table.labels[at] for at in self._columns]

    def prepare(self, engine: Engine[Any], block_count: BlockCount) -> tuple[Job, Any]:
        if self._layout == "one-hot":
            return self._prepare_one_hot(engine, block_count)
        scan = self._table.scan(self._columns, engine, block_count)
        if self._layout == "long":
            about = f"In {self.name}, the key {' or '.join(map(str, self._labels[:-1]))}"
            send = partial(long.send_rows, scan.read, about, scan.blocks)
            join = partial(long.join_rows, engine.capacity.task_memory)
            job = Job("load", ROWS, send, join, scan.blocks)
        else:
            job = Job("load", ROWS, map_only(by_row.load_rows, scan.read, self._coding()))
        return guarded(job, scan.guard), scan.dataset

    def interpret(self, items: pa.Array) -> pa.Array:
        return self._table.interpret(items)

    def recovers_from(self, error: InputError) -> bool:
        return self._table.recovers_from(error)

    def check_unchanged(self) -> None:
        self._table.check_unchanged()

    def _prepare_one_hot(self, engine: Engine[Any], block_count: BlockCount) -> tuple[Job, Any]:
        items = one_hot.as_items(self.name, self._labels)
        if found := self._table.set_cells(self._columns, engine.capacity.threads):
            parts = one_hot.partition(found, block_count(found.columns.nbytes))
            return Job("load", ROWS, map_only(one_hot.load_set_cells, items)), engine.put(parts)
        scan = self._table.scan(self._columns, engine, block_count)
        job = Job("load", ROWS, map_only(one_hot.load_flags, scan.read, self.name, items))
        return guarded(job, scan.guard), scan.dataset

    def _coding(self) -> by_row.Coding:
        if self._separator:
            return partial(by_row.code_written_lists, self._separator)
        if self._layout == "lists":
            return by_row.code_lists
        if self._layout == "attributes":
            return partial(by_row.code_attributes, [str(label).strip() for label in self._labels])
        return by_row.code_cells
