"""Options that several commands take."""

import click

lazy from apriori_lab.cluster.planning.state import State


def _state_of(_context: click.Context, _option: click.Parameter, name: str) -> State:
    return State(name)


cluster_option = click.option(
    "--cluster",
    "state",
    callback=_state_of,
    metavar="NAME",
    default="default",
    envvar="CLUSTER",
    show_envvar=True,
    help="The cluster's name. Default: default.",
)
