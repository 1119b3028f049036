"""The itemsets and rules that users hold."""

import os
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Unpack

import pyarrow as pa
lazy import pandas

from apriori_kit.answers import selection
from apriori_kit.answers.recommender import Recommendation, Recommender
from apriori_kit.answers.results import ItemsetResult, Result, RuleResult
from apriori_kit.api.keywords import (
    ItemsetFilterKeywords,
    RuleFilterKeywords,
    RuleKeywords,
    documented,
)
from apriori_kit.api.rows import Itemset, Rule
from apriori_kit.errors import InputError
from apriori_kit.mining.outputs import opened
from apriori_kit.mining.request import RULE_OPTIONS, RuleRequest, filter_of
from apriori_kit.options.query import ItemsetFilter, RuleQuery
from apriori_kit.output import views, writers
from apriori_kit.output.top_rows import TopRows
lazy from apriori_kit.engines.spark.tables import to_frame
lazy from apriori_kit.mining.rules import rules_of

_ROWS_AT_ONCE = 64  # Iteration makes the Python values of this many rows at a time.


class _Table[R: Result]:
    """What itemsets and rules have in common."""

    def __init__(self, result: R) -> None:
        self._result = result

    def __len__(self) -> int:
        return len(self._result)

    def __repr__(self) -> str:
        if not self._result.is_kept:
            return f"<{len(self):,} {self._result.decoder.form.noun}, written to a file>"
        return f"{views.as_text(self._top_rows)} {self.why_empty or ''}".rstrip()

    def _repr_html_(self) -> str | None:
        return views.as_html(self._top_rows, self.why_empty or "") if self._result.is_kept else None

    @property
    def record(self) -> dict[str, Any]:
        """The run record: sizes, digest, times, jobs, settings and versions."""
        return self._result.record

    @property
    def why_empty(self) -> str | None:
        """If nothing was found, a sentence that says why. Otherwise None."""
        return self._result.why_empty

    def to_arrow(self) -> pa.Table:
        """All rows as an Arrow table. This is the quickest form to make."""
        decoder = self._result.decoder
        batches = self._result.map(decoder.batch, ahead=sys.maxsize)
        return pa.Table.from_batches(batches, decoder.schema)

    def to_pandas(self) -> pandas.DataFrame:
        """All rows as a pandas DataFrame. This needs pandas."""
        return self.to_arrow().to_pandas()

    def to_spark(self, session: Any = None) -> Any:
        """All rows as a Spark DataFrame.

        Args:
            session: The SparkSession to make it in. By default that is the active one.
        """
        return to_frame(self.to_arrow(), session)

    def save(self, output: str | os.PathLike[str]) -> None:
        """Writes all rows to a file, which is replaced whole or not at all.

        Args:
            output: A path or URI. Its extension picks the format.
        """
        with writers.replacing(output) as sink, sink.writing(self._result.decoder) as writer:
            for data in self._result.map(writer.render):
                writer.write(data)

    def _rows(self) -> Iterator[dict[str, Any]]:
        for batch in self._result.map(self._result.decoder.batch):
            for start in range(0, len(batch), _ROWS_AT_ONCE):
                yield from batch.slice(start, _ROWS_AT_ONCE).to_pylist()

    @cached_property
    def _top_rows(self) -> TopRows:
        top_rows = TopRows(self._result.decoder, views.TABLE_ROWS)
        for picked in self._result.map(top_rows.pick):
            top_rows.add(picked)
        return top_rows


class Rules(_Table[RuleResult]):
    """Association rules, with the columns `antecedent`, `consequent`, `count` and the measures.

    `len(rules)` is their number, printing them shows the top rows, and iterating over them gives
    each as a `Rule`.
    """

    def __iter__(self) -> Iterator[Rule]:
        return (Rule(**row) for row in self._rows())

    @documented(RuleQuery.declarations())
    def filter(
        self, *, min_confidence: float | str | None = None, **options: Unpack[RuleFilterKeywords]
    ) -> Rules:
        """The rules that pass, in the same order and with the same columns.

        `top`, `by` and `prune_redundant` work only on a top list, or on rules that were pruned.

        Args:
        """
        query = filter_of(RuleQuery, {"min_confidence": min_confidence, **options})
        return Rules(selection.filter_rules(self._result, query))

    def sort(self, by: str = "lift", *, ascending: bool = False) -> Rules:
        """The rules in the order of a column, from the highest. Ties keep their order.

        Args:
            by: `count`, or the name of a measure.
            ascending: Start from the lowest, as suits `p_value`.
        """
        return Rules(selection.sort_rules(self._result, by, ascending=ascending))

    def head(self, size: int = 20) -> Rules:
        """The first rules. Unless they are a top list, sort them before.

        Args:
            size: How many to keep.
        """
        return Rules(selection.first_rules(self._result, _checked_size(size)))

    def recommend(self, cart: Any, top: int | None = None) -> list[Recommendation]:
        """The items that the rules suggest for a cart, by falling confidence.

        Args:
            cart: The items of one cart, or a single item.
            top: Return at most this many suggestions.
        """
        if top is not None and top < 0:
            raise InputError(f"top is {top}, and cannot be negative.")
        return self._recommender.recommend(cart)[:top]

    @cached_property
    def _recommender(self) -> Recommender:
        return Recommender(self._result.rows, self._result.decoder)


class Itemsets(_Table[ItemsetResult]):
    """Frequent itemsets, with the columns `items`, `count` and `support`.

    `len(itemsets)` is their number, printing them shows the top rows, and iterating over them
    gives each as an `Itemset`.
    """

    def __iter__(self) -> Iterator[Itemset]:
        return (Itemset(**row) for row in self._rows())

    @documented(ItemsetFilter.declarations())
    def filter(self, **options: Unpack[ItemsetFilterKeywords]) -> Itemsets:
        """The itemsets that pass, in the same order.

        Rules need every subset, so they cannot be made after `contains` or `min_length`.

        Args:
        """
        return Itemsets(selection.filter_itemsets(self._result, filter_of(ItemsetFilter, options)))

    def sort(self, by: str = "count", *, ascending: bool = False) -> Itemsets:
        """The itemsets in the order of a column, from the highest. Ties keep their order.

        Args:
            by: `count` or `support`.
            ascending: Start from the lowest.
        """
        return Itemsets(selection.sort_itemsets(self._result, by, ascending=ascending))

    def head(self, size: int = 20) -> Itemsets:
        """The first itemsets. Unless they were mined with `top`, sort them before.

        Args:
            size: How many to keep.
        """
        return Itemsets(selection.first_itemsets(self._result, _checked_size(size)))

    @documented(RULE_OPTIONS)
    def rules(
        self,
        min_confidence: float | str | None = None,
        *,
        output: str | os.PathLike[str] | None = None,
        record: str | os.PathLike[str] | None = None,
        **options: Unpack[RuleKeywords],
    ) -> Rules:
        """Makes the association rules of these itemsets.

        Give `min_confidence` for every rule, or `top` for the best that these itemsets hold. The
        keywords are the flags of `apriori-kit rules`.

        Args:
            output: Stream the rules to this file, whose extension picks the format. The result
                then holds only their number and the run record.
            record: Write the run record to this file, as JSON.
        """
        request = RuleRequest.of({"min_confidence": min_confidence, **options})
        with opened(None, output, record, settings=request.to_record()) as outputs:
            return Rules(rules_of(self._result, request, outputs))


def _checked_size(size: int) -> int:
    if not hasattr(size, "__index__") or size < 0:
        raise InputError(f"head takes a number of rows, not {size!r}.")
    return int(size)
