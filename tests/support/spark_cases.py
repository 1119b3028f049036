"""The session, inputs and comparisons that the tests of Spark share."""

import importlib
import os
import random
import sys
import warnings

import pytest
lazy from pyspark.sql import SparkSession


@pytest.fixture(scope="module")
def spark(java, tmp_path_factory):
    """A session as a user would have it, with Spark's defaults. SPARK_REMOTE makes it Connect.

    Each module gets a new session, so that none is active in other tests. They share one JVM.
    """
    folder = tmp_path_factory.getbasetemp() / "spark"
    options = {
        "spark.master": "local[2]",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        is_connect = "SPARK_REMOTE" in os.environ
        session = SparkSession.builder.config(map={} if is_connect else options).getOrCreate()
        if is_connect:  # PySpark also warns when it first imports this.
            importlib.import_module("pyspark.ml.connect")
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    yield session
    session.stop()


@pytest.fixture
def classic(spark):
    if "SPARK_REMOTE" in os.environ:
        pytest.skip("it needs a SparkContext")
    return spark


def frame_of(spark, baskets, kind="string"):
    return spark.createDataFrame([*enumerate(baskets)], f"id int, items array<{kind}>")


def random_baskets(seed, *, baskets=60, items=9):
    """Some items are common and some go together, so there are long itemsets and sure rules."""
    rng = random.Random(seed)
    chances = [rng.uniform(0.05, 0.7) for _ in range(items)]
    made = [[i for i, p in enumerate(chances) if rng.random() < p] for _ in range(baskets)]
    return [rng.sample(each, len(each)) + [items] * (0 in each) for each in made]


def itemsets_in(frame):
    rows = frame.collect()
    counts = {frozenset(row[0]): row[1] for row in rows}
    assert len(counts) == len(rows), "an itemset is there twice"
    return counts


def rules_in(frame):
    rows = frame.collect()
    measures = {
        (frozenset(row.antecedent), *row.consequent, name): row[name]
        for row in rows
        for name in ("confidence", "lift", "support")
    }
    assert len(measures) == 3 * len(rows), "a rule is there twice"
    return measures


def predictions_in(frame, column="prediction"):
    return {row.id: sorted(row[column]) for row in frame.collect()}


def assert_same_model(ours, theirs, carts):
    assert itemsets_in(ours.freqItemsets) == itemsets_in(theirs.freqItemsets)
    assert rules_in(ours.associationRules) == pytest.approx(rules_in(theirs.associationRules))
    assert predictions_in(ours.transform(carts)) == predictions_in(theirs.transform(carts))


def named(**counts):
    return {frozenset(items): count for items, count in counts.items()}
