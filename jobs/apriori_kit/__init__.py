"""Frequent itemset mining on one machine, Spark or Hadoop.

>>> import apriori_kit as ak
>>> found = ak.itemsets([["tea", "milk"], ["tea", "milk"], ["tea"]], min_count=2, min_length=2)
>>> found.to_arrow().select(["items", "count"]).to_pylist()
[{'items': ['milk', 'tea'], 'count': 2}]
"""

from typing import TYPE_CHECKING, Any

from apriori_kit.errors import AprioriError, BudgetError, InputError, RunError
from apriori_kit.version import VERSION

if TYPE_CHECKING:
    from apriori_kit.api.itemsets import Itemsets
    from apriori_kit.storage.files import Location

__version__ = VERSION
__all__ = ["AprioriError", "BudgetError", "InputError", "RunError", "itemsets", "load"]


# These import as they are called, so that `--help` does not wait for Arrow and Numba.
def itemsets(
    data: Any,
    *,
    output: Location | None = None,
    record: Location | None = None,
    **settings: Any,
) -> Itemsets:
    """Mines a file, a folder of parts, a frame, a sparse matrix or lists of items.

    The keywords are the flags of `apriori-kit itemsets`, such as `min_support=0.001`. With
    `output`, the itemsets stream to that file and the result holds only their number and record.
    """
    from apriori_kit.mining.itemsets import mine
    from apriori_kit.mining.outputs import opened
    from apriori_kit.options.settings import Settings

    asked = Settings.of(settings)
    with opened(data, output, record) as outputs:
        return mine(data, asked, outputs)


def load(location: Location) -> Itemsets:
    """Opens itemsets that were saved as Parquet."""
    from apriori_kit.output import saved

    return saved.load(location)
