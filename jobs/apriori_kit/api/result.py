"""What itemsets and rules have in common: tables, files and views."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa

from apriori_kit.answers.decoder import Columns, Decoder, Facts
from apriori_kit.errors import InputError
from apriori_kit.output import views, writers
from apriori_kit.output.top_rows import TopRows
from apriori_kit.storage import files

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")


class Result(ABC):
    def __init__(self, decoder: Decoder, about_run: dict[str, Any], *, is_kept: bool) -> None:
        self._decoder = decoder
        self._about_run = about_run
        self._is_kept = is_kept

    @abstractmethod
    def __len__(self) -> int: ...

    def __repr__(self) -> str:
        if not self._is_kept:
            return f"<{len(self):,} {self._decoder.form.noun}, written to a file>"
        return f"{views.as_text(self._top_rows)} {self.why_empty or ''}".rstrip()

    def _repr_html_(self) -> str | None:
        return views.as_html(self._top_rows, self.why_empty or "") if self._is_kept else None

    @property
    def facts(self) -> Facts:
        return self._decoder.facts

    @property
    def why_empty(self) -> str | None:
        return None if len(self) else self._about_run.get("why_empty")

    def to_arrow(self) -> pa.Table:
        batches = self._each(self._decoder.batch, ahead=sys.maxsize)
        return pa.Table.from_batches(batches, self._decoder.schema)

    def to_pandas(self) -> pandas.DataFrame:
        return self.to_arrow().to_pandas()

    def to_spark(self, session: Any = None) -> Any:
        """A DataFrame in the given SparkSession, or the active one."""
        from apriori_kit.engines.spark.tables import to_frame

        return to_frame(self.to_arrow(), session)

    def save(self, output: files.Location) -> None:
        """Replaces the file whole. Its extension picks the format."""
        with writers.replacing(output) as sink, writers.writing(sink, self._decoder) as writer:
            for data in self._each(writer.render):
                writer.write(data)

    @abstractmethod
    def _map(self, finish: Callable[[Columns], T], ahead: int) -> Iterator[T]:
        """`finish` of some rows at a time, in order. It runs on any thread."""

    def _each(self, finish: Callable[[Columns], T], ahead: int = 4) -> Iterator[T]:
        self._require_kept()
        return self._map(finish, ahead)

    def _require_kept(self) -> None:
        if not self._is_kept:
            noun = self._decoder.form.noun
            raise InputError(f"These {noun} went to `output` and were not kept. Read them there.")

    @cached_property
    def _top_rows(self) -> TopRows:
        top_rows = TopRows(self._decoder, views.TABLE_ROWS)
        for picked in self._each(top_rows.pick):
            top_rows.add(picked)
        return top_rows
