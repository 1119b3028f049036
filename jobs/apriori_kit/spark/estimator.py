"""The estimator. Fitting runs the search, and leaves its compact answer cached in the executors."""

# The names are Spark ML's.
# ruff: noqa: N802, N803

from functools import partial
from typing import Self, cast

from pyspark.ml import Estimator
from pyspark.sql import DataFrame

from apriori_kit.algorithms.depth_first import search_job
from apriori_kit.answers.families import FAMILIES
from apriori_kit.engines.contract import FrameEngine
from apriori_kit.engines.spark import pyspark_internals
from apriori_kit.engines.spark.engine import SparkDataset
from apriori_kit.errors import InputError
from apriori_kit.mining.itemsets import started
from apriori_kit.mining.request import ItemsetRequest
from apriori_kit.spark import frames
from apriori_kit.spark.model import FPGrowthModel
from apriori_kit.spark.params import FPGrowthParams, refusals_by_param
from apriori_kit.spark.saving import Saveable

_WAYS_OUT = "Raise minSupport, or the limit: maxResults for itemsets, memory for a task"


class FPGrowth(Estimator[FPGrowthModel], FPGrowthParams, Saveable):
    """Finds frequent itemsets in a DataFrame, with the interface of `pyspark.ml.fpm.FPGrowth`.

    `fit(baskets)` returns an `FPGrowthModel`. The estimator can be a stage of a `Pipeline`.

    Args:
        minSupport: The least fraction of baskets that must hold an itemset. The default is 0.3.
        minConfidence: The least confidence of a rule. The default is 0.8.
        itemsCol: The array column that holds the baskets. The default is `items`.
        predictionCol: The column that the model's `transform` adds. The default is `prediction`.
        numPartitions: The number of search tasks. By default there is at least one for each core.
        maxResults: More itemsets or rules than this are refused. The default is 100,000,000.
        memory: The memory for a task's data, such as `2g`. By default it follows the session.
    """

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

    def setParams(
        self,
        *,
        minSupport: float | None = None,
        minConfidence: float | None = None,
        itemsCol: str | None = None,
        predictionCol: str | None = None,
        numPartitions: int | None = None,
        maxResults: int | None = None,
        memory: str | None = None,
    ) -> Self:
        """Sets the given parameters, which are those of the constructor, and keeps the others."""
        given = {
            "minSupport": minSupport,
            "minConfidence": minConfidence,
            "itemsCol": itemsCol,
            "predictionCol": predictionCol,
            "numPartitions": numPartitions,
            "maxResults": maxResults,
            "memory": memory,
        }
        return self._set(**{name: value for name, value in given.items() if value is not None})

    def setMinSupport(self, value: float) -> Self:
        """Sets the least fraction of baskets that must hold an itemset."""
        return self._set(minSupport=value)

    def setNumPartitions(self, value: int) -> Self:
        """Sets the number of search tasks."""
        return self._set(numPartitions=value)

    def _fit(self, dataset: DataFrame) -> FPGrowthModel:
        column, kind = self._baskets_in(dataset)
        baskets, schema = dataset.select(column.alias("items")), frames.itemset_schema(kind)
        try:
            with refusals_by_param(_WAYS_OUT), started(baskets, self._request()) as run:
                engine = cast(FrameEngine[SparkDataset], run.engine)
                searched = search_job(run)
                searched.check_size(run)
                expand = partial(frames.expand_itemsets, searched.values, schema)
                itemsets = engine.export(searched.dataset, FAMILIES, expand, schema)
                model = FPGrowthModel(itemsets, run.blocks.baskets, searched.dataset.rows)
        except InputError:
            # Spark ML fits an empty model to no baskets, where our other interfaces refuse.
            if not baskets.dropna().isEmpty():
                raise
            model = FPGrowthModel(dataset.sparkSession.createDataFrame([], schema), 0)
        pyspark_internals.copy_params(self, model)
        pyspark_internals.set_uid(model, self.uid)
        return model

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
