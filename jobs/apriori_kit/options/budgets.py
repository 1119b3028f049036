"""Budgets: the limits past which a run is refused. An answer is never cut to fit them."""

import math
from dataclasses import dataclass
from typing import Any

from apriori_kit.errors import InputError
from apriori_kit.options.declaring import Options, declare
from apriori_kit.options.naming import option
from apriori_kit.options.sizes import MIB, parse_size
from apriori_kit.options.values import whole_number

DEFAULT_MAX_RESULTS = 100_000_000
_LEAST_MEMORY = 32 * MIB


def _as_bytes(memory: Any) -> int:
    """A number is bytes, and text has a unit."""
    is_number = hasattr(memory, "__int__") and abs(memory) < math.inf
    return int(memory) if is_number else parse_size(str(memory))


def _check_memory(_: str, value: Any) -> int | str:
    """Text is kept as it was written, for the run record."""
    if (size := _as_bytes(value)) < _LEAST_MEMORY:
        raise InputError(f"{option(memory=value)} is too little. The least is 32m.")
    return value if isinstance(value, str) else size


@dataclass(frozen=True, kw_only=True)
class Budgets(Options):
    memory: int | str | None = declare(
        "Keep the run's data within this much memory, such as 8g. By default that is half of the "
        "machine's, or on a cluster a task's share.",
        check=_check_memory,
        metavar="SIZE",
    )
    max_results: int = whole_number(
        "Refuse an answer of more itemsets or rules than this.", default=DEFAULT_MAX_RESULTS
    )

    @property
    def memory_bytes(self) -> int | None:
        return None if self.memory is None else _as_bytes(self.memory)
