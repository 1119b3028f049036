"""The `apriori-lab` command."""

import signal
import sys

import click

from apriori_kit.errors import AprioriError
from apriori_kit.version import VERSION
from apriori_lab.cluster import commands as cluster
from apriori_lab.experiments import commands as experiments


@click.group(
    commands=[*cluster.COMMANDS, *experiments.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: apriori-lab up && apriori-lab run",
)
@click.version_option(VERSION, prog_name="apriori-lab")
def lab() -> None:
    """Run a Hadoop and Spark cluster, and experiments on it."""


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        lab()
    except ModuleNotFoundError as error:
        sys.exit(f"apriori-lab needs {error.name}. Install the extra: apriori-kit[lab].")
    except AprioriError as error:
        click.echo(error, err=True)
        sys.exit(error.exit_code)
    except OSError as error:
        sys.exit(f"{error.filename or 'apriori-lab'}: {error.strerror or error}.")
