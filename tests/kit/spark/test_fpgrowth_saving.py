import json
import re
import shutil
from pathlib import Path

import pytest
from pyspark.ml import Pipeline, PipelineModel, fpm
from pyspark.ml.evaluation import RegressionEvaluator
from pyspark.ml.feature import RegexTokenizer
from pyspark.ml.tuning import CrossValidatorModel
from pyspark.ml.util import DefaultParamsWriter

from apriori_kit import InputError, RunError
from apriori_kit.engines.spark import pyspark_internals
from apriori_kit.spark import FPGrowth, FPGrowthModel, folders
from support.running import ROOT
from support.spark_cases import (
    assert_same_model,
    frame_of,
    itemsets_in,
    predictions_in,
    random_baskets,
    rules_in,
)

RELEASED = Path(__file__).with_name("released")  # saved by version 0.1.0 on PySpark 3.5
PARAMS = {"minSupport": 0.205, "minConfidence": 0.601}


@pytest.fixture(scope="module")
def baskets(spark):
    return frame_of(spark, random_baskets(1), "int")


@pytest.fixture(scope="module")
def model(baskets):
    return FPGrowth(**PARAMS).fit(baskets)


def test_a_model_comes_back_whole(baskets, model, tmp_path):
    path = str(tmp_path / "model")
    model.save(path)
    loaded = FPGrowthModel.load(path)
    assert (loaded.uid, loaded.extractParamMap()) == (model.uid, model.extractParamMap())
    assert_same_model(loaded, model, baskets)
    with pytest.raises(InputError, match=r"holds apriori_kit\.spark\.FPGrowthModel, not FPGrowth"):
        FPGrowth.load(path)


def test_a_model_that_spark_ml_saved_loads(baskets, model, tmp_path):
    path = str(tmp_path / "model")
    fpm.FPGrowth(**PARAMS).fit(baskets).save(path)
    assert_same_model(FPGrowthModel.load(path), model, baskets)


def test_a_folder_is_replaced_only_when_asked(spark, tmp_path):
    path = str(tmp_path / "estimator")
    FPGrowth(minSupport=0.1, numPartitions=3).save(path)
    with pytest.raises(InputError, match=r"exists\. Use write\(\)\.overwrite"):
        FPGrowth().save(path)
    loaded = FPGrowth.load(path)
    assert (loaded.getMinSupport(), loaded.getNumPartitions()) == (0.1, 3)
    loaded.setMinSupport(0.2).write().overwrite().save(path)
    assert FPGrowth.load(path).getMinSupport() == 0.2


def test_a_newer_format_and_a_wrong_path_are_refused(spark, tmp_path):
    FPGrowth().save(str(tmp_path / "old"))
    [saved] = (tmp_path / "old" / "metadata").glob("part-*")
    metadata = json.loads(saved.read_text())
    metadata["formatVersion"] += 1
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "metadata").write_text(json.dumps(metadata))
    with pytest.raises(InputError, match="newer apriori-kit"):
        FPGrowth.load(str(tmp_path / "new"))
    with pytest.raises(InputError, match="Nothing is saved"):
        FPGrowthModel.load(str(tmp_path / "absent"))


def test_a_pipeline_is_fitted_saved_and_loaded(spark, tmp_path):
    orders = spark.createDataFrame([*enumerate(["tea milk", "milk tea", "tea"])], ["id", "text"])
    words = RegexTokenizer(inputCol="text", outputCol="words")
    stages = [words, FPGrowth(itemsCol="words", minConfidence=0.6)]
    Pipeline(stages=stages).save(str(tmp_path / "pipeline"))
    Pipeline.load(str(tmp_path / "pipeline")).fit(orders).save(str(tmp_path / "fitted"))
    loaded = PipelineModel.load(str(tmp_path / "fitted"))
    assert isinstance(loaded.stages[1], FPGrowthModel)
    assert predictions_in(loaded.transform(orders)) == {0: [], 1: [], 2: ["milk"]}


