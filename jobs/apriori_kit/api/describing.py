"""The function that shows what an input holds, before any threshold is chosen."""

from typing import Any, Unpack

from apriori_kit.api.keywords import DescriptionKeywords, documented
from apriori_kit.mining.request import DESCRIPTION_OPTIONS
lazy from apriori_kit.mining import description


@documented(DESCRIPTION_OPTIONS)
def describe(data: Any, **options: Unpack[DescriptionKeywords]) -> description.Description:
    """Shows how some baskets are read, the commonest items, and what a few supports let through.

    Args:
        data: A file, a folder of parts, a data frame, a matrix, or lists of items.
    """
    return description.describe(data, options)
