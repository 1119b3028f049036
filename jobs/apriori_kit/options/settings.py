"""What a run is asked to do, checked before anything starts. It imports nothing slow."""

import codecs
import operator
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from apriori_kit.concurrency.parallel import usable_cores
from apriori_kit.errors import InputError
from apriori_kit.options.sizes import MIB, parse_size
from apriori_kit.options.thresholds import min_count_for, parse_support

ALGORITHMS = (
    *("depth-first", "imr-apriori-acc", "dpc", "cpa", "hybrid", "spc", "fpc", "one-phase"),
    *("mr-apriori", "imr-apriori", "yafim", "r-apriori"),
)
COUNTERS = ("auto", "hash-tree", "trie", "hash-trie", "mixed-trie", "bitmap")
ENGINES = ("local", "spark", "hadoop")
KINDS = ("all", "closed", "maximal")
LAYOUTS = ("baskets", "long", "one-hot", "attributes")

DEFAULT_MAX_RESULTS = 100_000_000
NO_LIMIT = 2**31 - 1  # on an itemset's length
_LEAST_MEMORY = 32 * MIB
MOST_TASKS = 10_000


class Lengths(NamedTuple):
    shortest: int
    longest: int

    @classmethod
    def of(cls, shortest: int, longest: int | None) -> Lengths:
        return cls(shortest, min(longest or NO_LIMIT, NO_LIMIT))


@dataclass(frozen=True)
class Settings:
    """The keywords of `apriori_kit.itemsets`, which are the flags of `apriori-kit itemsets`."""

    min_support: float | str | None = None
    min_count: int | None = None
    top: int | None = None
    kind: str = "all"
    min_length: int = 1
    max_length: int | None = None
    algorithm: str = "depth-first"
    counter: str | None = None  # auto, unless the algorithm has a structure of its own
    engine: str | None = None  # local, or spark for a Spark DataFrame
    maps: int | None = None
    lines_per_map: int | None = None
    reduces: int | None = None
    threads: int | None = None
    memory: int | str | None = None
    max_results: int = DEFAULT_MAX_RESULTS
    layout: str | None = None
    basket: Any = ()  # a column, or several; kept as a tuple
    item: Any = None  # a column
    sheet: str | None = None
    separator: str | None = None
    encoding: str = "utf-8"

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> Settings:
        known = [field.name for field in fields(cls)]
        for name in keywords.keys() - known:
            raise InputError(f"There is no setting {name!r}. There are {', '.join(known)}.")
        return cls(**{name: value for name, value in keywords.items() if value is not None})

    def __post_init__(self) -> None:
        if [self.min_support, self.min_count, self.top].count(None) != 2:
            raise InputError("Give exactly one of --min-support, --min-count and --top.")
        if self.min_support is not None:
            support = parse_support(self.min_support)
            if not isinstance(self.min_support, str):
                object.__setattr__(self, "min_support", support)  # NumPy's floats too
        self._check_choices()
        self._check_numbers()
        self._check_reading()

    @property
    def longest(self) -> int:
        return self.lengths.longest

    @property
    def lengths(self) -> Lengths:
        return Lengths.of(self.min_length, self.max_length)

    @property
    def counter_used(self) -> str:
        return self.counter or ("hash-tree" if self.algorithm in ("yafim", "r-apriori") else "auto")

    @property
    def threads_used(self) -> int:
        return self.threads or usable_cores()

    @property
    def memory_bytes(self) -> int | None:
        return parse_size(self.memory) if isinstance(self.memory, str) else self.memory

    def count_for(self, baskets: int) -> int:
        if self.min_support is None:
            return self.min_count or 1
        return min_count_for(parse_support(self.min_support), baskets)

    def _check_choices(self) -> None:
        choices = {"counter": COUNTERS, "engine": ENGINES, "kind": KINDS, "layout": LAYOUTS}
        if self.algorithm not in ALGORITHMS and ".py:" not in str(self.algorithm):
            raise InputError(
                f"There is no algorithm {self.algorithm!r}. "
                f"Use {', '.join(ALGORITHMS)}, or file.py:function."
            )
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"There is no {name} {value!r}. Use {', '.join(allowed)}.")
        if self.counter not in (None, "auto") and self.algorithm in ("depth-first", "one-phase"):
            raise InputError(f"{self.algorithm} has no candidates, so it takes no --counter.")
        if self.top is not None and self.kind == "maximal":
            raise InputError("--top cannot be maximal: what is maximal depends on the threshold.")
        if self.top is not None and self.algorithm != "depth-first":
            raise InputError(f"{self.algorithm} needs a threshold. Use --top with depth-first.")

    def _check_numbers(self) -> None:
        tasks = ("maps", "reduces", "threads")
        sizes = ("min_count", "top", "min_length", "max_length", "lines_per_map", "max_results")
        for name in (*sizes, *tasks):
            check_whole_number(self, name, most=MOST_TASKS if name in tasks else 2**63 - 1)
        if self.min_length > self.longest:
            raise InputError(
                f"--min-length {self.min_length} is above --max-length {self.longest}."
            )
        if self.maps and self.lines_per_map:
            raise InputError("Give --maps or --lines-per-map, not both.")
        if self.memory_bytes is not None and self.memory_bytes < _LEAST_MEMORY:
            raise InputError(f"--memory {self.memory} is too little. The least is 32m.")

    def _check_reading(self) -> None:
        is_several = isinstance(self.basket, list | tuple)
        object.__setattr__(self, "basket", tuple(self.basket) if is_several else (self.basket,))
        if self.separator in ("\\t", "tab"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and (
            len(self.separator.encode()) != 1 or self.separator in '"\r\n\0'
        ):
            raise InputError(f"--separator must be one ASCII character, not {self.separator!r}.")
        try:
            object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)
        except LookupError:
            raise InputError(f"There is no encoding {self.encoding!r}.") from None


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_whole_number(settings: object, name: str, *, most: int = NO_LIMIT) -> None:
    value = getattr(settings, name)
    if value is None:
        return
    value = int(value) if isinstance(value, float) and value.is_integer() else value  # 1e9
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < 1:
        raise InputError(f"{flag_of(name)} must be a whole number of at least 1, not {value!r}.")
    if value > most:
        raise InputError(f"{flag_of(name)} can be at most {most:,}, not {value:,}.")
    object.__setattr__(settings, name, operator.index(value))  # NumPy's integers too
