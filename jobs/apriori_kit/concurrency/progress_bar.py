"""Shows on a terminal what a long run is doing."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from apriori_kit.concurrency import progress

_QUIET_SECONDS = 0.7
_REFRESH_SECONDS = 0.2


@contextmanager
def showing(activity: str) -> Iterator[None]:
    """Shows the time taken, and a bar once a task pulses with its share of the work."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    shares: list[float] = []
    finished = threading.Event()
    painter = threading.Thread(target=_paint, args=(activity, shares, finished), daemon=True)
    painter.start()
    try:
        with progress.listening(lambda share: shares.append(share) if share else None):
            yield
    finally:
        finished.set()
        painter.join()


def _paint(activity: str, shares: list[float], finished: threading.Event) -> None:
    start = time.time()
    if finished.wait(_QUIET_SECONDS):
        return
    from tqdm import tqdm

    with tqdm(desc=activity, total=1.0, leave=False, bar_format="{desc} {elapsed}") as bar:
        bar.start_t = start
        while True:
            if shares:
                bar.bar_format = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
                bar.n = min(sum(shares), 1.0)
            bar.refresh()
            if finished.wait(_REFRESH_SECONDS):
                return
