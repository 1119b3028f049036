"""Association rules, as users hold them."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from apriori_kit.answers.decoder import Columns, Decoder
from apriori_kit.answers.recommender import Recommendation, Recommender
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.api.result import Result
from apriori_kit.errors import InputError

T = TypeVar("T")


class Rules(Result):
    """Rules, with the columns `antecedent`, `consequent`, `count`, `support` and their measures."""

    def __init__(
        self,
        decoder: Decoder,
        rows: RuleRows,
        about_run: dict[str, Any],
        of_itemsets: Callable[[], dict[str, Any]],
        *,
        is_kept: bool,
    ) -> None:
        super().__init__(decoder, about_run, is_kept=is_kept)
        self._rows = rows
        self._of_itemsets = of_itemsets

    def __len__(self) -> int:
        return self._rows.size

    @cached_property
    def record(self) -> dict[str, Any]:
        """The itemsets' run record, with what the rules add to it."""
        record = self._of_itemsets()
        return (
            record
            | self._about_run
            | {
                "seconds": record.get("seconds", 0) + self._about_run["seconds"],
                "jobs": record.get("jobs", []) + self._about_run["jobs"],
                "rules": len(self),
                "rules_tested": round(self._rows.tested),
            }
        )

    def recommend(self, cart: Any, top: int | None = None) -> list[Recommendation]:
        """The items that the cart lacks, by falling confidence, each with its best rule."""
        self._require_kept()
        if top is not None and top < 0:
            raise InputError(f"top is {top}, and cannot be negative.")
        return self._recommender.recommend(cart)[:top]

    def _map(self, finish: Callable[[Columns], T], ahead: int) -> Iterator[T]:
        return self._rows.map(finish, ahead=ahead)

    @cached_property
    def _recommender(self) -> Recommender:
        return Recommender(self._rows, self._decoder)
