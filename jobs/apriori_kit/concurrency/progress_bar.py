"""Shows on a terminal what a long run is doing."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

lazy from tqdm import tqdm

from apriori_kit.concurrency import progress

_QUIET_SECONDS = 0.7
_REFRESH_SECONDS = 0.2


@contextmanager
def showing(activity: str) -> Iterator[None]:
    """Shows the time taken so far, and a bar once a task reports a fraction of its work done."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    fractions: list[float] = []
    finished = threading.Event()
    painter = threading.Thread(target=_paint, args=(activity, fractions, finished), daemon=True)
    painter.start()
    try:
        with progress.listening(lambda fraction: fractions.append(fraction) if fraction else None):
            yield
    finally:
        finished.set()
        painter.join()


def _paint(activity: str, fractions: list[float], finished: threading.Event) -> None:
    start = time.time()
    if finished.wait(_QUIET_SECONDS):
        return
    with tqdm(desc=activity, total=1.0, leave=False, bar_format="{desc} {elapsed}") as bar:
        bar.start_t = start
        while True:
            if fractions:
                bar.bar_format = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
                bar.n = min(sum(fractions), 1.0)
            bar.refresh()
            if finished.wait(_REFRESH_SECONDS):
                return
