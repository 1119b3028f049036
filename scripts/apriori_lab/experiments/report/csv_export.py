"""A version's runs as CSV: a row for each run, with all that it depends on."""

import csv
import io
from pathlib import Path
from typing import Any

from apriori_kit.storage.files import replacing
from apriori_lab.experiments.analysis.figure_points import MEASURES
from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.execution.targets import Outcome
from apriori_lab.experiments.suite.model import Setup

_OF_ENTRY = ("label", "repeat", "ending", "started", "time_out", "data_sha256")
_OF_RECORD = ("ran_on", "baskets", "min_count", "digest")


def write_csv(version: Version, file: Path) -> None:
    rows = [_row(entry, version) for entry in version.entries()]
    rows.sort(key=lambda row: row["started"])
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows([*rows[:1], *(map(_inert, row.values()) for row in rows)])
    with replacing(file) as stream:
        stream.write(text.getvalue().encode())


def _row(entry: Outcome, version: Version) -> dict[str, Any]:
    record, conditions = entry["record"], entry["conditions"]
    figures = (p for p in version.figures if any(t.key == entry["key"] for t in p.trials))
    return {
        "figures": " ".join(planned.figure.name for planned in figures),
        **Setup(**entry["setup"]).traits(),
        **{key: entry[key] for key in _OF_ENTRY},
        **{name: record and measure(record) for name, measure in MEASURES.items()},
        **{key: record and record[key] for key in _OF_RECORD},
        **{key: conditions[key] for key in ("code", "scale")},
        "site": conditions["site"]["kind"],
        **{key: entry["hardware"][key] for key in ("processor", "cores", "load")},
    }


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value
