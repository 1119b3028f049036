"""The process of one contender. It runs once for each line of input, and replies in JSON lines."""

import importlib
import json
import os
import resource
import sys
import time
from pathlib import Path

from benchmarks.contenders import Task, module_of


def _peak_bytes() -> int:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # On Linux, getrusage starts from the peak of the parent.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def serve(task: Task) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def reply(*values: object) -> None:
        print(json.dumps(values), file=replies, flush=True)

    tool = (
        importlib.import_module("benchmarks.timing.whole") if task.whole else module_of(task.tool)
    )
    for line in sys.stdin:
        run = tool.prepare(task)
        reply()
        start = time.perf_counter()
        result = run()
        reply(time.perf_counter() - start, _peak_bytes())
        answer = tool.answer(result) if json.loads(line)["check"] else None
        summary = () if answer is None else (len(answer.counts), answer.checksum())
        del result, answer  # before the reply, so that freeing them disturbs nobody's turn
        reply(*summary)


if __name__ == "__main__":
    serve(Task(*json.loads(sys.argv[1])))