def test_the_manuals_examples_run(spark, tmp_path, capsys):
    page = (ROOT / "docs" / "spark.md").read_text()
    frame = spark.createDataFrame([(["tea", "milk"],), (["tea"],)], "items array<string>")
    for code in re.findall(r"^```python\n(.*?)^```", page, re.M | re.S):
        # A relative path would be the JVM's, which started in another folder.
        placed = re.sub(r'\("(model|closed)"\)', rf'("{tmp_path}/\1")', code)
        exec(placed, dict.fromkeys(["baskets", "carts", "frame"], frame))
    assert "[milk, tea]" in capsys.readouterr().out
    assert spark.read.parquet(str(tmp_path / "closed")).count() == 2


@pytest.mark.parametrize(
    "spelling", ["{}/model/", "{}/./other/../model", "file://{}/model", "link"]
)
def test_a_loaded_model_is_saved_over_itself(model, tmp_path, spelling):
    path, expected = str(tmp_path / "model"), itemsets_in(model.freqItemsets)
    model.save(path)
    (tmp_path / "other").symlink_to(tmp_path)
    target = f"{tmp_path}/other/model" if spelling == "link" else spelling.format(tmp_path)
    loaded = FPGrowthModel.load(path).setMinConfidence(0.9)
    loaded.write().overwrite().save(target)
    again = FPGrowthModel.load(path)
    assert itemsets_in(again.freqItemsets) == itemsets_in(loaded.freqItemsets) == expected
    assert again.getMinConfidence() == 0.9
    assert sorted(each.name for each in tmp_path.iterdir()) == ["model", "other"]


@pytest.mark.parametrize("kept_in", ["driver", "executors"])
def test_a_loaded_pipeline_is_saved_over_itself(baskets, model, tmp_path, monkeypatch, kept_in):
    if kept_in == "executors":
        monkeypatch.setattr("apriori_kit.spark.model._MOST_ITEMSETS_IN_DRIVER", 0)
    path = str(tmp_path / "pipeline")
    PipelineModel([model]).save(path)
    loaded = PipelineModel.load(path)
    loaded.write().overwrite().save(path)
    expected = predictions_in(model.transform(baskets))
    assert any(expected.values())
    for each in (loaded, PipelineModel.load(path)):
        assert itemsets_in(each.stages[0].freqItemsets) == itemsets_in(model.freqItemsets)
        assert predictions_in(each.transform(baskets)) == expected


def test_a_loaded_cross_validator_model_is_saved_over_itself(model, tmp_path):
    path, estimator = str(tmp_path / "validator"), FPGrowth()
    validated = CrossValidatorModel(model, [1.0])
    validated._set(
        estimator=estimator,
        evaluator=RegressionEvaluator(),
        estimatorParamMaps=[{estimator.minSupport: 0.2}],
    )
    validated.save(path)
    CrossValidatorModel.load(path).write().overwrite().save(path)
    best = CrossValidatorModel.load(path).bestModel
    assert itemsets_in(best.freqItemsets) == itemsets_in(model.freqItemsets)


