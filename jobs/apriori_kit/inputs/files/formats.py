"""The table of file formats. A format's reader is imported only when an input needs it.

To add a format, write its reader in `readers/` and give it a row in FORMATS.
"""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from apriori_kit.errors import InputError
from apriori_kit.inputs.files import folders
from apriori_kit.inputs.files.readers.text import TextSource, open_text
from apriori_kit.inputs.files.splits import InputFiles
from apriori_kit.inputs.table import Table
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
from apriori_kit.storage.files import Location
lazy from apriori_kit.inputs.files.copies import standard_input
lazy from apriori_kit.inputs.files.readers.arff import ArffTable
lazy from apriori_kit.inputs.files.readers.delta_table import open_delta
lazy from apriori_kit.inputs.files.readers.json_table import open_json
lazy from apriori_kit.inputs.files.readers.orange import open_tab
lazy from apriori_kit.inputs.files.readers.parquet_table import ParquetTable
lazy from apriori_kit.inputs.files.readers.workbooks import open_workbooks


class Format(NamedTuple):
    name: str  # A message says that a file "is" this.
    extensions: tuple[str, ...]
    open: Callable[[InputFiles, Reading], Table | TextSource]
    takes: tuple[str, ...] = ()  # These options apply to this format and not to every other.
    signature: bytes = b""  # Standard input has this format if its start matches this pattern.


TEXT = Format("text", (), open_text, takes=("separator", "header"))  # Any other extension is text.
FORMATS = (
    TEXT,
    Format("Parquet", (".parquet", ".pq"), lambda found, _: ParquetTable(found), signature=b"PAR1"),
    Format(
        "JSON",
        (".jsonl", ".ndjson", ".json"),
        lambda found, reading: open_json(found, reading),
        signature=rb'\s*(\[?\s*\{\s*"[^"]*"\s*:|\[\s*\[)',
    ),
    Format(
        "a workbook",
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        lambda found, reading: open_workbooks(found, reading),
        takes=("sheet", "header"),
        signature=b"PK\x03\x04",
    ),
    Format(
        "ARFF",
        (".arff",),
        lambda found, reading: ArffTable(found, reading),
        signature=rb"(?i)(\s*%.*\n)*+\s*@relation\b",
    ),
    Format(
        "Orange's table", (".tab",), lambda found, reading: open_tab(found, reading), TEXT.takes
    ),
)


def open_files(location: Location, reading: Reading) -> Table | TextSource:
    name = os.fspath(location)
    if name != "-" and (delta := folders.find_delta_table(name)):
        _refuse_options(format_options(reading), name, "a Delta table")
        return open_delta(name, delta)
    found = _piped(reading.encoding) if name == "-" else folders.list_files(name, reading.encoding)
    examples = {_format_of(file.extension): file.name for file in found.files}
    if len(examples) > 1:
        mixed = " and ".join(f"{file} is {each.name}" for each, file in examples.items())
        raise InputError(f"{mixed}. Keep only the parts of one table in the folder.")
    (chosen,) = examples
    _refuse_options({*format_options(reading)} - {*chosen.takes}, found.name, chosen.name)
    return chosen.open(found, reading)


def format_options(reading: Reading) -> list[str]:
    """The options that the user gave and that only some file formats take."""
    keywords = (keyword for each in FORMATS for keyword in each.takes)
    return [keyword for keyword in keywords if getattr(reading, keyword) is not None]


def _piped(encoding: str) -> InputFiles:
    """Standard input has no name, so its first bytes give its format."""
    file, start = standard_input()
    known = (each for each in FORMATS if each.signature and re.match(each.signature, start))
    extension = next((each.extensions[0] for each in known), "")
    file = replace(file, extension=extension, encoding=encoding)
    return InputFiles(file.name, [file], lambda: None)


def _refuse_options(keywords: Collection[str], name: str, format_name: str) -> None:
    if keywords:
        keyword = min(keywords)
        raise InputError(
            f"{name} is {format_name}, which has no {keyword}. Leave out {option(keyword)}."
        )


def _format_of(extension: str) -> Format:
    return next((each for each in FORMATS if extension in each.extensions), TEXT)
