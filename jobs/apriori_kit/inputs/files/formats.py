"""Tells an input's format from its files' names. Only that format's reader is imported."""

import os
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from apriori_kit.engines.contract import Engine, Job
from apriori_kit.errors import InputError
from apriori_kit.inputs import dictionary
from apriori_kit.inputs.batches import keeping
from apriori_kit.inputs.detect.text_format import sniff
from apriori_kit.inputs.files import splits
from apriori_kit.inputs.files.splits import Split
from apriori_kit.inputs.files.text import load_text
from apriori_kit.inputs.table import Blocking, Table
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading
from apriori_kit.storage import files

_FORMATS = {
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON Lines"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "a workbook"),
}


def open_files(location: files.Location, options: Reading) -> Table | TextSource:
    name, found = os.fspath(location), splits.find_files(location, options.encoding)
    kinds = {_FORMATS.get(file.extension, "text"): file.name for file in found}
    if len(kinds) > 1:
        mixed = " and ".join(f"{file} is {kind}" for kind, file in kinds.items())
        raise InputError(f"{mixed}. Keep only the parts of one table in the folder.")
    (kind,) = kinds
    if options.sheet is not None and kind != "a workbook":
        raise InputError(f"{name} is {kind}, which has no sheets. Leave out {option('sheet')}.")
    if options.separator and kind != "text":
        raise InputError(
            f"{name} is {kind}, which has no separator. Leave out {option('separator')}."
        )
    if kind == "Parquet":
        from apriori_kit.inputs.files.parquet_table import ParquetTable

        return ParquetTable(name, found)
    if kind == "JSON Lines":
        from apriori_kit.inputs.files.json_table import JsonTable

        return JsonTable(name, found, options)
    if kind == "a workbook":
        from apriori_kit.inputs.files.workbooks import as_csv

        found = [as_csv(file, options.sheet) for file in found]
    return _open_text(name, found, options)


def _open_text(name: str, found: Sequence[Split], options: Reading) -> Table | TextSource:
    first, rows = sniff(found[0], options)
    is_table = bool(first.format.columns)
    described = [first, *(sniff(file, options, is_table=is_table)[0] for file in found[1:])]
    if is_table:
        from apriori_kit.inputs.files.csv_table import CsvTable

        return CsvTable(name, described, rows, options)
    for file in described:
        if file.format.columns:
            raise InputError(
                f"{file.name} looks like a table, and {first.name} like a basket a line. "
                f"Say which they are with {option('layout')}."
            )
    return TextSource(name, described)


class TextSource:
    """A basket a line."""

    has_keys = False

    def __init__(self, name: str, found: Sequence[Split]) -> None:
        self.name = name
        self._files = found

    def prepare(self, engine: Engine[Any], blocking: Blocking) -> tuple[Job, Any]:
        partitioned = splits.partition(
            self._files, blocking(splits.bytes_to_read(self._files)), engine
        )
        return Job("load", "", keeping(load_text, partitioned)), engine.put(
            [[] for _ in partitioned]
        )

    def interpret(self, items: pa.Array) -> pa.Array:
        formats = [file.format for file in self._files]
        names = {token: name for each in formats for token, name in each.names.items()}
        if any(names[token] != name for each in formats for token, name in each.names.items()):
            raise InputError(f"The files in {self.name} give one item two names in @ITEM lines.")
        return dictionary.interpret(items, max(each.marks for each in formats), names)

    def recovers_from(self, error: InputError) -> bool:
        return False
