"""A user's file, for `--algorithm own_algorithms.py:FUNCTION`. Each finds items and pairs."""

import os
import time

from apriori_kit.concurrency import progress
from apriori_kit.research import count_levels, count_pairs, frequent_items


def _with_pairs_by(count):
    def driver(run):
        items = frequent_items(run)
        yield items
        yield count_levels(run, "own-pairs", count, items).level(2)

    return driver


@_with_pairs_by
def patient(block, items):
    """Its mappers send nothing for a minute."""
    for _ in range(60):
        time.sleep(1)
        progress.advance()
    return count_pairs(block, items)


@_with_pairs_by
def pairs(block, items):
    return count_pairs(block, items)


@_with_pairs_by
def broken(block, items):
    raise OSError(f"the disk of process {os.getpid()} is on fire")
