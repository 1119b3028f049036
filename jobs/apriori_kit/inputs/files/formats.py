"""The table of file formats. A format's reader is imported only when an input needs it.

To add a format, write its reader in this folder and give it a row in FORMATS.
"""

import os
from collections.abc import Callable, Collection
from typing import NamedTuple

from apriori_kit.errors import InputError
from apriori_kit.inputs.files import folders
from apriori_kit.inputs.files.splits import InputFiles
from apriori_kit.inputs.files.readers.text import TextSource
from apriori_kit.inputs.files.readers.text import open_text
from apriori_kit.inputs.table import Table
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
from apriori_kit.storage.files import Location
lazy from apriori_kit.inputs.files.readers.delta_table import open_delta
lazy from apriori_kit.inputs.files.readers.json_table import JsonTable
lazy from apriori_kit.inputs.files.readers.parquet_table import ParquetTable
lazy from apriori_kit.inputs.files.readers.workbooks import open_workbooks


class Format(NamedTuple):
    name: str  # A message says that a file "is" this.
    extensions: tuple[str, ...]
    open: Callable[[InputFiles, Reading], Table | TextSource]
    takes: tuple[str, ...] = ()  # These options apply to this format and not to every other.


TEXT = Format("text", (), open_text, takes=("separator",))  # Any other extension means text.
FORMATS = (
    TEXT,
    Format("Parquet", (".parquet", ".pq"), lambda found, _: ParquetTable(found)),
    Format(
        "JSON Lines",
        (".jsonl", ".ndjson", ".json"),
        lambda found, reading: JsonTable(found, reading),
    ),
    Format(
        "a workbook",
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        lambda found, reading: open_workbooks(found, reading),
        takes=("sheet",),
    ),
)


def open_files(location: Location, reading: Reading) -> Table | TextSource:
    name = os.fspath(location)
    if delta := folders.find_delta_table(name):
        _refuse_options(format_options(reading), name, "a Delta table")
        return open_delta(name, delta)
    found = folders.list_files(name, reading.encoding)
    examples = {_format_of(file.extension): file.name for file in found.files}
    if len(examples) > 1:
        mixed = " and ".join(f"{file} is {each.name}" for each, file in examples.items())
        raise InputError(f"{mixed}. Keep only the parts of one table in the folder.")
    (chosen,) = examples
    _refuse_options({*format_options(reading)} - {*chosen.takes}, name, chosen.name)
    return chosen.open(found, reading)


def format_options(reading: Reading) -> list[str]:
    """The options that the user gave and that only some file formats take."""
    keywords = (keyword for each in FORMATS for keyword in each.takes)
    return [keyword for keyword in keywords if getattr(reading, keyword) is not None]


def _refuse_options(keywords: Collection[str], name: str, format_name: str) -> None:
    if keywords:
        keyword = min(keywords)
        raise InputError(
            f"{name} is {format_name}, which has no {keyword}. Leave out {option(keyword)}."
        )


def _format_of(extension: str) -> Format:
    return next((each for each in FORMATS if extension in each.extensions), TEXT)
