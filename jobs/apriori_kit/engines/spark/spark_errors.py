"""Turns the exceptions of PySpark and Py4J into ours."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from apriori_kit.engines import failures
from apriori_kit.errors import RunError

_LONGEST_CAUSE = 600  # characters


@contextmanager
def translated(jvm_log: Path | None = None) -> Iterator[None]:
    """Raises a RunError in place of Spark's error. A JVM that died leaves its cause in the log."""
    try:
        yield
    except Exception as error:
        # The module is compared by name, because a Connect client need not have Py4J.
        is_sparks = type(error).__module__.startswith(("py4j.", "pyspark."))
        if not (is_sparks or isinstance(error, ConnectionError | EOFError)):
            raise
        report = _text_of(error)
        if missing := re.search(r"No module named '(\w+)", report):
            raise RunError(
                f"Spark's executors cannot import {missing[1]}. Install apriori-kit[spark], at the "
                "driver's version, in the Python that they run, or ship an environment that has it "
                "with spark.archives."
            ) from error
        causes = re.findall(r"^.*\w(?:Exception|Error): .*", report, re.MULTILINE)
        cause = (causes or [report])[-1].strip()[:_LONGEST_CAUSE]
        if jvm_log:
            report += "\n" + jvm_log.read_text(errors="replace")
        raise failures.error_for("Spark", cause, report) from error


def _text_of(error: Exception) -> str:
    """A Java exception asks the JVM for its text, and the JVM may have died since."""
    try:
        return str(error) or type(error).__name__
    except Exception:
        return "its JVM has stopped."
