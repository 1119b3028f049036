import gc

import pytest


@pytest.fixture(autouse=True)
def rare_garbage_collection():
    """The oracles make millions of tuples, which the collector would scan again and again."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    yield
    gc.set_threshold(*thresholds)
