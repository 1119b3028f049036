"""Fits a model: the search runs now, and its compact answer stays cached in the executors."""

# The names are Spark ML's.
# ruff: noqa: N802, N803

from functools import partial
from typing import Any, Self, cast

from pyspark.ml import Estimator
from pyspark.sql import DataFrame

from apriori_kit.algorithms.depth_first import search_job
from apriori_kit.answers.families import FAMILIES
from apriori_kit.engines.spark.engine import SparkEngine
from apriori_kit.errors import InputError
from apriori_kit.mining.itemsets import started
from apriori_kit.mining.request import ItemsetRequest
from apriori_kit.spark import frames
from apriori_kit.spark.model import FPGrowthModel
from apriori_kit.spark.params import FPGrowthParams, refusals_by_param
from apriori_kit.spark.saving import Saveable

_WAYS_OUT = "Raise minSupport, or the limit: maxResults for itemsets, memory for a task"


class FPGrowth(Estimator[FPGrowthModel], FPGrowthParams, Saveable):
    """As `pyspark.ml.fpm.FPGrowth`. `maxResults` and `memory` are ours."""

    def __init__(
        self,
        *,
        minSupport: float | None = None,
        minConfidence: float | None = None,
        itemsCol: str | None = None,
        predictionCol: str | None = None,
        numPartitions: int | None = None,
        maxResults: int | None = None,
        memory: str | None = None,
    ) -> None:
        super().__init__()
        self.setParams(
            minSupport=minSupport,
            minConfidence=minConfidence,
            itemsCol=itemsCol,
            predictionCol=predictionCol,
            numPartitions=numPartitions,
            maxResults=maxResults,
            memory=memory,
        )

    def setParams(self, **params: Any) -> Self:
        return self._set(**{name: value for name, value in params.items() if value is not None})

    def setMinSupport(self, value: float) -> Self:
        return self._set(minSupport=value)

    def setNumPartitions(self, value: int) -> Self:
        return self._set(numPartitions=value)

    def _fit(self, dataset: DataFrame) -> FPGrowthModel:
        column, kind = self._baskets_in(dataset)
        baskets, schema = dataset.select(column.alias("items")), frames.itemset_schema(kind)
        try:
            with refusals_by_param(_WAYS_OUT), started(baskets, self._request()) as run:
                engine = cast(SparkEngine, run.engine)
                searched = search_job(run)
                searched.check_size(run)
                expand = partial(frames.expand_itemsets, searched.values, schema)
                itemsets = engine.export(searched.dataset, FAMILIES, expand, schema)
                model = FPGrowthModel(itemsets, run.blocks.baskets, searched.dataset.rows)
        except InputError:
            if not baskets.dropna().isEmpty():
                raise
            model = FPGrowthModel(dataset.sparkSession.createDataFrame([], schema), 0)
        return self._copyValues(model)._resetUid(self.uid)

    def _request(self) -> ItemsetRequest:
        return ItemsetRequest.of(
            {
                "min_support": self.getMinSupport() or None,
                "min_count": None if self.getMinSupport() else 1,
                "reduces": self._if_set(self.numPartitions),
                "memory": self._if_set(self.memory),
                "max_results": self.getMaxResults(),
            }
        )
