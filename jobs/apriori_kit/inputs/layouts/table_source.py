"""Makes the loading job of a table, according to its layout."""

from functools import partial
from typing import Any

import pyarrow as pa

from apriori_kit.engines.contract import Engine, Job
from apriori_kit.errors import InputError
from apriori_kit.inputs.batches import keeping
from apriori_kit.inputs.detect import layout
from apriori_kit.inputs.layouts import by_row, long, one_hot
from apriori_kit.inputs.table import ROWS, Blocking, Table
from apriori_kit.options.reading import Reading


class TableSource:
    def __init__(self, table: Table, options: Reading) -> None:
        self.name = table.name
        self._table = table
        self._layout, self._columns, self._between = layout.choose(table, options)
        self.has_keys = self._layout == "long"
        self._labels = [table.labels[at] for at in self._columns]

    def prepare(self, engine: Engine[Any], blocking: Blocking) -> tuple[Job, Any]:
        if self._layout == "one-hot":
            return self._prepare_one_hot(engine, blocking)
        read, dataset, blocks = self._table.scan(self._columns, engine, blocking)
        if self._layout == "long":
            about = f"In {self.name}, the key {' or '.join(map(str, self._labels[:-1]))}"
            send = partial(long.send_rows, read, about, blocks)
            join = partial(long.join_rows, engine.capacity.task_memory)
            return Job("load", ROWS, send, join, blocks), dataset
        return Job("load", ROWS, keeping(by_row.load_rows, read, self._coding())), dataset

    def interpret(self, items: pa.Array) -> pa.Array:
        return self._table.interpret(items)

    def recovers_from(self, error: InputError) -> bool:
        return self._table.recovers_from(error)

    def _prepare_one_hot(self, engine: Engine[Any], blocking: Blocking) -> tuple[Job, Any]:
        items = one_hot.as_items(self.name, self._labels)
        if found := self._table.set_cells(self._columns, engine.capacity.threads):
            parts = one_hot.partition(found, blocking(found.columns.nbytes))
            return Job("load", ROWS, keeping(one_hot.load_set_cells, items)), engine.put(parts)
        read, dataset, _ = self._table.scan(self._columns, engine, blocking)
        return Job("load", ROWS, keeping(one_hot.load_flags, read, self.name, items)), dataset

    def _coding(self) -> by_row.Coding:
        if self._between:
            return partial(by_row.code_written_lists, self._between)
        if self._layout == "lists":
            return by_row.code_lists
        if self._layout == "attributes":
            return partial(by_row.code_attributes, [str(label).strip() for label in self._labels])
        return by_row.code_cells
