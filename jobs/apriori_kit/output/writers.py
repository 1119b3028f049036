"""Opens sinks. A sink is a stream, together with the format in which rows are written to it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import PurePath
from typing import Any, NamedTuple

from apriori_kit.answers.decoder import Decoder
from apriori_kit.errors import InputError
from apriori_kit.options.naming import option
from apriori_kit.output import views
from apriori_kit.output.formats import FORMATS, Format
from apriori_kit.output.writer import Writer
from apriori_kit.storage import files


class Sink(NamedTuple):
    stream: Any
    format: Format

    def writing(self, decoder: Decoder) -> AbstractContextManager[Writer]:
        return self.format(self.stream, decoder)


def printing(stream: Any) -> Sink:
    """A terminal gets a table of the top rows, and a pipe gets every row."""
    return Sink(stream, views.writing_table if stream.isatty() else FORMATS[".txt"])


@contextmanager
def replacing(output: files.Location) -> Iterator[Sink]:
    """The file's extension picks its format. The file is replaced whole, or not at all."""
    extension = PurePath(output).suffix.lower()
    if extension not in FORMATS:
        way_out = f"End it in {', '.join(FORMATS)}"
        if output in ("-", "/dev/stdout"):
            way_out = f"Leave out {option('output')} for standard output"
        raise InputError(f"Cannot tell how to write {output}. {way_out}.")
    with files.replacing(output) as stream:
        yield Sink(stream, FORMATS[extension])
