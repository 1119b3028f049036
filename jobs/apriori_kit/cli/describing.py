"""The subcommand `apriori-kit describe`."""

from typing import Any

import click

from apriori_kit.cli.flags import INPUT, RUN, GroupedCommand, flags
from apriori_kit.mining.request import DESCRIPTION_OPTIONS
from apriori_kit.options.reading import Reading
lazy from apriori_kit.mining import description

_READING = Reading.declarations()


@click.command(
    cls=GroupedCommand,
    params=[
        *flags(INPUT, _READING),
        *flags(RUN, DESCRIPTION_OPTIONS, only=DESCRIPTION_OPTIONS.keys() - _READING.keys()),
    ],
    epilog="Example: apriori-kit describe orders.csv --basket order --item product",
)
@click.argument("source", metavar="INPUT")
def describe(source: str, **keywords: Any) -> None:
    """Show how INPUT is read, and what it holds.

    This prints its first baskets, its commonest items, and how many items and pairs reach a few
    supports. INPUT may be - for standard input.
    """
    click.echo(description.describe(source, keywords))
