"""The subcommands of `apriori-kit`."""

import json
import logging
import sys
from typing import Any

import click

from apriori_kit.cli.describing import describe
from apriori_kit.cli.flags import (
    FIND,
    INPUT,
    OUTPUT,
    RUN,
    Flag,
    GroupedCommand,
    flags,
    output_flags,
)
from apriori_kit.errors import InputError
from apriori_kit.mining.request import ItemsetRequest, RuleRequest, requests_for_rules
from apriori_kit.options.budgets import Budgets
from apriori_kit.options.execution import Execution
from apriori_kit.options.query import ItemsetQuery, RuleQuery
from apriori_kit.options.reading import Reading
from apriori_kit.version import VERSION
lazy from apriori_kit import synthetic
lazy from apriori_kit.answers.results import Result
lazy from apriori_kit.mining import advice
lazy from apriori_kit.mining.itemsets import mine_itemsets
lazy from apriori_kit.mining.outputs import opened
lazy from apriori_kit.mining.rules import mine_rules, rules_of
lazy from apriori_kit.output.saved import load

log = logging.getLogger(__name__)

_READING = flags(INPUT, Reading.declarations())
_RUNNING = flags(RUN, Execution.declarations() | Budgets.declarations())


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: apriori-kit itemsets baskets.dat --top 20",
)
@click.version_option(VERSION, prog_name="apriori-kit")
def commands() -> None:
    """Frequent itemsets and association rules, on one machine, Spark or Hadoop."""


commands.command_class = GroupedCommand
commands.add_command(describe)


@commands.command(
    params=[*_READING, *flags(FIND, ItemsetQuery.declarations()), *_RUNNING, *output_flags()],
    epilog="Example: apriori-kit itemsets baskets.dat --min-support 0.1% -o out.csv",
)
@click.argument("source", metavar="INPUT")
def itemsets(source: str, output: str | None, record: str | None, **keywords: Any) -> None:
    """Find the frequent itemsets of INPUT, a file or a folder of parts.

    Give one threshold: --min-support, --min-count or --top.
    """
    request = ItemsetRequest.of(keywords)
    settings = request.to_record()
    with opened(source, output, record, settings=settings, print_to=sys.stdout.buffer) as outputs:
        result = mine_itemsets(source, request, outputs)
    _report(result)


@commands.command(
    params=[
        *_READING,
        Flag(
            INPUT,
            "--from",
            "saved",
            metavar="FILE",
            help="In place of mining INPUT, make the rules of the itemsets in this Parquet file, "
            "or narrow the rules in it.",
        ),
        *flags(FIND, ItemsetQuery.declarations() | RuleQuery.declarations()),
        *_RUNNING,
        *output_flags(),
    ],
    epilog="Example: apriori-kit rules orders.csv --basket order --item product --top 20",
)
@click.argument("source", metavar="[INPUT]", required=False)
def rules(
    source: str | None,
    saved: str | None,
    output: str | None,
    record: str | None,
    **keywords: Any,
) -> None:
    """Find the association rules of INPUT, or of saved itemsets or rules.

    With no threshold, this finds the best 100 rules, or the best --top K. With --min-support,
    --min-count or --from, and no --top, it finds every rule that reaches --min-confidence.
    """
    if (source is None) == (saved is None):
        raise InputError("Give either INPUT or --from SAVED.parquet.")
    stdout = sys.stdout.buffer
    if saved is None:
        for_itemsets, request = requests_for_rules(keywords)
        settings = for_itemsets.to_record() | request.to_record()
        with opened(source, output, record, settings=settings, print_to=stdout) as outputs:
            result = mine_rules(source, for_itemsets, request, outputs)
    else:
        request = RuleRequest.of(keywords)
        settings = request.to_record()
        with opened(saved, output, record, settings=settings, print_to=stdout) as outputs:
            result = rules_of(load(saved), request, outputs)
    _report(result)


@commands.command(
    params=[
        *_READING,
        *flags(FIND, ItemsetQuery.declarations(), only=("min_support", "min_count")),
        Flag(
            RUN,
            "--memory",
            metavar="SIZE",
            help="Advise for machines with this much memory each. By default it is this machine's.",
        ),
        Flag(OUTPUT, "--json", "as_json", is_flag=True, help="Print the advice as JSON."),
    ],
    epilog="Example: apriori-kit advise baskets.dat --min-support 0.1% --memory 8g",
)
@click.argument("source", metavar="INPUT")
def advise(source: str, as_json: bool, **keywords: Any) -> None:
    """Measure INPUT, estimate the answer's size, and say what to run."""
    if (keywords["min_support"] is None) == (keywords["min_count"] is None):
        raise InputError("Give exactly one of --min-support and --min-count.")
    request = ItemsetRequest.of(keywords)
    given = advice.advise(source, request)
    click.echo(json.dumps(given.to_record(), indent=2) if as_json else given)


@commands.command(
    params=[
        Flag(
            INPUT,
            "--seed",
            type=int,
            default=1,
            show_default=True,
            metavar="N",
            help="Seed the random numbers. The same name and seed always give the same bytes.",
        ),
        *flags(RUN, Execution.declarations(), only=("threads",)),
        Flag(
            OUTPUT,
            "-o",
            "--output",
            required=True,
            metavar="FILE",
            help="Write the baskets to this file, gzipped if its name ends in .gz.",
        ),
    ],
    epilog="Example: apriori-kit generate T10D1000KN10K --seed 1 -o baskets.dat",
)
@click.argument("name")
def generate(name: str, seed: int, threads: int | None, output: str) -> None:
    """Make the synthetic baskets that NAME describes.

    T10D1000KN10K has baskets of mean length 10, 1,000K baskets and 10K items.
    """
    threads = Execution(threads=threads).threads_used
    synthetic.generate(name, seed=seed, output=output, threads=threads)


def _report(result: Result) -> None:
    sys.stdout.flush()
    record, noun = result.record, result.decoder.form.noun
    log.info(
        f"{len(result):,} {noun.removesuffix('s') if len(result) == 1 else noun} with a count of "
        f"at least {record['min_count']:,} in {record['baskets']:,} baskets, "
        f"in {record['seconds']:.2f} s on {record['ran_on']}."
    )
    if result.why_empty:
        log.info(result.why_empty)
