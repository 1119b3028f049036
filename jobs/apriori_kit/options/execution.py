"""How to run: the options that change a run's speed, and never its answer."""

from dataclasses import dataclass

from apriori_kit.concurrency.parallel import usable_cores
from apriori_kit.errors import InputError
from apriori_kit.options.declaring import Options, declare
from apriori_kit.options.naming import option
from apriori_kit.options.values import choice, whole_number

COUNTERS = ("auto", "hash-tree", "trie", "hash-trie", "mixed-trie", "bitmap")
MOST_TASKS = 10_000


@dataclass(frozen=True, kw_only=True)
class Execution(Options):
    """The names of the algorithms and of the engines are checked by their registries."""

    algorithm: str = declare(
        "The algorithm to run: a built-in one, or your own as file.py:function.",
        default="depth-first",
        metavar="NAME",
    )
    counter: str | None = choice(
        "The structure in which a level-wise algorithm counts its candidates. By default it is "
        "the algorithm's own, or else auto.",
        COUNTERS,
    )
    engine: str | None = declare(
        "Where the tasks run. By default that is local, or spark for a Spark DataFrame."
    )
    maps: int | None = whole_number(
        "Cut the baskets into this many blocks, one for each map task.", most=MOST_TASKS
    )
    lines_per_map: int | None = whole_number("Cut the baskets into blocks of this many baskets.")
    reduces: int | None = whole_number("Give each job this many reduce tasks.", most=MOST_TASKS)
    threads: int | None = whole_number(
        "Use this many threads on this machine. By default every core is used.", most=MOST_TASKS
    )

    @property
    def threads_used(self) -> int:
        return self.threads or usable_cores()

    @property
    def sets_blocks(self) -> bool:
        """Whether the caller has said how to cut the baskets."""
        return bool(self.maps or self.lines_per_map)

    def _check_together(self) -> None:
        if self.maps and self.lines_per_map:
            raise InputError(f"Give {option('maps')} or {option('lines_per_map')}, not both.")
