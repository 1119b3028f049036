"""The commands `run` and `report`. Their imports are lazy, which keeps `--help` quick."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from apriori_kit.engines.registry import ENGINES
from apriori_kit.errors import RunError
from apriori_kit.options.budgets import Budgets
from apriori_lab.options import cluster_option
lazy from apriori_lab.cluster.planning.state import State
lazy from apriori_lab.experiments.analysis.agreement import check_agreement
lazy from apriori_lab.experiments.execution.plan import Overrides
lazy from apriori_lab.experiments.execution.store import Store, Version
lazy from apriori_lab.experiments.execution.workflow import Request, run_suite, stop_detached
lazy from apriori_lab.experiments.report.page import write_report
lazy from apriori_lab.experiments.report.summary import summarise
lazy from apriori_lab.experiments.suite.loader import load_suite

_INTERRUPTED = 130
_POSITIVE = click.FloatRange(0, min_open=True)


def _variable[F: Callable[..., None]](name: str, text: str, **options: Any) -> Callable[[F], F]:
    """Declares an option that is also a variable of `make run-experiments`."""
    variable = name.removeprefix("--").replace("-", "_").upper()
    return click.option(name, envvar=variable, show_envvar=True, help=text, **options)


_suite_option = _variable(
    "--suite", "Use the bundled suite of this name, or this YAML file.", default="quick"
)
_results_option = _variable(
    "--results",
    "Keep the results in this folder.",
    type=click.Path(path_type=Path, file_okay=False),
    default="results",
)


@click.command(epilog="Example: apriori-lab run --suite paper-b --figures B2,B5 --scale 0.1")
@cluster_option
@_suite_option
@_results_option
@_variable("--figures", "Run only these figures, such as A11,A12.", default="")
@_variable(
    "--scale",
    "Use only this fraction of each data set, such as 0.1.",
    type=click.FloatRange(0, 1, min_open=True),
    default=1.0,
)
@_variable(
    "--data",
    "Take the public data sets from this folder, and download nothing.",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
)
@_variable("--engine", "Run every trial on this engine.", type=click.Choice(ENGINES))
@_variable("--repeats", "Run this many trials of each set-up.", type=click.IntRange(1))
@_variable("--time-out", "Stop a trial after this many seconds.", type=_POSITIVE)
@_variable("--label", "Store the results under this name.")
@_variable(
    "--cpus", "Limit each worker's container to this many CPUs.", type=click.FloatRange(0.01)
)
@click.option("--memory", metavar="SIZE", help="Give every trial this memory budget, such as 1g.")
@click.option("--plan", is_flag=True, help="Show what would run, and stop.")
@click.option("--detach", is_flag=True, help="Let the cluster's master run the trials on its own.")
@click.option("--stop", is_flag=True, help="End the trials that --detach started.")
def run(
    state: State,
    suite: str,
    results: Path,
    figures: str,
    scale: float,
    engine: str | None,
    memory: str | None,
    repeats: int | None,
    time_out: float | None,
    stop: bool,
    **rest: Any,
) -> None:
    """Run a suite of experiments on the cluster, or on this machine if none is up."""
    if stop:
        stop_detached(state, results)
        return
    Budgets(memory=memory)  # This refuses a bad size before anything runs.
    chosen = load_suite(suite).select(figures.replace(",", " ").split(), repeats, time_out)
    request = Request(state, results, Overrides(scale, engine, memory), **rest)
    try:
        version = run_suite(chosen, request)
    except KeyboardInterrupt:
        click.echo(
            "Stopped. The trials that ended are stored, and the same command resumes.", err=True
        )
        sys.exit(_INTERRUPTED)
    if version:
        click.echo(summarise(version, [figure.name for figure, _ in chosen.figures]))
        _report(version, [])


@click.command(epilog="Example: apriori-lab report --label after --compare before")
@_suite_option
@_results_option
@_variable("--label", "Report the results with this label. The default is the latest.")
@click.option(
    "--compare", metavar="LABEL", multiple=True, help="Compare with the results of this label."
)
def report(suite: str, results: Path, label: str | None, compare: tuple[str, ...]) -> None:
    """Write a suite's report, figures and CSV file again from the stored trials."""
    store, name = Store(results), Path(suite).stem
    _report(store.open(name, label), [store.open(name, other) for other in compare])


def _report(version: Version, others: list[Version]) -> None:
    agreement = check_agreement([version, *others])
    page = write_report(version, others, agreement)
    if agreement.differences:
        raise RunError("\n".join([*agreement.differences, f"The report marks them: {page}"]))
    click.echo(f"{agreement.summary} The report is {page}")


COMMANDS = [run, report]
