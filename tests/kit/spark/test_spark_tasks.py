"""What runs in Spark's Python workers, called without a JVM."""

import pyarrow as pa
import pytest

import apriori_kit as ak
from apriori_kit.engines.contract import Batch
from apriori_kit.engines.spark import transport
from apriori_kit.spark import prediction
from support.spark_cases import random_baskets


@pytest.mark.parametrize("seed", range(3))
def test_predictions_are_the_recommended_items_across_chunks(monkeypatch, seed):
    monkeypatch.setattr(prediction, "_RULES_AT_ONCE", 7)
    monkeypatch.setattr(prediction, "_CARTS_AT_ONCE", 150)
    baskets = [[*map(str, each)] for each in random_baskets(seed)]
    carts = [[f" {item}" for item in each] for each in random_baskets(9, baskets=400, items=11)]
    rules = ak.itemsets(baskets, min_count=3).rules(0.7, max_consequent=1)
    assert len(rules) > 7
    found = prediction.Predictor.of(rules._result.rows).predict(pa.array(carts)).to_pylist()
    assert found == [sorted(each.item for each in rules.recommend(cart)) for cart in carts]
    assert any(found)


def test_a_witness_passes_what_the_driver_saw_and_nothing_else():
    def rows(part, *items):
        batch = Batch.of("items", item=pa.array(items, pa.string()))
        return [*transport._to_rows(part, [(part, batch)], None)]

    def read(reader, frames):
        return [(part, batch) for part, batches in reader(frames) for batch in batches]

    seen, recompute_check = rows(0, "a", None, "b") + rows(1), transport.RecomputeCheck()
    recompute_check.note(read(transport.read_rows, seen))
    assert read(recompute_check.read, seen) == read(transport.read_rows, seen)
    for other in (rows(0, "b", None, "a"), rows(1, "a", None, "b")):
        with pytest.raises(ak.RunError, match="another order"):
            read(recompute_check.read, other)
