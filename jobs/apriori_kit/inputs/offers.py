"""Refuses an unclear input, and offers only options that have been tried on its first rows."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

from apriori_kit.engines import registry as engines
from apriori_kit.engines.contract import Resources
from apriori_kit.engines.runner import Runner
from apriori_kit.errors import InputError
from apriori_kit.inputs import sources
from apriori_kit.inputs.account import LAYOUT_NAMES, as_set
from apriori_kit.inputs.blocks import first_baskets
from apriori_kit.inputs.detect.readings import Options, UnclearError
from apriori_kit.inputs.detect.sample import SAMPLE_ROWS
from apriori_kit.options.naming import option
from apriori_kit.options.reading import Reading

_MOST_OFFERS = 6
_CHOOSING = ("layout", "basket", "item", "header", "separator", "exclude")


class Offer(NamedTuple):
    options: Options
    layout: str
    baskets: list[list[Any]]


class RefusalError(InputError):
    """The input could be read as each of `offers` says."""

    def __init__(self, message: str, offers: list[Offer] | None = None) -> None:
        super().__init__(message)
        self.offers = offers or []


def refusal(error: UnclearError, given: Reading) -> InputError:
    failures: list[InputError] = []
    tried = [*_tried(error, error.reopen, given, failures)]
    if not tried and given.where:  # The first rows may have none that matches.
        tried = [*_tried(error, error.reopen, replace(given, where=()), failures)]
    offers = [o for at, o in enumerate(tried) if all(o.baskets != e.baskets for e in tried[:at])]
    if not offers:
        ways = f"Name its columns with {option('basket')} and {option('item')}."
        return failures[0] if failures else InputError(f"{error}\n{ways}")
    lines = [str(error), "Give the options under the reading that has the right first baskets:"]
    for options, layout, baskets in offers[:_MOST_OFFERS]:
        lines.append(f"  As {LAYOUT_NAMES[layout]}: {' '.join(map(as_set, baskets[:2]))}")
        lines.append(f"    {option(**options)}")
    return RefusalError("\n".join(lines), offers[:_MOST_OFFERS])


def _tried(
    error: UnclearError,
    reopen: Callable[[Reading], Any],
    given: Reading,
    failures: list[InputError],
) -> Iterator[Offer]:
    """Loads the first rows with each candidate. One that is unclear leads to further ones."""
    for candidate in error.candidates:
        try:
            if (reading := replace(given, **candidate)) != given:
                yield _offer(sources.as_source(reopen(reading), reading), reading)
        except UnclearError as further:
            yield from _tried(further, reopen, reading, failures)
        except InputError as failure:
            failures.append(failure)


def _offer(source: sources.Source, reading: Reading) -> Offer:
    with closing(engines.start("local", Resources(threads=1))) as engine:
        blocks = sources.load(source, Runner(engine), lambda _: 1)
        baskets = first_baskets(engine, blocks, SAMPLE_ROWS)
    given = {name: getattr(reading, name) for name in _CHOOSING}
    options = {
        name: value[0] if isinstance(value, tuple) and len(value) == 1 else value
        for name, value in given.items()
        if value not in (None, ())
    }
    return Offer(options, source.how.layout, baskets)
