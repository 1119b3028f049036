"""What a run returns: its itemsets or its rules, with the run record."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import Columns, Decoder
from apriori_kit.answers.itemset_rows import ItemsetRows
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.answers.summary import Summary
from apriori_kit.errors import InputError


class Result(ABC):
    """The rows of a result that was streamed to an output are not kept, but its record is."""

    def __init__(self, decoder: Decoder, about_run: dict[str, Any], *, is_kept: bool) -> None:
        self.decoder, self.is_kept = decoder, is_kept
        self._about_run = about_run

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def record(self) -> dict[str, Any]: ...

    @abstractmethod
    def map[T](self, finish: Callable[[Columns], T], *, ahead: int = 4) -> Iterator[T]:
        """Calls `finish` for some rows at a time, on any thread, and yields its values in order."""

    @property
    def why_empty(self) -> str | None:
        return None if len(self) else self._about_run.get("why_empty")

    def _not_kept(self) -> InputError:
        noun = self.decoder.form.noun
        return InputError(f"These {noun} went to `output` and were not kept. Read them there.")


class ItemsetResult(Result):
    def __init__(
        self, decoder: Decoder, held: ItemsetRows | Summary, about_run: dict[str, Any]
    ) -> None:
        super().__init__(decoder, about_run, is_kept=isinstance(held, ItemsetRows))
        self._held = held

    def __len__(self) -> int:
        return self._held.itemsets

    @cached_property
    def record(self) -> dict[str, Any]:
        """It is made at first use, because the digest needs every itemset expanded."""
        summary = self._held
        if isinstance(summary, ItemsetRows):
            summary = Summary(self.decoder.facts)
            for each in self._rows.map(partial(Summary.of, self.decoder)):
                summary.add(each)
        return summary.to_record() | self._about_run

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.of(self._rows.map(lambda chunk: chunk), self.decoder)

    def map[T](self, finish: Callable[[Columns], T], *, ahead: int = 4) -> Iterator[T]:
        return self._rows.map(lambda chunk: finish(self.decoder.columns(chunk)), ahead=ahead)

    @property
    def _rows(self) -> ItemsetRows:
        if not isinstance(self._held, ItemsetRows):
            raise self._not_kept()
        return self._held


class RuleResult(Result):
    def __init__(
        self,
        decoder: Decoder,
        rows: RuleRows,
        itemsets: ItemsetResult,
        about_run: dict[str, Any],
        *,
        is_kept: bool,
    ) -> None:
        super().__init__(decoder, about_run, is_kept=is_kept)
        self._rows, self._itemsets = rows, itemsets

    def __len__(self) -> int:
        return self._rows.size

    @cached_property
    def record(self) -> dict[str, Any]:
        """The itemsets' record, with what the rules add to it."""
        earlier, own = self._itemsets.record, self._about_run
        added = {
            "seconds": earlier.get("seconds", 0) + own["seconds"],
            "jobs": earlier.get("jobs", []) + own["jobs"],
            "rules": len(self),
            "rules_tested": round(self._rows.tested),
        }
        return earlier | own | added

    @property
    def rows(self) -> RuleRows:
        if not self.is_kept:
            raise self._not_kept()
        return self._rows

    def map[T](self, finish: Callable[[Columns], T], *, ahead: int = 4) -> Iterator[T]:
        return self.rows.map(finish, ahead=ahead)
