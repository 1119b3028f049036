"""Times one of our jobs and a bare streaming job like it, and prints the pairs of seconds.

This script runs on the master. Both jobs have two maps and two reduces, and every task calls one
kernel.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from apriori_kit.engines.contract import Batch, Job, Resources, Side
from apriori_kit.engines.hadoop.engine import HadoopEngine
from apriori_kit.engines.runner import Runner
from apriori_kit.storage import files

TASKS = 2
CALL = """import numpy as np
from apriori_kit.kernels.level_wise.rows import index_rows
index_rows(np.zeros((0, 1), np.uint32), np.zeros(1, np.int32))
"""
BARE_TASK = f"""#!{sys.executable}
import sys
{CALL}
sys.stdout.write(sys.stdin.read())
"""


def pass_on(_: int, batches: Iterator[Batch], __: Side) -> Iterator[Batch]:
    exec(CALL, {})
    yield from batches


def send_on(part: int, batches: Iterator[Batch], side: Side) -> Iterator[tuple[int, Batch]]:
    return ((part, batch) for batch in pass_on(part, batches, side))


def time_pairs(engine: HadoopEngine, folder: Path, repeats: int) -> Iterator[tuple[float, float]]:
    parts = engine.put([[Batch.of("numbers", value=np.arange(10))]] * TASKS)
    job = Job("tiny", "numbers", send_on, pass_on, reducers=TASKS)
    (folder / "task.py").write_text(BARE_TASK)
    (folder / "task.py").chmod(0o755)
    with files.create(f"{parts.path}/lines") as lines:
        lines.write(b"line\n" * TASKS)
    [jar] = Path(os.environ["HADOOP_HOME"]).rglob("hadoop-streaming*.jar")
    bare = [
        *("hadoop", "jar", jar, "-files", folder / "task.py", "-numReduceTasks", str(TASKS)),
        *("-inputformat", "org.apache.hadoop.mapred.lib.NLineInputFormat"),
        *("-mapper", "task.py", "-reducer", "task.py", "-input", f"{parts.path}/lines"),
    ]
    for repeat in range(repeats):
        start = time.perf_counter()
        _, fetched = Runner(engine).run(job, parts, fetch=["numbers"])
        middle = time.perf_counter()
        subprocess.run(
            [*bare, "-output", f"{parts.path}/{repeat}"], capture_output=True, check=True
        )
        if len(fetched["numbers"]) != TASKS:
            sys.exit("Our job lost a batch.")
        yield middle - start, time.perf_counter() - middle


if __name__ == "__main__":
    hadoop = HadoopEngine(Resources(threads=1))
    try:
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps(list(time_pairs(hadoop, Path(scratch), int(sys.argv[1])))))
    finally:
        hadoop.close()
