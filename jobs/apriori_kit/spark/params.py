"""Spark ML's parameters with its defaults, and our two budgets."""

# The names are Spark ML's.
# ruff: noqa: N802, N815

from contextlib import AbstractContextManager
from typing import Any, Self

from pyspark.ml.param import Param, TypeConverters
from pyspark.ml.param.shared import HasPredictionCol
from pyspark.sql import Column, DataFrame
from pyspark.sql.types import ArrayType

from apriori_kit.engines.spark import pyspark_internals
from apriori_kit.errors import InputError
from apriori_kit.options.budgets import DEFAULT_MAX_RESULTS
from apriori_kit.options.naming import as_drop_in


def _param(name: str, doc: str, convert: Any, least: float = 0, most: float | None = None) -> Any:
    def checked(given: Any) -> Any:
        value = convert(given)
        if isinstance(value, str) or least <= value <= (most or value):
            return value
        allowed = f"from {least} to {most}" if most else f"at least {least}"
        raise InputError(f"{name} must be {allowed}, not {given}.")

    return Param(pyspark_internals.placeholder_parent(), name, doc, checked)


class FPGrowthParams(HasPredictionCol):
    """The parameters that the estimator and its model share."""

    itemsCol: Param[str] = _param("itemsCol", "the column of baskets", TypeConverters.toString)
    minSupport: Param[float] = _param(
        "minSupport", "the least fraction of baskets with an itemset", TypeConverters.toFloat, 0, 1
    )
    minConfidence: Param[float] = _param(
        "minConfidence", "the least confidence of a rule", TypeConverters.toFloat, 0, 1
    )
    numPartitions: Param[int] = _param(
        "numPartitions", "the number of search tasks", TypeConverters.toInt, 1
    )
    maxResults: Param[int] = _param(
        "maxResults", "more itemsets or rules than this are refused", TypeConverters.toInt, 1
    )
    memory: Param[str] = _param(
        "memory", "the memory for a task's data, such as 2g", TypeConverters.toString
    )

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(
            itemsCol="items", minSupport=0.3, minConfidence=0.8, maxResults=DEFAULT_MAX_RESULTS
        )

    def getItemsCol(self) -> str:
        """Returns the name of the array column that holds the baskets."""
        return self.getOrDefault(self.itemsCol)

    def getMinSupport(self) -> float:
        """Returns the least fraction of baskets that must hold an itemset."""
        return self.getOrDefault(self.minSupport)

    def getMinConfidence(self) -> float:
        """Returns the least confidence of a rule."""
        return self.getOrDefault(self.minConfidence)

    def getNumPartitions(self) -> int:
        """Returns the number of search tasks, if it has been set."""
        return self.getOrDefault(self.numPartitions)

    def getMaxResults(self) -> int:
        """Returns the number of itemsets or rules beyond which an answer is refused."""
        return self.getOrDefault(self.maxResults)

    def setItemsCol(self, value: str) -> Self:
        """Sets the name of the array column that holds the baskets."""
        return self._set(itemsCol=value)

    def setMinConfidence(self, value: float) -> Self:
        """Sets the least confidence of a rule."""
        return self._set(minConfidence=value)

    def setPredictionCol(self, value: str) -> Self:
        """Sets the name of the column that `transform` adds."""
        return self._set(predictionCol=value)

    def setMaxResults(self, value: int) -> Self:
        """Sets the number of itemsets or rules beyond which an answer is refused."""
        return self._set(maxResults=value)

    def _if_set(self, param: Param[Any]) -> Any:
        return self.getOrDefault(param) if self.isDefined(param) else None

    def _baskets_in(self, dataset: DataFrame) -> tuple[Column, ArrayType]:
        name = self.getItemsCol()
        if name not in dataset.columns:
            raise InputError(
                f"The DataFrame has no column {name!r}. "
                f"Set itemsCol to one of {', '.join(dataset.columns)}."
            )
        kind = dataset.schema[name].dataType
        if not isinstance(kind, ArrayType):
            raise InputError(
                f"Column {name!r} must be an array of items, not {kind.simpleString()}. "
                "Make one with split or collect_set."
            )
        return dataset["`" + name.replace("`", "``") + "`"], kind


def refusals_by_param(ways_out: str) -> AbstractContextManager[None]:
    """Makes the errors in a block name the estimator's parameters in place of our keywords."""
    return as_drop_in({"max_results": "maxResults", "reduces": "numPartitions"}, ways_out)
