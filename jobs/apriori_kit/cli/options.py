"""The flags that several commands share. Each is a field of Settings."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from apriori_kit.options.settings import (
    ALGORITHMS,
    COUNTERS,
    DEFAULT_MAX_RESULTS,
    ENGINES,
    KINDS,
    LAYOUTS,
)

F = TypeVar("F", bound=Callable[..., Any])


def number(flag: str, help: str) -> Callable[[F], F]:
    return click.option(flag, type=int, metavar="N", help=help)


def _choice(flag: str, names: tuple[str, ...], help: str) -> Callable[[F], F]:
    return click.option(flag, type=click.Choice(names, case_sensitive=False), help=help)


def _repeatable(flag: str, metavar: str, help: str) -> Callable[[F], F]:
    return click.option(
        flag,
        metavar=metavar,
        multiple=True,
        callback=lambda *given: given[-1] or None,
        help=f"{help} Repeatable.",
    )


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


threshold = _together(
    click.option("--min-support", metavar="S", help="A fraction of the baskets: 0.001 or 0.1%."),
    number("--min-count", "A number of baskets."),
)
selection = _together(
    click.option("--top", type=int, metavar="K", help="The K highest counts, and their ties."),
    _choice("--kind", KINDS, "Default: all."),
    number("--min-length", "The fewest items."),
    number("--max-length", "The most items."),
)
rules = _together(
    click.option("--min-confidence", metavar="C", help="From 0 to 1, or a percentage."),
    click.option("--min-lift", type=float, metavar="L", help="1 is independence."),
    click.option("--max-p-value", type=float, metavar="P", help="Fisher's, once corrected."),
    number("--max-consequent", "The most items in a consequent."),
    _repeatable("--antecedent", "ITEM", "Allow it there."),
    _repeatable("--consequent", "ITEM", "Allow it there."),
    click.option("--prune-redundant", is_flag=True, help="Drop a rule that a shorter one equals."),
)
method = _together(
    click.option(
        "--algorithm", metavar="NAME", help=f"{', '.join(ALGORITHMS)}, or file.py:function."
    ),
    _choice("--counter", COUNTERS, "For a level-wise algorithm."),
    _choice("--engine", ENGINES, "Default: local."),
    number("--maps", "Blocks to cut the baskets into."),
    number("--lines-per-map", "Baskets in a block."),
    number("--reduces", "Reduce tasks in a job."),
    number("--threads", "Default: every core."),
    click.option("--memory", metavar="SIZE", help="Such as 8g. Default: half the machine's."),
    number("--max-results", f"Refuse a larger answer. Default: {DEFAULT_MAX_RESULTS:,}."),
)
reading = _together(
    _choice("--layout", LAYOUTS, "How the input holds its baskets, where that is not evident."),
    _repeatable("--basket", "COLUMN", "The basket's key."),
    click.option("--item", metavar="COLUMN", help="The column of items."),
    click.option("--separator", metavar="C", help="The character between items or columns."),
    click.option("--encoding", metavar="NAME", help="Default: utf-8."),
    click.option("--sheet", metavar="NAME", help="The sheet of an Excel workbook."),
)
writing = _together(
    click.option(
        "-o", "--output", metavar="FILE", help="A .parquet, .csv, .jsonl, .html or .txt file."
    ),
    click.option("--record", metavar="FILE", help="Where to write the run record, as JSON."),
)
