"""The commands `run` and `report`. They import as they are called, for a quick `--help`."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from apriori_kit.engines.registry import ENGINES
from apriori_kit.errors import RunError
from apriori_kit.options.budgets import Budgets
from apriori_lab.options import cluster_option

if TYPE_CHECKING:
    from apriori_lab.cluster.planning.state import State
    from apriori_lab.experiments.execution.store import Version

Command = TypeVar("Command", bound=Callable[..., None])

_INTERRUPTED = 130
_POSITIVE = click.FloatRange(0, min_open=True)


def _variable(name: str, text: str, **options: Any) -> Callable[[Command], Command]:
    """An option that is also a variable of `make run-experiments`."""
    variable = name.removeprefix("--").replace("-", "_").upper()
    return click.option(name, envvar=variable, show_envvar=True, help=text, **options)


_suite_option = _variable("--suite", "A bundled suite's name, or a YAML file.", default="quick")
_results_option = _variable(
    "--results",
    "The folder of the store.",
    type=click.Path(path_type=Path, file_okay=False),
    default="results",
)


@click.command(epilog="Example: apriori-lab run --suite paper-b --figures B2,B5 --scale 0.1")
@cluster_option
@_suite_option
@_results_option
@_variable("--figures", "Only these, such as A11,A12.", default="")
@_variable("--scale", "Shrink the data.", type=click.FloatRange(0, 1, min_open=True), default=1.0)
@_variable(
    "--data",
    "A folder with the public data sets, in place of fetching them.",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
)
@_variable("--engine", "In place of the suite's.", type=click.Choice(ENGINES))
@_variable("--repeats", "In place of the suite's.", type=click.IntRange(1))
@_variable("--time-out", "Seconds for a run, in place of the suite's.", type=_POSITIVE)
@_variable("--label", "A name for this version of the results.")
@_variable("--cpus", "A CPU quota for each worker's container.", type=click.FloatRange(0.01))
@click.option("--memory", metavar="SIZE", help="Each run's --memory, in place of the suite's.")
@click.option("--plan", is_flag=True, help="Show what would run, and stop.")
@click.option("--detach", is_flag=True, help="Leave the runs to the cluster's master.")
@click.option("--stop", is_flag=True, help="End the runs that were left to the master.")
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
    """Run a suite of experiments: on the cluster if it is up, and otherwise here."""
    from apriori_lab.experiments.execution import workflow
    from apriori_lab.experiments.execution.plan import Overrides
    from apriori_lab.experiments.suite.loader import load_suite

    if stop:
        workflow.stop_detached(state, results)
        return
    Budgets(memory=memory)
    chosen = load_suite(suite).narrowed(figures.replace(",", " ").split(), repeats, time_out)
    request = workflow.Request(state, results, Overrides(scale, engine, memory), **rest)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        version = workflow.run_suite(chosen, request)
    except KeyboardInterrupt:
        click.echo(
            "Stopped. The runs that ended are stored, and the same command goes on.", err=True
        )
        sys.exit(_INTERRUPTED)
    if version:
        _report(version, [], shown=[figure.name for figure, _ in chosen.figures])


@click.command(epilog="Example: apriori-lab report --label after --compare before")
@_suite_option
@_results_option
@_variable("--label", "The version to report. Default: the one that was run last.")
@click.option("--compare", metavar="LABEL", multiple=True, help="Set another version beside it.")
def report(suite: str, results: Path, label: str | None, compare: tuple[str, ...]) -> None:
    """Write a suite's report, figures and CSV again from the stored runs."""
    from apriori_lab.experiments.execution.store import Store

    store, name = Store(results), Path(suite).stem
    _report(store.open(name, label), [store.open(name, other) for other in compare], shown=[])


def _report(version: Version, others: list[Version], *, shown: list[str]) -> None:
    from apriori_lab.experiments.analysis.agreement import disagreements
    from apriori_lab.experiments.report.page import write_report
    from apriori_lab.experiments.report.summary import summarise

    if shown:
        click.echo(summarise(version, shown))
    page = write_report(version, others)
    if faults := disagreements([version, *others]):
        raise RunError("\n".join([*faults, f"The report marks them: {page}"]))
    click.echo(f"All answers agree. The report is {page}")


COMMANDS = [run, report]
