"""What runs in Spark's Python workers, called without a JVM."""

import gc

import pyarrow as pa
import pytest

import apriori_kit as ak
from apriori_kit.engines.contract import Batch
from apriori_kit.engines.spark import transport, worker
from apriori_kit.version import VERSION


def test_the_recompute_check_passes_what_the_driver_saw_and_nothing_else():
    def rows(part, *items):
        batch = Batch.of("items", item=pa.array(items, pa.string()))
        return [*transport._to_rows(part, [(part, batch)], None)]

    def read(reader, spark_rows):
        return [(part, batch) for part, batches in reader(spark_rows) for batch in batches]

    seen, check = rows(0, "a", None, "b") + rows(1), transport.RecomputeCheck()
    check.remember(read(transport.read_rows, seen))
    assert read(check.read, seen) == read(transport.read_rows, seen)
    for other in (rows(0, "b", None, "a"), rows(1, "a", None, "b")):
        with pytest.raises(ak.RunError, match="another order"):
            read(check.read, other)


@pytest.mark.parametrize("is_own_session", [False, True])
def test_only_a_worker_of_our_own_session_freezes_its_objects(monkeypatch, is_own_session):
    freezes = []
    monkeypatch.setattr(gc, "freeze", lambda: freezes.append(True))
    worker._freeze_loaded_modules.cache_clear()
    assert list(worker.run_task(iter, VERSION, is_own_session, [1, 2])) == [1, 2]
    assert len(freezes) == is_own_session


def test_an_executor_with_another_version_is_refused():
    with pytest.raises(ak.RunError, match=f"driver has apriori-kit 0.0.1, .* has {VERSION}"):
        list(worker.run_task(iter, "0.0.1", False, []))
