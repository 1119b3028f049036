"""The time of the best 100 rules, over that of mining the itemsets that they need."""

import math
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import apriori_kit as ak
from benchmarks.data.datasets import Synthetic
from benchmarks.data.shop import write_shop
from benchmarks.data.workloads import RETAIL
from benchmarks.timing import report

_USUAL_SUPPORT, _MOST_RATIO = 0.01, 2


def time_best_rules(only: str, repeats: int) -> None:
    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:

        def shop() -> Path:
            write_shop(path := Path(scratch, "orders.csv"))
            return path

        long_baskets = Synthetic("T25D100KN4K")
        inputs: dict[str, tuple[Callable[[], Path], dict[str, Any]]] = {
            str(RETAIL): (RETAIL.path, {}),
            "a shop's orders": (shop, {"basket": "order", "item": "product"}),
            str(long_baskets): (long_baskets.path, {}),
        }
        chosen = {name: each for name, each in inputs.items() if only.lower() in name.lower()}
        if chosen:
            report.print_header(
                "Data", "Search ended at", "Best 100", "Itemsets", "Mined at", "Ratio"
            )
        ratios = []
        for name, (make, reading) in chosen.items():
            if (path := make()).exists():
                ratios.append(_compare(name, path, reading, repeats))
            else:
                report.print_row(name, f"skipped: {path} is absent")
    if ratios:
        print()
        highest = max(ratios)
        report.print_verdict(
            "Highest", f"{highest:.2f}", f"at most {_MOST_RATIO}", highest <= _MOST_RATIO
        )


def _compare(name: str, path: Path, reading: dict[str, Any], repeats: int) -> float:
    """Takes turns between the two calls, after a warm-up of each, and prints their medians."""
    best = partial(ak.rules, path, **reading)
    record = best().record
    count = min(record["min_count"], math.ceil(_USUAL_SUPPORT * record["baskets"]))
    itemsets = partial(ak.itemsets, path, min_count=count, **reading)
    turns = [(_seconds(best), _seconds(itemsets)) for _ in range(1 + repeats)][1:]
    ours, usual = map(statistics.median, zip(*turns, strict=True))
    times = f"{ours:.3f} s", f"{usual:.3f} s"
    report.print_row(name, f"{record['min_count']:,}", *times, f"{count:,}", f"{ours / usual:.2f}")
    return float(ours / usual)


def _seconds(call: Callable[[], ak.Itemsets | ak.Rules]) -> float:
    start = time.perf_counter()
    call().to_arrow()
    return time.perf_counter() - start
