"""Single rows, as iterating over itemsets or rules gives them."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Itemset:
    """One itemset: its sorted `items`, its `count` and its `support`."""

    items: list[Any]
    count: int
    support: float


@dataclass(frozen=True, slots=True)
class Rule:
    """One rule, with an attribute for each column: `antecedent`, `consequent`, `lift` and so on."""

    antecedent: list[Any]
    consequent: list[Any]
    count: int
    support: float
    confidence: float
    lift: float
    antecedent_support: float = field(repr=False)
    consequent_support: float = field(repr=False)
    representativity: float = field(repr=False)
    leverage: float
    conviction: float = field(repr=False)
    zhangs_metric: float = field(repr=False)
    jaccard: float = field(repr=False)
    certainty: float = field(repr=False)
    kulczynski: float = field(repr=False)
    p_value: float = field(repr=False)
    p_adjusted: float
