"""Writes a version as CSV, with a row for each trial that includes its settings and hardware."""

import csv
import io
from pathlib import Path
from typing import Any

from apriori_kit.storage.files import replacing
from apriori_lab.experiments.analysis.figure_points import MEASURES
from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.execution.targets import Outcome
from apriori_lab.experiments.suite.model import Setup

_OUTCOME_COLUMNS = ("label", "repeat", "ending", "started", "time_out", "data_sha256")
_RECORD_COLUMNS = ("ran_on", "baskets", "min_count", "digest")


def write_csv(version: Version, file: Path) -> None:
    rows = [_row(outcome, version) for outcome in version.outcomes()]
    rows.sort(key=lambda row: row["started"])
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows([*rows[:1], *(map(_escape_formula, row.values()) for row in rows)])
    with replacing(file) as stream:
        stream.write(text.getvalue().encode())


def _row(outcome: Outcome, version: Version) -> dict[str, Any]:
    record, conditions = outcome["record"], outcome["conditions"]
    figures = (p for p in version.figures if any(s.key == outcome["key"] for s in p.setups))
    return {
        "figures": " ".join(planned.figure.name for planned in figures),
        **Setup(**outcome["setup"]).attributes(),
        **{key: outcome[key] for key in _OUTCOME_COLUMNS},
        **{name: record and measure(record) for name, measure in MEASURES.items()},
        **{key: record and record[key] for key in _RECORD_COLUMNS},
        **{key: conditions[key] for key in ("code", "scale")},
        "site": conditions["site"]["kind"],
        **{key: outcome["hardware"][key] for key in ("processor", "cores", "load")},
    }


def _escape_formula(value: object) -> object:
    """Quotes text that starts like a formula, which a spreadsheet would otherwise evaluate."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value
