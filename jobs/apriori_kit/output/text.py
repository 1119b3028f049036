"""Results as lines of CSV, JSON or FIMI text."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.answers.decoder import Columns, Decoder, Form
from apriori_kit.arrays import Array, Lists
from apriori_kit.kernels.answers.text import STRIDE, Vocabulary, write_lines
from apriori_kit.output.writer import Writer


class LineFormat(NamedTuple):
    """How a text format writes a row."""

    header: str
    line: str  # a template with a {name} for each column; the lists of items come first
    spell: Callable[[Any], str]  # gives the text of an item
    between: str  # the text between the items of a list
    infinity: str = "inf"
    digits: int | None = None  # the significant digits that a measure keeps, if not all


def as_json(item: Any) -> str:
    is_infinite = isinstance(item, float) and math.isinf(item)  # JSON has no infinity
    return json.dumps(str(item) if is_infinite else item, ensure_ascii=False, default=str)


def as_word(item: Any) -> str:
    """An item is quoted only if it would read as several, or has a terminal's control codes."""
    text = str(item)
    if not text.isprintable():
        return json.dumps(text)
    return as_json(text) if re.search(r' |^"|^=>$', text) else text


def as_listed(item: str) -> str:
    """An item in a list with commas. It is quoted only if it could be misread there."""
    return as_json(item) if re.search(r'[,\x00-\x1f]|^"', item) else item


def _as_csv(item: Any) -> str:
    return as_json(item).replace('"', '""')


def csv_lines(form: Form) -> LineFormat:
    # A cell of items starts with "[", so no item can become a spreadsheet's formula.
    cells = [f'"[{{{name}}}]"' for name in form.lists] + [f"{{{name}}}" for name in form.numbers]
    return LineFormat(",".join([*form.lists, *form.numbers]) + "\n", ",".join(cells), _as_csv, ", ")


def json_lines(form: Form) -> LineFormat:
    fields = [f'"{name}": [{{{name}}}]' for name in form.lists]
    fields += [f'"{name}": {{{name}}}' for name in form.numbers]
    return LineFormat("", "{" + ", ".join(fields) + "}", as_json, ", ", infinity="null")


def plain_lines(form: Form) -> LineFormat:
    return LineFormat("", form.line, as_word, " ", digits=4)


@contextmanager
def writing_lines(
    stream: Any, decoder: Decoder, format_of: Callable[[Form], LineFormat]
) -> Iterator[Writer]:
    line_format = format_of(decoder.form)
    stream.write(line_format.header.encode())
    yield Writer(_Renderer(line_format, decoder).render, stream.write)


class _Renderer:
    def __init__(self, line_format: LineFormat, decoder: Decoder) -> None:
        self._format = line_format
        spell, between = self._format.spell, self._format.between
        self._items = _vocabulary(
            [arrays.texts([spell(item) + between for item in decoder.values.to_pylist()])]
        )
        self._item_lengths = np.diff(self._items.ends)
        segments = re.split(r"\{(\w+)\}", self._format.line + "\n")
        self._literals, self._lists = arrays.texts(segments[::2]), decoder.form.lists
        self._numbers = segments[1::2][len(self._lists) :]

    def render(self, columns: Columns) -> memoryview:
        lists = [cast(Lists, columns[name]) for name in self._lists]
        rows = len(lists[0].offsets) - 1
        labels = np.concatenate([each.values for each in lists])
        starts = np.cumsum([0, *(len(each.values) for each in lists[:-1])])
        offsets = np.array([each.offsets for each in lists], np.uint32)
        offsets += starts.astype(np.uint32)[:, None]

        words, numbers = [self._literals], np.empty((len(self._numbers), rows), np.uint32)
        for column, name in zip(numbers, self._numbers, strict=True):
            spellings, places = self._spelled(cast(Array, columns[name]))
            np.add(places, sum(map(len, words)), out=column, casting="unsafe")
            words.append(spellings)
        others = _vocabulary(words)

        longest_number = np.diff(others.ends[len(self._literals) :]).max(initial=0)
        room = rows * (others.ends[len(self._literals)] + len(numbers) * longest_number)
        text = arrays.empty(int(room + self._item_lengths.take(labels).sum()) + STRIDE, np.uint8)
        between = len(self._format.between)
        size = write_lines(self._items, between, offsets, labels, others, numbers, text)
        return text[:size].data

    def _spelled(self, column: Array) -> tuple[pa.Array, Array]:
        """The text of each distinct number, and each row's place in those.

        Numbers repeat, and finding one again is quicker than formatting it.
        """
        if self._format.digits and column.dtype.kind == "f":
            column = _rounded(column, self._format.digits)
        numbers = pc.dictionary_encode(arrays.to_arrow(column))
        spelled = numbers.dictionary.cast(pa.large_string())
        if column.dtype.kind == "f":
            spelled = pc.if_else(
                pc.is_inf(numbers.dictionary), arrays.text(self._format.infinity), spelled
            )
        return spelled, arrays.to_numpy(numbers.indices)


def _rounded(numbers: Array, digits: int) -> Array:
    """Rounds to that many significant digits, but keeps every digit before the point."""
    exponents = np.floor(np.log10(np.abs(numbers), out=np.zeros(len(numbers)), where=numbers != 0))
    scales = 10 ** np.maximum(digits - 1 - exponents, 0)
    rounded: Array = np.rint(numbers * scales) / scales
    return rounded


def _vocabulary(texts: list[pa.Array]) -> Vocabulary:
    return Vocabulary(*arrays.as_pool(pa.concat_arrays(texts), slack=STRIDE))
