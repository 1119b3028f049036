"""The output formats by extension. A writer is imported only when it is used."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

lazy from apriori_kit.answers.decoder import Decoder
lazy from apriori_kit.output import saved, text, workbook
lazy from apriori_kit.output.explorer import page
lazy from apriori_kit.output.writer import Writer

type Format = Callable[[Any, Decoder], AbstractContextManager[Writer]]
"""Takes a binary stream and a result's decoder, and gives the Writer for that result's rows."""

FORMATS: dict[str, Format] = {
    ".parquet": lambda stream, decoder: saved.writing_parquet(stream, decoder),
    ".csv": lambda stream, decoder: text.writing_lines(stream, decoder, text.csv_lines),
    ".jsonl": lambda stream, decoder: text.writing_lines(stream, decoder, text.json_lines),
    ".xlsx": lambda stream, decoder: workbook.writing_workbook(stream, decoder),
    ".html": lambda stream, decoder: page.writing_page(stream, decoder),
    ".txt": lambda stream, decoder: text.writing_lines(stream, decoder, text.plain_lines),
}
