"""Makes the loading job of a table, according to its layout."""

from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from apriori_kit.engines.contract import Engine, Job
from apriori_kit.errors import InputError, QuantityError
from apriori_kit.inputs.account import How
from apriori_kit.inputs.batches import guarded, map_only
from apriori_kit.inputs.detect import layout
from apriori_kit.inputs.layouts import by_row, long, one_hot
from apriori_kit.inputs.table import ROWS, BlockCount, Scan, Table
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
lazy from apriori_kit.inputs.preparing.conditions import matching_rows


class TableSource:
    def __init__(self, table: Table, given: Reading) -> None:
        reading = replace(given, **table.options)
        self._may_take_quantities, self._takes_quantities = given.layout == "one-hot", False
        self.name = table.name
        self._table = table
        self._layout, self._columns, self._keys, self._notation = layout.choose(table, reading)
        self._labels = [table.labels[at] for at in self._columns]
        self._conditions = [(table.find(each.column), each) for each in reading.conditions]
        self._label = [] if reading.label is None else [table.find(reading.label)]
        keys, items = (
            [str(table.labels[at]).strip() for at in columns]
            for columns in (self._keys, self._columns)
        )
        public = "baskets" if self._layout == "lists" else self._layout
        self.reading, self.how = reading, How(public, keys, items, table.written)
        self._check_preparation()

    def prepare(self, engine: Engine[Any], block_count: BlockCount) -> tuple[Job, Any]:
        if self._layout == "one-hot":
            return self._prepare_one_hot(engine, block_count)
        keys = self._keys if self._layout == "long" else ()
        scan = self._scan([*keys, *self._columns, *self._label], engine, block_count)
        if self._layout == "long":
            columns = long.Columns(self.name, self.how.keys, self.how.items, bool(self._label))
            send = partial(long.send_rows, scan.read, columns, scan.blocks)
            join = partial(long.join_rows, engine.capacity.task_memory)
            job = Job("load", ROWS, send, join, scan.blocks)
        else:
            job = Job("load", ROWS, map_only(by_row.load_rows, scan.read, self._coding()))
        return guarded(job, scan.guard), scan.dataset

    def interpret(self, items: pa.Array) -> pa.Array:
        return self._table.interpret(items)

    def recovers_from(self, error: InputError) -> bool:
        """Quantities are looked for only once a cell has one, so that flags load at full speed."""
        if not (isinstance(error, QuantityError) and self._may_take_quantities):
            return self._table.recovers_from(error)
        self._may_take_quantities = False
        self._takes_quantities = self._table.is_sparse or one_hot.holds_quantities(
            layout.sample_of(self._table), self._columns
        )
        self.how = self.how._replace(written={**self.how.written, "quantities": True})
        return self._takes_quantities

    def check_unchanged(self) -> None:
        self._table.check_unchanged()

    def _check_preparation(self) -> None:
        layout, items = self._layout, self.how.items
        if self.reading.bins and len({*items}) < len(items):
            raise InputError(f"{self.name} has two columns of one name. Rename one of them.")
        if self._label and (layout != "long" or self._label[0] in (*self._keys, *self._columns)):
            raise InputError(
                f"{option('label')} names the items of a long table. Give it a column of its own, "
                f"beside {option('basket')} and {option('item')}."
            )

    def _scan(self, columns: list[int], engine: Engine[Any], block_count: BlockCount) -> Scan:
        """Prepares to read those columns of the rows that meet the conditions."""
        if not self._conditions:
            return self._table.scan(columns, engine, block_count)
        wanted = list(dict.fromkeys([*columns, *(at for at, _ in self._conditions)]))
        scan = self._table.scan(wanted, engine, block_count)
        conditions = [(wanted.index(at), condition) for at, condition in self._conditions]
        read = partial(matching_rows, scan.read, self.name, conditions, range(len(columns)))
        return scan._replace(read=read)

    def _prepare_one_hot(self, engine: Engine[Any], block_count: BlockCount) -> tuple[Job, Any]:
        items = one_hot.as_items(self.name, self._labels)
        set_cells = partial(self._table.set_cells, takes_quantities=self._takes_quantities)
        if not self._conditions and (found := set_cells(self._columns, engine.capacity.threads)):
            parts = one_hot.partition(found, block_count(found.columns.nbytes))
            return Job("load", ROWS, map_only(one_hot.load_set_cells, items)), engine.put(parts)
        scan = self._scan(self._columns, engine, block_count)
        load = map_only(one_hot.load_flags, scan.read, self.name, items, self._takes_quantities)
        job = Job("load", ROWS, load)
        return guarded(job, scan.guard), scan.dataset

    def _coding(self) -> by_row.Coding:
        if self._notation:
            return partial(by_row.code_written_lists, self.name, self._notation)
        if self._layout == "lists":
            return by_row.code_lists
        if self._layout == "attributes":
            return partial(by_row.code_attributes, self.how.items)
        return by_row.code_cells
