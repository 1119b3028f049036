"""Reads a Spark DataFrame, whose rows stay with the executors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, cast

import pyarrow as pa

from apriori_kit.engines.contract import Engine, FrameEngine
from apriori_kit.inputs.detect.sample import SAMPLE_ROWS
from apriori_kit.inputs.table import ROWS, BlockCount, Scan, Table, read_given

_TYPES = {
    "boolean": pa.bool_(),
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
}


class SparkTable(Table):
    name = "The DataFrame"

    def __init__(self, frame: Any) -> None:
        self.labels = frame.columns
        # The columns are renamed, because Spark treats dots and backquotes in a name as syntax.
        self._frame = frame.toDF(*(f"c{at}" for at in range(len(self.labels))))

    def head(self) -> list[pa.Array]:
        return self._head

    def scan(self, columns: Sequence[int], engine: Engine[Any], block_count: BlockCount) -> Scan:
        blocks = block_count(None)
        wanted = self._frame.select(*(f"c{at}" for at in columns))
        # The engines' registry starts only a FrameEngine for a DataFrame.
        dataset = cast(FrameEngine[Any], engine).adopt(wanted, ROWS, parts=blocks)
        return Scan(read_given, dataset, blocks)

    @cached_property
    def _head(self) -> list[pa.Array]:
        """The first rows. None are fetched if the columns' types already show the layout."""
        kinds = [kind for _, kind in self._frame.dtypes]
        has_lists = any(kind.startswith("array<") for kind in kinds)
        rows = [] if has_lists or set(kinds) == {"boolean"} else self._frame.take(SAMPLE_ROWS)
        return [_as_arrow([row[at] for row in rows], kind) for at, kind in enumerate(kinds)]


def _as_arrow(values: list[Any], kind: str) -> pa.Array:
    if kind in _TYPES:
        return pa.array(values, _TYPES[kind])
    if kind.startswith("array<"):
        return pa.nulls(0, pa.list_(pa.null()))
    return pa.array([value if value is None else str(value) for value in values], pa.string())
