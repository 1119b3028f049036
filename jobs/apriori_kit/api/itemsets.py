"""Frequent itemsets, as users hold them."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import Columns, Decoder
from apriori_kit.answers.itemset_rows import ItemsetRows
from apriori_kit.answers.summary import Summary
from apriori_kit.api.result import Result
from apriori_kit.storage import files

if TYPE_CHECKING:
    from apriori_kit.api.rules import Rules

T = TypeVar("T")


class Itemsets(Result):
    """Frequent itemsets, with the columns `items`, `count` and `support`.

    Those that were written straight to a file keep only their Summary.
    """

    def __init__(
        self, decoder: Decoder, held: ItemsetRows | Summary, about_run: dict[str, Any]
    ) -> None:
        super().__init__(decoder, about_run, is_kept=isinstance(held, ItemsetRows))
        self._held = held

    def __len__(self) -> int:
        return self._held.itemsets

    @cached_property
    def record(self) -> dict[str, Any]:
        """The run record: sizes, digest, times, jobs, settings and versions."""
        summary = self._held
        if isinstance(summary, ItemsetRows):
            summary = Summary(self.facts)
            for each in self._rows.map(partial(Summary.of, self._decoder)):
                summary.add(each)
        return summary.to_record() | self._about_run

    def rules(
        self,
        min_confidence: float | str | None = None,
        *,
        output: files.Location | None = None,
        record: files.Location | None = None,
        **settings: Any,
    ) -> Rules:
        """The association rules. The keywords are the flags of `apriori-kit rules`."""
        from apriori_kit.mining.rules import derive

        return derive(self, settings | {"min_confidence": min_confidence}, output, record)

    @cached_property
    def catalogue(self) -> Catalogue:
        """The itemsets as rules are made from them."""
        return Catalogue.of(self._rows.map(lambda chunk: chunk), self._decoder)

    def _map(self, finish: Callable[[Columns], T], ahead: int) -> Iterator[T]:
        return self._rows.map(lambda chunk: finish(self._decoder.columns(chunk)), ahead=ahead)

    @property
    def _rows(self) -> ItemsetRows:
        self._require_kept()
        return cast(ItemsetRows, self._held)
