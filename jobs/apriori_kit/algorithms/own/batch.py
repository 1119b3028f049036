"""The batches that a user's tasks receive and yield."""

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from apriori_kit.algorithms.own import checks
from apriori_kit.arrays import Array, Lists
from apriori_kit.engines import contract
from apriori_kit.engines.tasks import REPORT
from apriori_kit.errors import InputError

# A column is widened to the first of these types that can hold its values.
_COLUMN_TYPES = (np.uint8, np.uint32, np.int32, np.uint64, np.int64, np.float64)


class Batch(contract.Batch):
    """Named rows, which are what tasks read and yield. Keep each to a few megabytes.

    `name` says which of a job's outputs the batch belongs to, and `rows` is an Arrow record batch.
    `batch[column]` is a column as a read-only NumPy array, and `len(batch)` is the number of rows.
    """

    @classmethod
    def of(cls, name: str, /, **columns: ArrayLike | Lists | pa.Array) -> Batch:
        """Makes a batch from columns of one length. A column is a vector or a matrix of numbers."""
        checked = {key: _column(key, values) for key, values in columns.items()}
        sizes = {
            key: len(values.offsets) - 1 if isinstance(values, Lists) else len(values)
            for key, values in checked.items()
        }
        if len(set(sizes.values())) > 1:
            raise InputError(f"The columns of batch {name!r} differ in length: {sizes}.")
        return for_user(contract.Batch.of(checked_name(name), **checked))


def for_user(batch: contract.Batch) -> Batch:
    return Batch(batch.name, batch.rows)


def checked_name(name: object) -> str:
    if name == REPORT:
        raise InputError(f"The batch name {REPORT!r} is reserved for the engine. Choose another.")
    return checks.instance("A batch's name", name, str)


def checked_batch(what: str, value: object) -> contract.Batch:
    way_out = "Make batches with Level.sent, Level.batches or Batch.of."
    batch = checks.instance(what, value, contract.Batch, way_out)
    rows = checks.instance("A batch's `rows`", batch.rows, pa.RecordBatch, way_out)
    return contract.Batch(checked_name(batch.name), rows)


def _column(name: str, values: object) -> Array | Lists | pa.Array:
    if isinstance(values, Lists | pa.Array):
        return values
    array = checks.number_array(f"The column {name!r}", values)
    if array.ndim not in (1, 2) or 0 in array.shape[1:]:
        raise InputError(
            f"The column {name!r} must be a vector or a matrix, and is {checks.describe(array)}."
        )
    dtype = next((each for each in _COLUMN_TYPES if np.can_cast(array.dtype, each)), np.float64)
    return array.astype(dtype, copy=False)
