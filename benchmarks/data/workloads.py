"""What is mined."""

from typing import NamedTuple

from benchmarks import contenders
from benchmarks.data.datasets import Public, Synthetic


class Workload(NamedTuple):
    data: Public | Synthetic
    min_count: int
    kind: str = "all"

    def __str__(self) -> str:
        return f"{self.data} at {self.min_count}" + ("" if self.kind == "all" else f", {self.kind}")


def _of_kind(kind: str, *pairs: tuple[Public | Synthetic, int]) -> list[Workload]:
    return [Workload(data, min_count, kind) for data, min_count in pairs]


BMS1, BMS2 = Public("BMS-WebView-1"), Public("BMS-WebView-2")
CHESS, MUSHROOM = Public("chess"), Public("mushroom")
RETAIL, QUEST = Public("retail"), Public("T10I4D100K")
T10, T30 = Synthetic("T10D1000KN10K"), Synthetic("T30D1000KN10K")
SURVEY = Synthetic("survey")

MILLION_T10, MILLION_T30 = Workload(T10, 1000), Workload(T30, 1000)
MILLIONS = [MILLION_T10, Workload(T10, 100), MILLION_T30]

APRIORI = _of_kind("all", (RETAIL, 250), (MUSHROOM, 1400))
LEVEL_WISE = _of_kind(
    "all", (T10, 1000), (RETAIL, 30), (QUEST, 200), (BMS2, 78), (CHESS, 2000), (MUSHROOM, 1000)
)
SPARSE = [*MILLIONS, *_of_kind("all", (RETAIL, 5), (QUEST, 20), (BMS2, 39))]
DENSE = _of_kind("all", (BMS1, 36), (CHESS, 1600), (MUSHROOM, 600), (SURVEY, 100_000))
CLOSED = _of_kind("closed", (RETAIL, 30), (QUEST, 200), (BMS1, 31), (CHESS, 1200), (MUSHROOM, 400))
MAXIMAL = _of_kind(
    "maximal", (RETAIL, 10), (QUEST, 200), (BMS1, 31), (CHESS, 1200), (MUSHROOM, 200)
)
SPARK = _of_kind("all", (T10, 1000), (RETAIL, 50), (QUEST, 200), (CHESS, 1600))
ONE_ITEM_RULES = _of_kind(
    contenders.ONE_ITEM_RULES, (T10, 1000), (RETAIL, 10), (QUEST, 20), (BMS2, 39), (CHESS, 2000)
)
RULES = _of_kind(contenders.RULES, (T10, 1000), (RETAIL, 10), (QUEST, 200), (MUSHROOM, 2000))
DROP_IN = _of_kind(contenders.RULES, (QUEST, 250), (BMS1, 60), (CHESS, 2600), (MUSHROOM, 2000))
# Each pair has one support, and ten times the baskets.
SCALING = [
    (Workload(Synthetic("T10D100KN10K"), 100), MILLION_T10),
    (MILLION_T10, Workload(Synthetic("T10D10MN10K"), 10_000)),
]

# Nothing is tuned to these.
_SHORT, _WIDE = Synthetic("T5D1000KN100K", 2), Synthetic("T15D500KN100K", 3)
_LONG, _NARROW = Synthetic("T40D100KN1K", 4), Synthetic("T20D300KN60", 5)
_SURVEY = Synthetic("survey", 6)
UNSEEN_SPARSE = _of_kind(
    "all", (_SHORT, 50), (_WIDE, 100), (_LONG, 300), (RETAIL, 12), (QUEST, 5), (BMS2, 20)
)
UNSEEN_DENSE = _of_kind(
    "all", (_NARROW, 15_000), (_SURVEY, 80_000), (BMS1, 35), (CHESS, 1900), (MUSHROOM, 400)
)
UNSEEN_CLOSED, UNSEEN_MAXIMAL = (
    _of_kind(kind, (_WIDE, 100), (_SURVEY, 80_000), (RETAIL, 4), (BMS2, 12), (CHESS, 1500))
    for kind in ("closed", "maximal")
)
UNSEEN_LEVEL_WISE = _of_kind("all", (_SHORT, 200), (_NARROW, 30_000), (BMS1, 45), (RETAIL, 12))
