"""Joins the explorer's markup, styles, scripts and rows into one file."""

import base64
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from typing import Any

import numpy as np
import pyarrow as pa

from apriori_kit import arrays
from apriori_kit.answers.decoder import Decoder
from apriori_kit.arrays import Array
from apriori_kit.output import explanations, labelled
from apriori_kit.output.explorer.selection import Selection
from apriori_kit.output.writer import Writer

# A script comes after those that it imports.
_SCRIPTS = ("data", "wording", "state", "picker", "table", "plot", "network", "detail", "main")

# The page works out the other measures from these, which makes it about a fifth of the size.
_STORED = ("count", "antecedent_support", "consequent_support", "p_value", "p_adjusted")
_AS_COUNTS = {"antecedent_support": "antecedent_count", "consequent_support": "consequent_count"}


@contextmanager
def writing_page(stream: Any, decoder: Decoder) -> Iterator[Writer]:
    stored = [name for name in _STORED if name in decoder.form.numbers]
    selection = Selection(decoder, stored)
    yield Writer(selection.pick, selection.add)
    data = json.dumps(_data(decoder, selection, stored), separators=(",", ":"))
    scripts = "\n".join(_read(f"scripts/{name}.js") for name in _SCRIPTS)
    parts = {
        "STYLES": _read("page.css"),
        # The scripts become one module, so they need not import each other.
        "SCRIPTS": re.sub(r"^import .*\n", "", scripts, flags=re.MULTILINE),
        # With no "<" in the data, no item can end its script element.
        "DATA": data.replace("<", "\\u003c"),
    }
    stream.write(re.sub(r"/\* (\w+) \*/", lambda slot: parts[slot[1]], _read("page.html")).encode())


def _read(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _data(decoder: Decoder, selection: Selection, stored: list[str]) -> dict[str, Any]:
    """What `scripts/data.js` reads. The page numbers only the items that are in some row."""
    form, rows = decoder.form, selection.rows()
    used = np.flatnonzero(selection.by_item.any(axis=0))
    packed: dict[str, Array] = {}
    for name in form.lists:
        offsets, labels = labelled.labels_of(rows[name]) if rows else (np.zeros(1), np.zeros(0))
        packed[f"{name}_lengths"] = np.diff(offsets).astype("<u4")
        packed[name] = np.searchsorted(used, labels).astype("<u4")
    for name in stored:
        values = arrays.to_numpy(rows[name]) if rows else np.zeros(0)
        if name in _AS_COUNTS:
            packed[_AS_COUNTS[name]] = np.rint(values * decoder.facts.baskets).astype("<u4")
        else:
            packed[name] = values.astype("<u4" if name == "count" else "<f8")
    items: pa.Array = decoder.values.take(arrays.to_arrow(used))
    return {
        "noun": form.noun,
        "fullNoun": explanations.noun_of(decoder),
        "source": decoder.notes.source,
        "baskets": decoder.facts.baskets,
        "minCount": decoder.facts.min_count,
        "mined": explanations.what_was_mined(decoder, selection.total),
        "sides": form.lists,
        "columns": {name: each._asdict() for name, each in explanations.columns_of(form).items()},
        "csvColumns": decoder.schema.names,
        "order": decoder.notes.order,
        "rankedBy": form.ranked_by[0],
        "total": selection.total,
        "kept": {"by": selection.measures, "overall": selection.overall, "depth": selection.depth},
        "items": [str(item) for item in items.to_pylist()],
        "totalsByItem": dict(zip(form.lists, selection.by_item[:, used].tolist(), strict=True)),
        "arrays": {name: _pack(values) for name, values in packed.items()},
    }


def _pack(values: Array) -> dict[str, Any]:
    """Stores all first bytes, then all second bytes and so on, because that compresses better."""
    planes = values.view(np.uint8).reshape(-1, values.itemsize).T.tobytes()
    return {"width": values.itemsize, "bytes": base64.b64encode(zlib.compress(planes, 4)).decode()}
