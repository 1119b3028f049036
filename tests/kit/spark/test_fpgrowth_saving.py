import json
import re

import pytest
from pyspark.ml import Pipeline, PipelineModel, fpm
from pyspark.ml.feature import RegexTokenizer

from apriori_kit import InputError
from apriori_kit.spark import FPGrowth, FPGrowthModel
from support.running import ROOT
from support.spark_cases import assert_same_model, frame_of, predictions_in, random_baskets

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
    with pytest.raises(InputError, match="reads its itemsets from"):
        loaded.write().overwrite().save(path + "/")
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
