"""Times a whole process, start-up included, from the file to Parquet."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from pyarrow import parquet

from benchmarks.contenders import Task
from benchmarks.timing.answers import Answer


def prepare(task: Task) -> Callable[[], str]:
    output = Path(task.scratch, "itemsets.parquet")
    output.unlink(missing_ok=True)
    if task.tool == "apriori-kit":
        command = [str(Path(sys.executable).with_name("apriori-kit")), "itemsets", task.path]
        command += ["--min-count", str(task.min_count), "--kind", task.kind]
        command += ["--algorithm", task.setting, "-o", str(output)]
    else:
        command = [sys.executable, "-m", "benchmarks.timing.script", json.dumps(task), str(output)]

    def run() -> str:
        if subprocess.run(command).returncode:
            raise SystemExit(1)  # it has said why
        return str(output)

    return run


def answer(output: str) -> Answer:
    return Answer.of_table(parquet.read_table(output))
