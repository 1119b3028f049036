"""A fitted model: its itemsets, and the rules and predictions that are made from them on demand."""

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
from apriori_kit.engines.spark.engine import SparkEngine
from apriori_kit.errors import InputError
from apriori_kit.mining.request import RuleRequest
from apriori_kit.mining.rules import rule_rows_of
from apriori_kit.output import saved
from apriori_kit.spark import frames
from apriori_kit.spark.params import FPGrowthParams, refusals_by_param
from apriori_kit.spark.prediction import predicted
from apriori_kit.spark.saving import Saveable

_BASKETS = "numTrainingRecords"  # as Spark ML saves it
_NO_ITEMSETS = pa.schema({"items": pa.list_(pa.string()), "count": pa.int64()})


class FPGrowthModel(Model, FPGrowthParams, Saveable):
    """As `pyspark.ml.fpm.FPGrowthModel`."""

    def __init__(self, itemsets: DataFrame, baskets: int, cached: DataFrame | None = None) -> None:
        super().__init__()
        self._itemsets, self._baskets, self._cached = itemsets, baskets, cached
        # Copies share these, and `transform` makes a copy for its own parameters.
        self._catalogue: list[Catalogue] = []
        self._last_rules: dict[tuple[float, int], RuleRows] = {}

    def __repr__(self) -> str:
        return f"FPGrowthModel: uid={self.uid}, {_BASKETS}={self._baskets}"

    @property
    def freqItemsets(self) -> DataFrame:
        """The columns `items` and `freq`."""
        return self._itemsets

    @property
    def associationRules(self) -> DataFrame:
        """`antecedent`, a `consequent` of one item, `confidence`, `lift` and `support`."""
        rules, schema = self._rules(), frames.rule_schema(self._itemsets.schema["items"].dataType)
        batches = [Batch.of(RULES, rules=batch) for batch in rules.batches]
        # A new catalogue, so that its index does not travel.
        measurer = replace(rules, catalogue=replace(rules.catalogue), batches=())
        with closing(self._engine()) as engine:
            tasks = min(len(batches), engine.capacity.maps) or 1
            parts = engine.put([batches[task::tasks] for task in range(tasks)])
            return engine.export(
                parts, RULES, partial(frames.expand_rules, measurer, schema), schema
            )

    def unpersist(self) -> Self:
        """Frees the executors' cache. Using the itemsets after that mines them again."""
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
        """In the driver, which must index the itemsets anyway: that is most of the work."""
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

    def _save_data(self, folder: str) -> dict[str, Any]:
        self._itemsets.write.parquet(folder)
        return {_BASKETS: self._baskets}

    @classmethod
    def _load_data(cls, session: SparkSession, folder: str, metadata: dict[str, Any]) -> Self:
        return cls(session.read.parquet(folder), metadata[_BASKETS])
