"""The drop-in beside Spark ML's own FPGrowth."""

import random
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from pyspark.ml import fpm
from pyspark.ml.linalg import Vectors

from apriori_kit import BudgetError, InputError
from apriori_kit.spark import FPGrowth
from support.spark_cases import (
    assert_same_model,
    frame_of,
    itemsets_in,
    named,
    predictions_in,
    random_baskets,
    rules_in,
)

SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 40))]


@pytest.fixture(scope="module")
def shop(spark):
    return frame_of(spark, [list(basket) for basket in ("ac", "bc", "abc", "ad", "ad", "a")])


@pytest.fixture(scope="module")
def model(shop):
    return FPGrowth(minSupport=0.3, minConfidence=0.35).fit(shop)


@pytest.mark.parametrize("seed", SEEDS)
def test_it_agrees_with_spark_ml(spark, seed):
    rng = random.Random(seed)
    size = rng.randint(20, 90)
    kind, spell = [("int", int), ("string", "é{}".format), ("long", lambda i: i - 2**62)][seed % 3]
    baskets = [[*map(spell, each)] for each in random_baskets(seed, baskets=size)]
    carts = [[*map(spell, each)] for each in random_baskets(-1 - seed, baskets=150, items=11)]
    # No count is half a basket, and no quotient of such counts has these digits.
    params = {
        "minSupport": (rng.randint(2, size // 5) - 0.5) / size,
        "minConfidence": rng.randint(3, 9) / 10 + 1e-7,
        "numPartitions": rng.randint(1, 4),
    }
    frame = frame_of(spark, [*baskets, None], kind)
    ours, theirs = FPGrowth(**params).fit(frame), fpm.FPGrowth(**params).fit(frame)
    assert_same_model(ours, theirs, frame_of(spark, [*carts, None, [], [None, spell(0)]], kind))


def test_it_has_spark_mls_params_and_methods(spark, shop, model):
    def defaults(stage):
        return {param.name: value for param, value in stage.extractParamMap().items()}

    def public(kind):
        return {name for name in dir(kind) if not name.startswith("_")}

    assert defaults(FPGrowth()).items() >= defaults(fpm.FPGrowth()).items()
    assert not FPGrowth().isDefined("numPartitions")
    assert public(FPGrowth) >= public(fpm.FPGrowth)
    assert public(type(model)) >= public(fpm.FPGrowthModel)


def test_it_has_spark_mls_schemas(shop):
    # The elements of a collected set cannot be null, and the results say so too.
    frame = shop.selectExpr("id", "explode(items) item").groupBy("id")
    frame = frame.agg({"item": "collect_set"}).toDF("id", "a b").coalesce(1)
    params = {"itemsCol": "a b", "predictionCol": "next", "minConfidence": 0.9}
    ours, theirs = FPGrowth(**params).fit(frame), fpm.FPGrowth(**params).fit(frame)
    assert ours.freqItemsets.schema == theirs.freqItemsets.schema
    assert ours.associationRules.schema == theirs.associationRules.schema
    assert ours.transform(frame).schema == theirs.transform(frame).schema
    assert rules_in(ours.associationRules) == pytest.approx(rules_in(theirs.associationRules))
    assert predictions_in(ours.transform(frame), "next")[1] == []


def test_a_null_is_no_basket_an_empty_array_is_one_and_a_repeat_counts_once(spark):
    frame = frame_of(spark, [["p", "p", "q"], ["q", "p", None], [], None])
    model = FPGrowth(minSupport=0.6).fit(frame)
    assert itemsets_in(model.freqItemsets) == named(p=2, q=2, pq=2)
    assert [row.support for row in model.associationRules.collect()] == [2 / 3] * 2


def test_nothing_is_lost_exactly_at_a_threshold(spark):
    frame = frame_of(spark, [["a", "b"]] * 14 + [["z"]] * 86)
    found = FPGrowth(minSupport=0.14).fit(frame).freqItemsets
    assert itemsets_in(found) == named(a=14, b=14, ab=14, z=86)


@pytest.mark.parametrize(
    ("kind", "a", "b"),
    [
        ("long", 7, 2**63 - 1),
        ("timestamp", datetime(2020, 1, 2, 3), datetime(2021, 7, 2, 3, 4, 5, 6)),
        ("decimal(6,2)", Decimal("1.10"), Decimal("22.00")),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in [
                ("tinyint", -1, 5),
                ("float", 0.5, 1.5),
                ("double", 0.1, 1e300),
                ("boolean", False, True),
                ("date", date(2020, 1, 2), date(2021, 1, 2)),
                ("timestamp_ntz", datetime(2020, 1, 2, 3), datetime(2021, 7, 2)),
            ]
        ),
    ],
)
def test_items_keep_their_type(spark, kind, a, b):
    frame = frame_of(spark, [[a, b], [b, a], [a, None]], kind)
    model = FPGrowth(minSupport=0.5, minConfidence=0.5).fit(frame)
    assert model.freqItemsets.schema["items"].dataType == frame.schema["items"].dataType
    assert itemsets_in(model.freqItemsets) == {
        frozenset([a]): 3,
        frozenset([b]): 2,
        frozenset([a, b]): 2,
    }
    assert predictions_in(model.transform(frame)) == {0: [], 1: [], 2: [b]}


@pytest.mark.parametrize("baskets", [[None], [[], []], [["a"], ["b"], ["c"], ["d"]]])
def test_nothing_frequent_gives_empty_frames(spark, shop, baskets):
    model = FPGrowth(minSupport=0.5).fit(frame_of(spark, baskets))
    assert model.freqItemsets.collect() == model.associationRules.collect() == []
    assert predictions_in(model.transform(shop)) == {number: [] for number in range(6)}


def test_rules_follow_the_models_confidence(spark, model):
    cart = frame_of(spark, [["a", "b"]])
    assert predictions_in(model.transform(cart)) == {0: ["c", "d"]}
    assert predictions_in(model.transform(cart, {model.minConfidence: 0.9})) == {0: ["c"]}
    strict = model.copy().setMinConfidence(1.0)
    assert {row.confidence for row in strict.associationRules.collect()} == {1.0}
    assert model.getMinConfidence() == 0.35


def test_a_cart_is_read_as_a_basket_is(spark, model):
    carts = frame_of(spark, [[" b ", "b", "", "unknown"], ["b", "c "]])
    assert predictions_in(model.transform(carts, {model.minConfidence: 0.9})) == {0: ["c"], 1: []}


def test_transform_keeps_the_other_columns(spark, model):
    frame = spark.createDataFrame([(Vectors.dense(1.0), ["d"])], ["features", "items"])
    [row] = model.transform(frame).select(frame.features, "prediction").collect()
    assert tuple(row) == (Vectors.dense(1.0), ["a"])


def test_a_huge_answer_is_refused_in_the_words_of_the_params(spark, model):
    frame = frame_of(spark, [list(range(40))] * 2, "int")
    with pytest.raises(BudgetError, match=r"1,099,511,627,775 itemsets, and maxResults") as refusal:
        FPGrowth(minSupport=1.0).fit(frame)
    assert "minSupport" in str(refusal.value)
    assert "--" not in str(refusal.value)
    with pytest.raises(BudgetError, match=r"rules, and maxResults is 2\.\nRaise minConfidence"):
        model.copy().setMaxResults(2).associationRules  # noqa: B018


def test_wrong_calls_name_their_cause(shop, model):
    with pytest.raises(InputError, match="minSupport must be from 0 to 1, not 2"):
        FPGrowth(minSupport=2)
    with pytest.raises(InputError, match="numPartitions must be at least 1"):
        FPGrowth().setNumPartitions(0)
    with pytest.raises(InputError, match=r"no column 'goods'.*id, items"):
        FPGrowth(itemsCol="goods").fit(shop)
    with pytest.raises(InputError, match="must be an array of items, not int"):
        FPGrowth(itemsCol="id").fit(shop)
    with pytest.raises(InputError, match="'id' already"):
        model.copy().setPredictionCol("id").transform(shop)


def test_carts_of_another_type_are_cast_to_the_models(spark):
    model = FPGrowth(minSupport=0.5).fit(frame_of(spark, [[1, 2], [1, 2]], "int"))
    wide = frame_of(spark, [[1, 2**32 + 2], [2**32 + 1]], "long")
    assert predictions_in(model.transform(wide)) == {0: [2], 1: []}
    assert predictions_in(model.transform(frame_of(spark, [["1", "tea"]]))) == {0: ["2"]}


def test_a_model_keeps_one_cache_of_its_own(classic, shop):
    cached = classic.sparkContext._jsc.getPersistentRDDs
    before = len(cached())
    first, second = (FPGrowth(minSupport=0.1).fit(shop) for _ in range(2))
    assert len(cached()) == before + 2
    first.unpersist()
    assert len(cached()) == before + 1
    assert itemsets_in(first.freqItemsets) == itemsets_in(second.freqItemsets)


# The test calls mapInArrow itself, as a user would.
@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
def test_baskets_that_come_back_in_another_order_give_no_wrong_answer(spark, tmp_path):
    flag = tmp_path / "reversed"

    def baskets(batches):
        rows = [["a"], ["a"], ["b"], ["b", "c"], ["b", "c"]]
        for _ in batches:
            yield pa.record_batch({"items": rows[::-1] if flag.exists() else rows})

    frame = spark.range(1, numPartitions=1).mapInArrow(baskets, "items array<string>")
    model = FPGrowth(minSupport=0.3).fit(frame).unpersist()
    flag.touch()
    with pytest.raises(Exception, match="other rows or another order"):
        model.freqItemsets.collect()
