"""The drop-in's predictions, made without a JVM."""

import pyarrow as pa
import pytest

import apriori_kit as ak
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
