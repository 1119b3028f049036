"""What every output format offers."""

from collections.abc import Callable
from typing import Any, NamedTuple

from apriori_kit.answers.decoder import Columns


class Writer(NamedTuple):
    """`render` prepares some rows, on any thread. One thread then passes those to `write`."""

    render: Callable[[Columns], Any]
    write: Callable[[Any], Any]
