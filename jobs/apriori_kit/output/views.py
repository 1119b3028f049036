"""Shows a result's top rows to a person: in a terminal, in a notebook, or as the explorer."""

import html
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from typing import Any

from apriori_kit.answers.decoder import Decoder
from apriori_kit.output.text import as_json, as_word
from apriori_kit.output.top_rows import TopRows
from apriori_kit.output.writer import Writer

TABLE_ROWS, PAGE_ROWS = 20, 20_000
_SHOWN = ("items", "antecedent", "consequent", "count", "support", "confidence", "lift")
_WIDEST_CELL = 60


@contextmanager
def writing_page(stream: Any, decoder: Decoder) -> Iterator[Writer]:
    top_rows = TopRows(decoder, PAGE_ROWS)
    yield Writer(top_rows.pick, top_rows.add)
    stream.write(as_page(top_rows).encode())


@contextmanager
def writing_table(stream: Any, decoder: Decoder) -> Iterator[Writer]:
    top_rows = TopRows(decoder, TABLE_ROWS)
    yield Writer(top_rows.pick, top_rows.add)
    rest = " For them all, add -o FILE, or pipe the output." * (top_rows.total > TABLE_ROWS)
    stream.write(f"{as_text(top_rows)}{rest}\n".encode())


def as_text(top_rows: TopRows) -> str:
    names, rows = _cells(top_rows)
    widths = [max(map(len, column)) for column in zip(names, *rows, strict=True)]
    pads = [str.ljust if name in top_rows.decoder.form.lists else str.rjust for name in names]
    lines = [
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True))
        for row in ([names, *rows] if rows else [])
    ]
    return "\n".join([*lines, top_rows.caption()])


def as_html(top_rows: TopRows, remark: str) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    names, rows = _cells(top_rows)
    body = "".join(line("td", row) for row in rows)
    # The classes keep a notebook from reading "$" as the start of a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{line("th", names)}</thead>'
        f"<tbody>{body}</tbody></table><p>{html.escape(f'{top_rows.caption()} {remark}')}</p></div>"
    )


def as_page(top_rows: TopRows) -> str:
    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(str, value)]
        return value if math.isfinite(value) else None

    form = top_rows.decoder.form
    data = {
        "noun": form.noun,
        "caption": top_rows.caption(),
        "lists": form.lists,
        "columns": top_rows.decoder.schema.names,
        "rankedBy": form.ranked_by[0],
        "rows": [[*map(plain, row.values())] for row in top_rows.rows()],
    }
    page = resources.files(__package__).joinpath("explorer.html").read_text(encoding="utf-8")
    # With no "<" in the data, no item can end its script element.
    return page.replace('"DATA"', json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"))


def _cells(top_rows: TopRows) -> tuple[list[str], list[list[str]]]:
    names = [name for name in top_rows.decoder.schema.names if name in _SHOWN]
    return names, [[_cell(row[name]) for name in names] for row in top_rows.rows()]


def _cell(value: Any) -> str:
    if not isinstance(value, list):
        return f"{value:,}" if isinstance(value, int) else f"{value:#.4g}".rstrip(".")
    text = ", ".join(map(_item, map(str, value)))
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"


def _item(text: str) -> str:
    if not text.isprintable():
        return as_word(text)
    return as_json(text) if "," in text else text
