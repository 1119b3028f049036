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

    def _reason(self, why_empty: str) -> dict[str, str]:
        reason = self.why_empty or why_empty
        return {"why_empty": reason} if reason else {}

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
            for each in self.rows.map(partial(Summary.of, self.decoder)):
                summary.add(each)
        return summary.to_record() | self._about_run

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.of(self.rows.map(lambda chunk: chunk), self.decoder)

    def map[T](self, finish: Callable[[Columns], T], *, ahead: int = 4) -> Iterator[T]:
        return self.rows.map(lambda chunk: finish(self.decoder.columns(chunk)), ahead=ahead)

    def narrowed(self, decoder: Decoder, rows: ItemsetRows, why_empty: str = "") -> ItemsetResult:
        """A result of the same run with other rows, and the reason to give if there are none."""
        about = self._about_run | ({} if rows.itemsets else self._reason(why_empty))
        return ItemsetResult(decoder, rows, about)

    @property
    def rows(self) -> ItemsetRows:
        if not isinstance(self._held, ItemsetRows):
            raise self._not_kept()
        return self._held


class RuleResult(Result):
    """`earlier` is the result that the rules were made or chosen from. Loaded rules have none."""

    def __init__(
        self,
        decoder: Decoder,
        rows: RuleRows,
        earlier: Result | None,
        about_run: dict[str, Any],
        *,
        is_kept: bool,
    ) -> None:
        super().__init__(decoder, about_run, is_kept=is_kept)
        self._rows, self._earlier = rows, earlier

    def __len__(self) -> int:
        return self._rows.size

    @cached_property
    def record(self) -> dict[str, Any]:
        """The earlier result's record, with what the rules add to it."""
        earlier, own = {} if self._earlier is None else self._earlier.record, self._about_run
        added = {
            "baskets": self.decoder.facts.baskets,
            "min_count": self.decoder.facts.min_count,
            "seconds": earlier.get("seconds", 0) + own.get("seconds", 0),
            "jobs": earlier.get("jobs", []) + own.get("jobs", []),
            "rules": len(self),
            "rules_tested": self.decoder.notes.rules_tested,
        }
        return earlier | own | added

    def narrowed(self, decoder: Decoder, rows: RuleRows, why_empty: str = "") -> RuleResult:
        """A result of the same run with other rows, and the reason to give if there are none."""
        about = {} if rows.size else self._reason(why_empty)
        return RuleResult(decoder, rows, self, about, is_kept=True)

    @property
    def rows(self) -> RuleRows:
        if not self.is_kept:
            raise self._not_kept()
        return self._rows

    def map[T](self, finish: Callable[[Columns], T], *, ahead: int = 4) -> Iterator[T]:
        return self.rows.map(finish, ahead=ahead)
