"""Shows a result's top rows to a person, in a terminal or in a notebook."""

import html
import itertools
import shutil
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from apriori_kit.answers.decoder import Decoder
from apriori_kit.output.text import as_listed, as_word
from apriori_kit.output.top_rows import TopRows
from apriori_kit.output.writer import Writer

TABLE_ROWS = 20
SORTED_ROWS = 200  # A terminal shows a top list of 100 whole, even if it has many ties.
_SHOWN = ("items", "antecedent", "consequent", "count", "support", "confidence", "lift", "leverage")
_LONGEST_ITEM = 80
_NARROWEST_ITEMS = 16  # A column of items is not wrapped to less than this.
_GAP = "  "


@contextmanager
def writing_table(stream: Any, decoder: Decoder) -> Iterator[Writer]:
    top_rows = TopRows(decoder, TABLE_ROWS if decoder.notes.order is None else SORTED_ROWS)
    yield Writer(top_rows.pick, top_rows.add)
    rest = " For them all, add -o FILE, or pipe the output." * (top_rows.total > top_rows.most)
    stream.write(f"{as_text(top_rows, shutil.get_terminal_size().columns)}{rest}\n".encode())


def as_text(top_rows: TopRows, line_width: int = 120) -> str:
    """A table with its caption. Items that would not fit in `line_width` go on in further lines."""
    names, rows = _cells(top_rows)
    if not rows:
        return top_rows.caption()
    sides = len(top_rows.decoder.form.lists)
    widths = [max(map(len, column)) for column in zip(names, *rows, strict=True)]
    room = line_width - sum(widths[sides:]) - len(_GAP) * (len(names) - 1)
    widths[:sides] = _narrowed(widths[:sides], room)
    pads = [str.ljust] * sides + [str.rjust] * (len(names) - sides)
    lines = [
        _GAP.join(pad(text, width) for pad, text, width in zip(pads, line, widths, strict=True))
        for row in [names, *rows]
        for line in itertools.zip_longest(*map(_wrapped, row, widths, strict=True), fillvalue="")
    ]
    return "\n".join([*map(str.rstrip, lines), top_rows.caption()])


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


def _narrowed(widths: list[int], room: int) -> list[int]:
    """Narrows the widest columns of items until they all fit in `room`, if they can."""
    limit = max(widths)
    while limit > _NARROWEST_ITEMS and sum(min(each, limit) for each in widths) > room:
        limit -= 1
    return [min(each, limit) for each in widths]


def _wrapped(cell: str, width: int) -> list[str]:
    return textwrap.wrap(cell, width, subsequent_indent=" ", break_on_hyphens=False)


def _cells(top_rows: TopRows) -> tuple[list[str], list[list[str]]]:
    names = [name for name in top_rows.decoder.schema.names if name in (*_SHOWN, top_rows.order)]
    return names, [[_cell(row[name]) for name in names] for row in top_rows.rows()]


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(_item(str(item)) for item in value)
    return f"{value:,}" if isinstance(value, int) else f"{value:#.4g}".rstrip(".")


def _item(text: str) -> str:
    """A very long item loses its middle, because names often differ only at one end."""
    if len(text) > _LONGEST_ITEM:
        text = f"{text[: _LONGEST_ITEM // 2]}…{text[1 - _LONGEST_ITEM // 2 :]}"
    return as_listed(text) if text.isprintable() else as_word(text)
