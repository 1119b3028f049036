"""The commands."""

import json
import logging
import sys
from typing import Any

import click

import apriori_kit
from apriori_kit.cli import options
from apriori_kit.errors import InputError
from apriori_kit.options.rule_settings import RuleSettings
from apriori_kit.options.settings import Settings
from apriori_kit.version import VERSION

log = logging.getLogger(__name__)


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: apriori-kit itemsets baskets.dat --top 20",
)
@click.version_option(VERSION, prog_name="apriori-kit")
def commands() -> None:
    """Frequent itemsets and association rules, on one machine, Spark or Hadoop."""


@commands.command(epilog="Example: apriori-kit itemsets baskets.dat --min-support 0.1% -o out.csv")
@click.argument("source", metavar="INPUT")
@options.threshold
@options.selection
@options.method
@options.reading
@options.writing
def itemsets(source: str, output: str | None, record: str | None, **keywords: Any) -> None:
    """Find the frequent itemsets of INPUT, a file or a folder of parts."""
    settings = Settings.of(keywords)
    from apriori_kit.mining.itemsets import mine
    from apriori_kit.mining.outputs import opened

    with opened(source, output, record, print_to=sys.stdout.buffer) as outputs:
        found = mine(source, settings, outputs)
    _report(found.record, "itemsets")


@commands.command(
    epilog="Example: apriori-kit rules orders.csv --basket order --item product "
    "--min-support 0.1% --min-confidence 0.5 -o rules.html"
)
@click.argument("source", metavar="[INPUT]", required=False)
@click.option("--from", "saved", metavar="FILE", help="Itemsets saved as Parquet, for INPUT.")
@options.rules
@options.threshold
@options.selection
@options.method
@options.reading
@options.writing
def rules(
    source: str | None, saved: str | None, output: str | None, record: str | None, **keywords: Any
) -> None:
    """Find the association rules of INPUT, or of saved itemsets."""
    if (source is None) == (saved is None):
        raise InputError("Give either INPUT or --from ITEMSETS.parquet.")
    asked = RuleSettings.taken_from(keywords)
    from apriori_kit.mining.outputs import opened
    from apriori_kit.mining.rules import mine_rules, rules_of

    with opened(source or saved, output, record, print_to=sys.stdout.buffer) as outputs:
        if saved is None:
            found = mine_rules(source, Settings.of(keywords), asked, outputs)
        else:
            found = rules_of(apriori_kit.load(saved), asked, keywords, outputs)
    _report(found.record, "rules")


@commands.command(epilog="Example: apriori-kit advise baskets.dat --min-support 0.1% --memory 8g")
@click.argument("source", metavar="INPUT")
@options.threshold
@click.option("--memory", metavar="SIZE", help="Of each machine. Default: this one's.")
@options.reading
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def advise(source: str, as_json: bool, **keywords: Any) -> None:
    """Measure INPUT, estimate the answer's size, and say what to run."""
    if (keywords["min_support"] is None) == (keywords["min_count"] is None):
        raise InputError("Give exactly one of --min-support and --min-count.")
    settings = Settings.of(keywords)
    from apriori_kit.mining import advice

    given = advice.advise(source, settings)
    click.echo(json.dumps(given.to_record(), indent=2) if as_json else given)


@commands.command(epilog="Example: apriori-kit generate T10D1000KN10K --seed 1 -o baskets.dat")
@click.argument("name")
@click.option("--seed", type=int, default=1, show_default=True, help="One seed, the same bytes.")
@click.option("--threads", type=click.IntRange(1), metavar="N", help="Default: every core.")
@click.option("-o", "--output", required=True, metavar="FILE", help="Gzipped if it ends in .gz.")
def generate(name: str, seed: int, threads: int | None, output: str) -> None:
    """Make a synthetic set. T10D1000KN10K has mean length 10, 1,000K baskets and 10K items."""
    from apriori_kit import synthetic

    synthetic.generate(name, seed=seed, output=output, threads=threads)


def _report(run: dict[str, Any], noun: str) -> None:
    sys.stdout.flush()
    size, count, baskets = (f"{run[name]:,}" for name in (noun, "min_count", "baskets"))
    noun = noun.removesuffix("s") if size == "1" else noun
    log.info(
        "%s %s with a count of at least %s in %s baskets, in %.2f s on %s.",
        *(
            size,
            noun,
            count,
            baskets,
            run["seconds"],
            run["ran_on"],
        ),
    )
    if "why_empty" in run:
        log.info("%s", run["why_empty"])
