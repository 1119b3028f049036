"""The output formats. Rows are rendered on any thread, and written in order on one."""

import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from apriori_kit.answers.decoder import Columns, Decoder
from apriori_kit.errors import InputError
from apriori_kit.output import views
from apriori_kit.output.text import Lines
from apriori_kit.output.top_rows import TopRows
from apriori_kit.storage import files

EXTENSIONS = (".parquet", ".csv", ".jsonl", ".html", ".txt")
_TERMINAL = "terminal"


class Writer(NamedTuple):
    render: Callable[[Columns], Any]
    write: Callable[[Any], Any]


class Sink(NamedTuple):
    stream: Any
    format: str

    @classmethod
    def printing(cls, stream: Any) -> Sink:
        return cls(stream, _TERMINAL if stream.isatty() else ".txt")


@contextmanager
def replacing(output: files.Location) -> Iterator[Sink]:
    """The file's extension picks its format."""
    extension = posixpath.splitext(os.fspath(output))[1].lower()
    if extension not in EXTENSIONS:
        way_out = f"End it in {', '.join(EXTENSIONS)}"
        if output in ("-", "/dev/stdout"):
            way_out = "Leave out -o for standard output"
        raise InputError(f"Cannot tell how to write {output}. {way_out}.")
    with files.replacing(output) as stream:
        yield Sink(stream, extension)


@contextmanager
def writing(sink: Sink, decoder: Decoder) -> Iterator[Writer]:
    stream = sink.stream
    if sink.format == ".parquet":
        from pyarrow import parquet

        # Statistics of lists of items would cost a fifth of the time, and prune nothing.
        with parquet.ParquetWriter(
            stream, decoder.schema, write_statistics=["count", "support"]
        ) as file:
            yield Writer(decoder.batch, file.write_batch)
    elif sink.format == ".html":
        top_rows = TopRows(decoder, views.PAGE_ROWS)
        yield Writer(top_rows.pick, top_rows.add)
        stream.write(views.as_page(top_rows).encode())
    elif sink.format == _TERMINAL:
        top_rows = TopRows(decoder, views.TABLE_ROWS)
        yield Writer(top_rows.pick, top_rows.add)
        rest = " For them all, add -o FILE, or pipe the output." * (
            top_rows.total > views.TABLE_ROWS
        )
        stream.write(f"{views.as_text(top_rows)}{rest}\n".encode())
    else:
        lines = Lines(sink.format, decoder)
        stream.write(lines.header)
        yield Writer(lines.render, stream.write)
