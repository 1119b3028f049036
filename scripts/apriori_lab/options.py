"""Options that several commands take."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from apriori_lab.cluster.planning.state import State


def _state_of(_context: click.Context, _option: click.Parameter, name: str) -> State:
    from apriori_lab.cluster.planning.state import State

    return State(name)


cluster_option = click.option(
    "--cluster",
    "state",
    callback=_state_of,
    metavar="NAME",
    default="default",
    envvar="CLUSTER",
    show_envvar=True,
    help="Which cluster.",
)
