"""Our own times through each interface, as the input grows and as the answer does."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import polars
from scipy import sparse

import apriori_kit as ak
from apriori_kit import mlxtend
from apriori_kit.spark import FPGrowth
from apriori_lab.cluster.runtime.conda import local_java
from benchmarks import spark
from benchmarks.data.layouts import SIZES, Layouts
from benchmarks.timing import report

Call = Callable[[], object]
# Each name comes with what makes its input, which is not timed, and returns the call.
Calls = dict[str, Callable[[], Call]]

_LONG = "--basket order --item product"
_BY_INPUT = (
    *(f"itemsets baskets.{kind}" for kind in ("dat", "dat.gz", "csv", "parquet", "jsonl")),
    *(f"itemsets long.{kind} {_LONG}" for kind in ("csv", "parquet")),
    *(f"itemsets one-hot.{kind}" for kind in ("csv", "parquet")),
    *(f"itemsets attributes.{kind} --layout attributes" for kind in ("csv", "xlsx")),
    *(f"itemsets baskets.dat --kind {kind}" for kind in ("closed", "maximal")),
    *(f"itemsets baskets.dat --algorithm {name}" for name in ("cpa", "dpc", "imr-apriori-acc")),
    "rules baskets.dat --min-confidence 0.8",
    "advise baskets.dat",
    *(f"itemsets baskets.dat --engine {engine}" for engine in ("spark", "hadoop")),
)
_FORMATS = ("parquet", "csv", "jsonl", "txt", "html")
_ANSWERS = (300_000, 3_000_000)  # rows, about


def time_interfaces(only: str, repeats: int) -> None:
    os.environ.setdefault("JAVA_HOME", str(local_java()))
    with tempfile.TemporaryDirectory(prefix="bench-") as scratch:
        bench = _Bench(Path(scratch))
        report.print_header("Call", "Time")
        helps = {f"{p} --help": _given(_run, f"{p} --help") for p in ("apriori-kit", "apriori-lab")}
        print_times([helps], only, repeats)
        report.print_header("Call", *(f"{size:,} baskets" for size in SIZES), "Growth")
        print_times([bench.by_input(Layouts(size)) for size in SIZES], only, repeats)
        for noun, calls in (("itemsets", bench.by_itemsets), ("rules", bench.by_rules)):
            sizes, columns = zip(*map(calls, _ANSWERS), strict=True)
            report.print_header("Call", *(f"{size:,} {noun}" for size in sizes), "Growth")
            print_times(columns, only, repeats)


def print_times(columns: Sequence[Calls], only: str, repeats: int) -> None:
    for name in (name for name in columns[0] if only.lower() in name.lower()):
        columns[0][name]()()  # a warm-up
        seconds = [statistics.median(_times(calls[name](), repeats)) for calls in columns]
        growth = [f"{seconds[-1] / seconds[-2]:.1f}"] if len(seconds) > 1 else []
        report.print_row(f"`{name}`", *(f"{each:.3f} s" for each in seconds), *growth)


def _times(call: Call, repeats: int) -> Iterator[float]:
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        yield time.perf_counter() - start
        del result


def _given(call: Callable[..., object], *arguments: Any) -> Callable[[], Call]:
    """An argument that is a function stands for what it returns."""
    return lambda: partial(call, *(each() if callable(each) else each for each in arguments))


def _run(words: str, folder: Path | None = None) -> None:
    program, *arguments = shlex.split(words)
    command = [Path(sys.executable).with_name(program), *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


class _Bench:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._session = cache(partial(spark.local_session, str(scratch)))
        self._data = Layouts(SIZES[1])

    def by_input(self, data: Layouts) -> Calls:
        def mine(source: Any, **keywords: Any) -> object:
            return ak.itemsets(source, min_support=data.support, **keywords).to_arrow()

        def drop_in(frame: Any) -> object:
            return mlxtend.association_rules(mlxtend.fpgrowth(frame, data.support))

        def command(words: str) -> Callable[[], Call]:
            output = "" if words.startswith("advise") else self._output("parquet")
            whole = f"apriori-kit {words} --min-support {data.support} {output}"
            return _given(_run, whole, data.folder)

        long, frame = partial(mine, basket="order", item="product"), partial(self._frame, data)
        generate = f"apriori-kit generate T8D{data.baskets}N200 {self._output('dat')}"
        return {words: command(words) for words in _BY_INPUT} | {
            "generate": _given(_run, generate),
            "ak.itemsets(path)": _given(mine, data.path),
            "ak.itemsets(path, top=1000)": _given(partial(ak.itemsets, top=1000), data.path),
            "ak.itemsets(lists)": _given(mine, lambda: data.lists["items"].to_pylist()),
            "ak.itemsets(pandas lists)": _given(mine, lambda: data.lists.to_pandas()),
            "ak.itemsets(pandas long)": _given(long, lambda: data.long.to_pandas()),
            "ak.itemsets(pandas one-hot)": _given(mine, lambda: data.one_hot),
            "ak.itemsets(polars long)": _given(long, lambda: polars.from_arrow(data.long)),
            "ak.itemsets(scipy)": _given(mine, lambda: sparse.csr_array(data.one_hot.to_numpy())),
            "mlxtend drop-in, to rules": _given(drop_in, lambda: data.one_hot),
            "ak.itemsets(spark frame)": _given(mine, frame),
            "Spark drop-in, to rules": _given(partial(_fit, data.support), frame),
        }

    def by_itemsets(self, about: int) -> tuple[int, Calls]:
        data, saved = self._data, self._scratch / f"{about}.parquet"
        count = _highest_count(lambda count: len(ak.itemsets(data.path, min_count=count)) >= about)
        found = ak.itemsets(data.path, min_count=count)
        found.save(saved)
        words = f"itemsets baskets.dat --min-count {count}"
        return len(found), self._commands("itemsets", words) | {
            "found.to_arrow()": _given(found.to_arrow),
            "found.to_pandas()": _given(found.to_pandas),
            "found.to_spark()": _given(lambda s: _drain(found.to_spark(s)), self._session),
            "ak.load(path)": _given(ak.load, saved),
            "mlxtend drop-in, fpgrowth": _given(
                mlxtend.fpgrowth, data.one_hot, count / data.baskets
            ),
        }

    def by_rules(self, about: int) -> tuple[int, Calls]:
        def rules_at(count: int) -> Any:
            return ak.itemsets(self._data.path, min_count=count).rules(0.5)

        count = _highest_count(lambda count: len(rules_at(count)) >= about)
        rules, cart = rules_at(count), [*range(0, 200, 20)]
        words = f"rules baskets.dat --min-count {count} --min-confidence 0.5"
        return len(rules), self._commands("rules", words) | {
            "rules --prune-redundant": self._command(f"{words} --prune-redundant", "parquet"),
            "rules --max-p-value 0.01": self._command(f"{words} --max-p-value 0.01", "parquet"),
            "rules.to_pandas()": _given(rules.to_pandas),
            "rules.recommend(cart)": _given(rules.recommend, cart),
        }

    def _commands(self, name: str, words: str) -> Calls:
        return {f"{name} -o out.{kind}": self._command(words, kind) for kind in _FORMATS} | {
            f"{name} --engine {engine}": self._command(f"{words} --engine {engine}", "parquet")
            for engine in ("spark", "hadoop")
        }

    def _command(self, words: str, kind: str) -> Callable[[], Call]:
        return _given(_run, f"apriori-kit {words} {self._output(kind)}", self._data.folder)

    def _output(self, kind: str) -> str:
        return f"-o {shlex.quote(str(self._scratch / f'out.{kind}'))}"

    def _frame(self, data: Layouts) -> Any:
        session = self._session()
        session.catalog.clearCache()
        frame = session.read.parquet(str(data.folder / "baskets.parquet"))
        frame = frame.repartition(session.sparkContext.defaultParallelism).cache()
        frame.count()
        return frame


def _fit(support: float, frame: Any) -> None:
    model = FPGrowth(minSupport=support).fit(frame)
    _drain(model.associationRules)
    model.unpersist()


def _drain(frame: Any) -> None:
    frame.write.format("noop").mode("overwrite").save()


def _highest_count(is_low_enough: Callable[[int], bool]) -> int:
    count = 500
    while not is_low_enough(count):
        count = count * 19 // 20
    return count
