"""The fitted model. It holds the itemsets, and makes rules and predictions from them on demand."""

# The names are Spark ML's.
# ruff: noqa: N802

from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, Self

import pyarrow as pa
from pyspark.ml import Model
from pyspark.sql import DataFrame, SparkSession

from apriori_kit.algorithms.rules.job import RULES
from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import Facts
from apriori_kit.answers.rule_rows import RuleRows
from apriori_kit.engines.contract import Batch, Resources
from apriori_kit.engines.spark import tables
from apriori_kit.engines.spark.engine import SparkEngine
from apriori_kit.errors import InputError
from apriori_kit.mining.request import RuleRequest
from apriori_kit.mining.rules import rule_rows_of
from apriori_kit.output import saved
from apriori_kit.spark import frames
from apriori_kit.spark.params import FPGrowthParams, refusals_by_param
from apriori_kit.spark.prediction import predicted
from apriori_kit.spark.saving import Saveable

_BASKETS = "numTrainingRecords"  # Spark ML saves the number of baskets under this name.
_MOST_ITEMSETS_IN_DRIVER = 2_000_000  # A larger loaded model is kept in the executors.
_NO_ITEMSETS = pa.schema({"items": pa.list_(pa.string()), "count": pa.int64()})


class FPGrowthModel(Model, FPGrowthParams, Saveable):
    """Frequent itemsets and their rules, with the interface of `pyspark.ml.fpm.FPGrowthModel`.

    `FPGrowth.fit` and `FPGrowthModel.load` make a model. `transform(carts)` adds a column with the
    items that the rules predict for each cart, and `save(path)` stores the model.
    """

    def __init__(self, itemsets: DataFrame, baskets: int, cached: DataFrame | None = None) -> None:
        super().__init__()
        self._itemsets, self._baskets, self._cached = itemsets, baskets, cached
        # These caches are containers, so that the copies that `transform` makes share them.
        self._catalogue: list[Catalogue] = []
        self._last_rules: dict[tuple[float, int], RuleRows] = {}

    def __repr__(self) -> str:
        return f"FPGrowthModel: uid={self.uid}, {_BASKETS}={self._baskets}"

    @property
    def freqItemsets(self) -> DataFrame:
        """The frequent itemsets, with the columns `items` and `freq`, which is the count."""
        return self._itemsets

    @property
    def associationRules(self) -> DataFrame:
        """The rules that reach `minConfidence` and have one item as their consequent.

        The columns are `antecedent`, `consequent`, `confidence`, `lift` and `support`.
        """
        rules, schema = self._rules(), frames.rule_schema(self._itemsets.schema["items"].dataType)
        batches = [Batch.of(RULES, rules=batch) for batch in rules.batches]
        # A copy of the catalogue has no index yet, so the index is not sent to the executors.
        measurer = replace(rules, catalogue=replace(rules.catalogue), batches=())
        with closing(self._engine()) as engine:
            tasks = min(len(batches), engine.capacity.maps) or 1
            parts = engine.put([batches[task::tasks] for task in range(tasks)])
            return engine.export(
                parts, RULES, partial(frames.expand_rules, measurer, schema), schema
            )

    def unpersist(self) -> Self:
        """Frees what `fit` cached in the executors. A later use mines the itemsets again."""
        if self._cached is not None:
            self._cached.unpersist()
        return self

    def _transform(self, dataset: DataFrame) -> DataFrame:
        (carts, kind), name = self._baskets_in(dataset), self.getPredictionCol()
        if name in dataset.columns:
            raise InputError(f"The DataFrame has a column {name!r} already. Set predictionCol.")
        fitted = self._itemsets.schema["items"].dataType
        return dataset.withColumn(name, predicted(carts, kind, fitted, self._rules()))

    def _rules(self) -> RuleRows:
        """Finds the rules in the driver, where indexing the itemsets is most of the work anyway."""
        key = self.getMinConfidence(), self.getMaxResults()
        if (rules := self._last_rules.get(key)) is None:
            request = RuleRequest.of(
                {"min_confidence": key[0], "max_consequent": 1, "max_results": key[1]}
            )
            with refusals_by_param("Raise minConfidence, minSupport or maxResults"):
                rules = rule_rows_of(self._indexed(), request)
            self._last_rules.clear()
            self._last_rules[key] = rules
        return rules

    def _indexed(self) -> Catalogue:
        if not self._catalogue:
            with closing(self._engine()) as engine:
                batches = engine.collect(self._itemsets.toDF("items", "count"))
            table = pa.Table.from_batches(batches) if batches else _NO_ITEMSETS.empty_table()
            facts = Facts(self._baskets, min_count=1, kind="all", min_length=1, max_length=None)
            self._catalogue.append(saved.of_table(table, facts).catalogue)
        return self._catalogue[0]

    def _engine(self) -> SparkEngine:
        return SparkEngine(Resources(threads=1), self._itemsets.sparkSession)

    def _contents(self) -> tuple[DataFrame, dict[str, Any]]:
        return self._itemsets, {_BASKETS: self._baskets}

    @classmethod
    def _from_contents(cls, session: SparkSession, data: str, metadata: dict[str, Any]) -> Self:
        """Copies the itemsets out of their files, which a later save may delete.

        The writer of a Pipeline deletes its whole folder before it asks any stage to save itself.
        A copy in the driver is preferred, because it outlasts the loss of an executor.
        """
        stored = session.read.parquet(data)
        if stored.count() > _MOST_ITEMSETS_IN_DRIVER:
            itemsets = stored.localCheckpoint()
        else:
            itemsets = tables.frame_of(stored.toArrow(), session, stored.schema)
        return cls(itemsets, metadata[_BASKETS])
