"""The functions that users call. They import Arrow and Numba only when they run."""

import os
from typing import Any, Unpack, overload

from apriori_kit.api.keywords import ItemsetKeywords, RuleMiningKeywords, documented
from apriori_kit.errors import InputError
from apriori_kit.mining.request import (
    ITEMSET_OPTIONS,
    RULE_MINING_OPTIONS,
    ItemsetRequest,
    requests_for_rules,
)
lazy from apriori_kit.answers.results import RuleResult
lazy from apriori_kit.api.results import Itemsets, Rules
lazy from apriori_kit.mining.itemsets import mine_itemsets
lazy from apriori_kit.mining.outputs import opened
lazy from apriori_kit.mining.rules import mine_rules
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


@documented(RULE_MINING_OPTIONS)
def rules(
    data: Any,
    *,
    min_confidence: float | str | None = None,
    output: str | os.PathLike[str] | None = None,
    record: str | os.PathLike[str] | None = None,
    **options: Unpack[RuleMiningKeywords],
) -> Rules:
    """Finds association rules in some baskets.

    With no threshold it finds the best 100, or the best `top`. With `min_support` or `min_count`
    and no `top`, it finds every rule that reaches `min_confidence`. The keywords are the flags of
    `apriori-kit rules`.

    Args:
        data: A file, a folder of parts, a data frame, a matrix, or lists of items.
        output: Stream the rules to this file, whose extension picks the format. The result then
            holds only their number and the run record.
        record: Write the run record to this file, as JSON.
    """
    if isinstance(data, Itemsets):
        raise InputError("These are itemsets, and not baskets. Call their own method `rules`.")
    for_itemsets, request = requests_for_rules({"min_confidence": min_confidence, **options})
    settings = for_itemsets.to_record() | request.to_record()
    with opened(data, output, record, settings=settings) as outputs:
        return Rules(mine_rules(data, for_itemsets, request, outputs))


@overload
def load(location: str | os.PathLike[str]) -> Any: ...
@overload
def load[T: Itemsets | Rules](location: str | os.PathLike[str], expected: type[T]) -> T: ...
def load(location: str | os.PathLike[str], expected: type | None = None) -> Itemsets | Rules:
    """Opens itemsets or rules that were saved as Parquet.

    Args:
        location: The path or URI of the file.
        expected: `Itemsets` or `Rules`. A file that holds the other is then refused, and a type
            checker knows what the call returns.
    """
    result = saved.load(location)
    loaded = Rules(result) if isinstance(result, RuleResult) else Itemsets(result)
    if expected and not isinstance(loaded, expected):
        noun = result.decoder.form.noun
        raise InputError(f"{location} holds {noun}, not {expected.__name__.lower()}.")
    return loaded
