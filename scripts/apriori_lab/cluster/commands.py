"""The commands that run a cluster. Their imports are lazy, so that `--help` is quick."""

import json
import signal
import sys
from contextlib import suppress
from typing import Any

import click
lazy from tabulate import tabulate

from apriori_lab.options import cluster_option
lazy from apriori_lab.cluster.operations import access, lifecycle
lazy from apriori_lab.cluster.operations.status import (
    ask_health,
    describe,
    node_table,
    require_health,
    summary,
    with_firewall_problems,
)
lazy from apriori_lab.cluster.operations.submit import submit as submit_job
lazy from apriori_lab.cluster.operations.ui import open_pages
lazy from apriori_lab.cluster.planning.manifest import Manifest
lazy from apriori_lab.cluster.planning.state import State


@click.command(epilog="Example: apriori-lab up --nodes 20 --memory 1g")
@cluster_option
@click.option(
    "--nodes",
    type=int,
    envvar="NODES",
    show_envvar=True,
    help="The number of containers, with the master.",
)
@click.option(
    "--memory", envvar="MEMORY", show_envvar=True, help="Each worker's memory, such as 1g."
)
@click.option(
    "--inventory",
    type=click.Path(resolve_path=True),
    envvar="INVENTORY",
    show_envvar=True,
    help="An Ansible inventory, in place of --nodes and --memory.",
)
@click.option(
    "--base-image",
    envvar="BASE_IMAGE",
    show_envvar=True,
    help="The Debian image that the containers are built on.",
)
def up(state: State, **request: Any) -> None:
    """Start the cluster, and wait until it is healthy."""
    click.echo(summary(lifecycle.bring_up(state, lifecycle.Request(**request))))


@click.command(epilog="Example: apriori-lab scale 5")
@cluster_option
@click.argument("nodes", metavar="N", type=int)
def scale(state: State, nodes: int) -> None:
    """Add or remove workers, to make N nodes with the master.

    The last workers go first. Their data is moved to the others, and then they are erased.
    """
    click.echo(summary(lifecycle.scale(state, nodes)))


@click.command(epilog="Example: apriori-lab down --wipe")
@cluster_option
@click.option("--wipe", is_flag=True, help="Also erase the cluster's data and software.")
@click.option("--yes", is_flag=True, help="Do not ask before erasing.")
@click.option("--skip-unreachable", is_flag=True, help="Go on without machines that are gone.")
def down(state: State, wipe: bool, yes: bool, skip_unreachable: bool) -> None:
    """Stop the cluster. Its data is kept for the next `up`."""
    if wipe and not yes:
        click.confirm(f"Erase all data of the cluster {state.name}?", abort=True, err=True)
    lifecycle.take_down(state, wipe=wipe, skip_unreachable=skip_unreachable)
    click.echo(f"The cluster {state.name} is down{', and its data is erased' if wipe else ''}.")


@click.command(epilog="Example: apriori-lab status --json")
@cluster_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of a table.")
def status(state: State, as_json: bool) -> None:
    """Show each node's daemons, capacity and use. Exit 1 unless the cluster is healthy."""
    cluster = Manifest.require(state)
    health = with_firewall_problems(cluster, ask_health(cluster))
    if as_json:
        click.echo(json.dumps(describe(cluster, health), indent=2))
    else:
        click.echo(node_table(cluster, health) + "\n")
    require_health(cluster, health)
    click.echo(summary(cluster), err=as_json)


@click.command(epilog="Example: apriori-lab ui --cluster lab")
@cluster_option
def ui(state: State) -> None:
    """Show the cluster's web pages on this machine's loopback, until Ctrl-C."""
    with suppress(KeyboardInterrupt), open_pages(Manifest.require(state)) as pages:
        click.echo(tabulate(pages.items(), tablefmt="plain"))
        click.echo("Press Ctrl-C to close them.", err=True)
        signal.pause()


@click.command(
    context_settings={"allow_interspersed_args": False},
    epilog="Example: apriori-lab shell hdfs dfs -ls /",
)
@cluster_option
@click.option("--node", metavar="NODE", help="The node to run on. Default: the master.")
@click.argument("command", nargs=-1)
def shell(state: State, node: str | None, command: tuple[str, ...]) -> None:
    """Open a shell on a node as the service user, or run COMMAND there."""
    cluster = Manifest.require(state)
    access.open_shell(cluster, node or cluster.master, command)


@click.command(epilog="Example: apriori-lab logs worker-01 nodemanager --follow")
@cluster_option
@click.argument("name", metavar="[NODE|APPLICATION]", required=False)
@click.argument("daemon", required=False)
@click.option(
    "-n",
    "--lines",
    type=click.IntRange(0),
    default=40,
    help="Print this many of the last lines. Default: 40.",
)
@click.option("-f", "--follow", is_flag=True, help="Go on printing until Ctrl-C.")
def logs(state: State, name: str | None, daemon: str | None, **how: Any) -> None:
    """Print the logs of a node's daemons, or of a finished YARN application's tasks."""
    cluster = Manifest.require(state)
    sys.exit(access.show_logs(cluster, name or cluster.master, daemon, **how))


@click.command(
    context_settings={"ignore_unknown_options": True},
    epilog="Example: apriori-lab submit itemsets baskets.dat --min-count 100 -o found.parquet",
)
@cluster_option
@click.argument("command", type=click.Choice(["itemsets", "rules"]))
@click.argument("arguments", metavar="INPUT [OPTIONS]", nargs=-1, type=click.UNPROCESSED)
def submit(state: State, command: str, arguments: tuple[str, ...]) -> None:
    """Upload INPUT, mine it on the cluster, and bring the result back.

    The OPTIONS are those of `apriori-kit itemsets` or `apriori-kit rules`, and the default
    engine is spark.
    """
    submit_job(state, command, arguments)


COMMANDS = [up, scale, down, status, ui, shell, logs, submit]