def test_a_failed_save_leaves_the_old_model_whole_and_nothing_else(model, tmp_path):
    path = str(tmp_path / "model")
    model.save(path)
    failing = model.freqItemsets.where("assert_true(freq < 0, 'the disk is full') is null")
    for folder in (path, str(tmp_path / "new")):
        writer = FPGrowthModel(failing, 1).write()
        with pytest.raises(Exception, match="the disk is full"):
            (writer.overwrite() if folder == path else writer).save(folder)
    assert itemsets_in(FPGrowthModel.load(path).freqItemsets) == itemsets_in(model.freqItemsets)
    assert [each.name for each in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("lost", ["data", "metadata"])
def test_files_that_an_executor_wrote_to_another_disk_fail_the_save(
    model, tmp_path, monkeypatch, lost
):
    path, save_metadata = str(tmp_path / "model"), DefaultParamsWriter.saveMetadata
    FPGrowth(minSupport=0.1).save(path)

    def lose_the_largest_file(stage, folder, *rest):
        save_metadata(stage, folder, *rest)
        max(Path(folder, lost).glob("part-*"), key=lambda file: file.stat().st_size).unlink()

    monkeypatch.setattr(DefaultParamsWriter, "saveMetadata", lose_the_largest_file)
    with pytest.raises(RunError, match="a file system that all machines share"):
        model.write().overwrite().save(path)
    assert FPGrowth.load(path).getMinSupport() == 0.1


def test_a_failed_rename_puts_the_old_folder_back(classic, tmp_path, monkeypatch):
    path, rename = str(tmp_path / "estimator"), pyspark_internals.rename
    FPGrowth(minSupport=0.1).save(path)

    def refuse_the_draft(session, source, target):
        if source.endswith(".new"):
            raise OSError("the rename was refused.")
        rename(session, source, target)

    monkeypatch.setattr(pyspark_internals, "rename", refuse_the_draft)
    with pytest.raises(RunError, match="the rename was refused") as failure:
        FPGrowth(minSupport=0.2).write().overwrite().save(path)
    assert FPGrowth.load(path).getMinSupport() == 0.1
    draft = re.search(r"Load the new one from (.*)\.", str(failure.value))[1]
    assert FPGrowth.load(draft).getMinSupport() == 0.2


def test_rows_that_spark_cached_from_a_replaced_model_are_not_loaded(spark, model, tmp_path):
    path = str(tmp_path / "model")
    model.save(path)
    cached = spark.read.parquet(f"{path}/data").cache()
    assert cached.count() > 1
    FPGrowthModel(model.freqItemsets.limit(1), 60).write().overwrite().save(path)
    assert FPGrowthModel.load(path).freqItemsets.count() == 1


@pytest.mark.parametrize("path", [".", "a/..", "/", "file:///", "s3a://bucket"])
def test_a_path_without_a_folder_name_is_not_replaced(path):
    with pytest.raises(InputError, match="a folder for the model alone"):
        folders._normalized(path)


@pytest.mark.parametrize("saved", ["model", "pipeline"])
def test_what_the_first_release_saved_opens_whole(spark, tmp_path, saved):
    path = str(shutil.copytree(RELEASED / saved, tmp_path / saved))
    texts = ["tea milk", "milk tea jam", "tea", "jam bread", "bread jam tea"]
    orders = spark.createDataFrame([*enumerate(texts)], ["id", "text"])
    if saved == "model":
        model = FPGrowthModel.load(path)
        predicted = model.transform(orders.selectExpr("id", "split(text, ' ') words"))
    else:
        pipeline = PipelineModel.load(path)
        model, predicted = pipeline.stages[1], pipeline.transform(orders)
    counts = {
        "tea": 4,
        "jam": 3,
        "milk": 2,
        "bread": 2,
        "jam tea": 2,
        "milk tea": 2,
        "bread jam": 2,
    }
    assert itemsets_in(model.freqItemsets) == {
        frozenset(items.split()): count for items, count in counts.items()
    }
    rules = [
        ("jam", "tea", 2 / 3, 5 / 6),
        ("milk", "tea", 1, 5 / 4),
        ("jam", "bread", 2 / 3, 5 / 3),
        ("bread", "jam", 1, 5 / 3),
    ]
    assert rules_in(model.associationRules) == pytest.approx(
        {
            (frozenset([antecedent]), consequent, measure): value
            for antecedent, consequent, confidence, lift in rules
            for measure, value in {"confidence": confidence, "lift": lift, "support": 0.4}.items()
        }
    )
    assert predictions_in(predicted, "next") == {0: [], 1: ["bread"], 2: [], 3: ["tea"], 4: []}
    assert model.uid == "FPGrowth_b09e2486e060"
    assert {param.name: value for param, value in model.extractParamMap().items()} == {
        "itemsCol": "words",
        "predictionCol": "next",
        "minSupport": 0.4,
        "minConfidence": 0.6,
        "numPartitions": 1,
        "maxResults": 1000,
        "memory": "256m",
    }
