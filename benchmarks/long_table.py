"""From a long CSV file of ten million rows, with text items, to rules."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks import field
from benchmarks.contenders import ONE_ITEM_RULES, RULES
from benchmarks.data import orders
from benchmarks.data.datasets import Synthetic
from benchmarks.data.workloads import T10, Workload
from benchmarks.field import Contender


@dataclass(frozen=True)
class Orders(Synthetic):
    shuffled: bool = False

    def __str__(self) -> str:
        return f"{self.name} as {'shuffled ' * self.shuffled}orders"

    def path(self) -> Path:
        baskets = super().path()
        path = baskets.with_name(f"{baskets.stem}-orders{'-shuffled' * self.shuffled}.csv")
        if not path.exists():
            orders.write_orders(baskets, path, shuffled=self.shuffled)
        return path


OURS = [Contender("apriori-kit orders")]
# pyfim has only one-item consequents, and rusket only those of any length.
RACES = [
    (
        [Workload(Orders(T10.name, shuffled=shuffled), 1000, kind) for shuffled in (False, True)],
        [
            Contender("peer orders", f"{loader} {peer.tool.split()[0]} {peer.setting}")
            for loader in orders.LOADERS
            for peer in peers
        ],
    )
    for kind, peers in ((ONE_ITEM_RULES, field.ONE_ITEM_RULES), (RULES, field.RULES))
]
