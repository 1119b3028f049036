"""A peer's whole script. `python -m benchmarks.timing.script TASK OUTPUT` writes Parquet."""

import json
import os
import sys

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from benchmarks.contenders import Task, module_of


def _column(values: np.ndarray) -> pa.Array:
    """`pa.array` would import pandas."""
    buffer = pa.py_buffer(values.astype(np.int32))
    return pa.Array.from_buffers(pa.int32(), len(values), [None, buffer])


if __name__ == "__main__":
    task = Task(*json.loads(sys.argv[1]))
    tool = module_of(task.tool)
    lengths, items, counts = tool.answer(tool.prepare(task)())
    itemsets = pa.ListArray.from_arrays(_column(np.r_[0, lengths.cumsum()]), _column(items))
    table = pa.Table.from_arrays([itemsets, _column(counts)], ["items", "count"])
    parquet.write_table(table, sys.argv[2])
    os._exit(0)  # tearing the interpreter down is no part of the work
