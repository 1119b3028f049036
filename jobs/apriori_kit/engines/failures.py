"""Tells a lack of memory from other failures, in the reports of a JVM, of Spark and of YARN.

Those programs give their cause only as text. This module is the one place that reads it for that
purpose, so that all other code can decide by an error's kind.
"""

import re

from apriori_kit.errors import BudgetError, RunError
from apriori_kit.options.naming import option

_SIGNS_OF_NO_MEMORY = [
    r"OutOfMemoryError|Java heap space|GC overhead limit exceeded",  # a JVM
    r"running .*beyond .*memory limit",  # YARN's NodeManager
    r"exceeding (\w+ )?memory limits|OOMKilled",  # Spark, on YARN and on Kubernetes
    # Spark's executors exit with 52 when their heap is full. The kernel's killer causes 137.
    r"(?i:exit|exited|failed)( with)? (code|status)( is|:)? (52|137)\b|<Signals.SIGKILL",
    r"^MemoryError\b",  # Python, outside our own task code
]
_LINE_WITH_A_SIGN = re.compile("|".join(_SIGNS_OF_NO_MEMORY))
_LONGEST_QUOTE = 400  # characters


def error_for(subject: str, cause: str, report: str = "") -> RunError:
    """The error to raise because `subject`, such as "Spark", has failed.

    `cause` is shown to the user. `report` is a longer text that is searched as well.
    """
    lines = f"{cause}\n{report}".splitlines()
    if sign := next(filter(_LINE_WITH_A_SIGN.search, lines), None):
        return BudgetError(
            f"{subject} ran out of memory: {sign.strip()[:_LONGEST_QUOTE].rstrip('.')}",
            f"Give the engine more memory, raise {option('maps')} and {option('reduces')} so that "
            "each task holds less, or ask for less",
        )
    return RunError(f"{subject} failed: {cause}")
