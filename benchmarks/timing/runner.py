"""Drives one contender's process, and keeps what it measured."""

import json
import os
import select
import signal
import statistics
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from benchmarks.contenders import Task
from benchmarks.data.workloads import Workload
from benchmarks.field import Contender

_UNTIMED_SECONDS = 600


class Runner:
    def __init__(self, contender: Contender, workload: Workload) -> None:
        self.contender = contender
        self.workload = workload
        self.times: list[float] = []  # the first is the warm-up's
        self.peak_bytes = 0  # at the end of the warm-up, before any checking
        self.answers: set[tuple[int, int]] = set()  # numbers of itemsets, with their checksums
        self.over: float | None = None
        self.failure: str | None = None
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def sound(self) -> bool:
        return self.over is None and self.failure is None

    @property
    def seconds(self) -> float:
        """The median after the warm-up, or the time-out that it passed."""
        return self.over or statistics.median(self.times[1:])

    def take_turn(self, time_out: float) -> None:
        process = self._process or self._start()
        # Our threads might go wrong in any run. A peer's objects take too long to check each time.
        check = self.contender.ours or not self.times
        try:
            cast(IO[bytes], process.stdin).write(json.dumps({"check": check}).encode() + b"\n")
            _receive(process, _UNTIMED_SECONDS)
            try:
                seconds, peak_bytes = _receive(process, time_out)
            except TimeoutError:
                self.over = time_out
            else:
                self.times.append(seconds)
                self.peak_bytes = self.peak_bytes or peak_bytes
                if summary := _receive(process, _UNTIMED_SECONDS):
                    self.answers.add(tuple(summary))
        except TimeoutError:
            self.failure = "it hung outside the timed part"
        except EOFError, BrokenPipeError:
            last_lines = self._log.read_text(errors="replace").splitlines()[-12:]
            self.failure = "\n".join(["its process ended", *last_lines])
        if not self.sound:
            self.stop()

    def stop(self) -> None:
        if self._process:
            with self._process, suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)  # with its JVM or its command
            self._process = None
            self._scratch.cleanup()

    def _start(self) -> subprocess.Popen[bytes]:
        data, min_count, kind = self.workload
        path = str(data.path())
        self._scratch = tempfile.TemporaryDirectory(prefix="bench-", ignore_cleanup_errors=True)
        self._log = Path(self._scratch.name, "log")
        task = Task(*self.contender, path, min_count, kind, self._scratch.name)
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "benchmarks.timing.worker", json.dumps(task)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                bufsize=0,
                cwd=Path(__file__).parents[2],
                env={**os.environ, "TMPDIR": self._scratch.name},
                start_new_session=True,
            )
        return self._process


def _receive(process: subprocess.Popen[bytes], time_out: float) -> Any:
    replies = cast(IO[bytes], process.stdout)
    if not select.select([replies], [], [], time_out)[0]:
        raise TimeoutError
    if not (line := replies.readline()):
        raise EOFError
    return json.loads(line)
