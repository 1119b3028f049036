"""The functions that users call. They import Arrow and Numba only when they run."""

import os
from typing import Any, Unpack

from apriori_kit.api.keywords import ItemsetKeywords, documented
from apriori_kit.mining.request import ITEMSET_OPTIONS, ItemsetRequest
lazy from apriori_kit.api.results import Itemsets
lazy from apriori_kit.mining.itemsets import mine_itemsets
lazy from apriori_kit.mining.outputs import opened
lazy from apriori_kit.output import saved


@documented(ITEMSET_OPTIONS)
def itemsets(
    data: Any,
    *,
    output: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    **options: Unpack[ItemsetKeywords],
) -> Itemsets:
    """Finds the frequent itemsets of some baskets.

    Give one threshold: `min_support`, `min_count` or `top`. The keywords are the flags of
    `apriori-kit itemsets`.

    Args:
        data: A file, a folder of parts, a data frame, a matrix, or lists of items.
        output: Stream the itemsets to this file, whose extension picks the format. The result
            then holds only their number and the run record.
        record: Write the run record to this file, as JSON.
    """
    request = ItemsetRequest.of(options)
    with opened(data, output, record, settings=request.to_record()) as outputs:
        return Itemsets(mine_itemsets(data, request, outputs))


def load(location: str | os.PathLike[str]) -> Itemsets:
    """Opens itemsets that were saved as Parquet.

    Args:
        location: The path or URI of the file.
    """
    return Itemsets(saved.load(location))
