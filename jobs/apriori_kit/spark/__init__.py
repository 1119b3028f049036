"""A drop-in for `pyspark.ml.fpm.FPGrowth` that runs our depth-first search."""

from apriori_kit.spark.estimator import FPGrowth
from apriori_kit.spark.model import FPGrowthModel

__all__ = ["FPGrowth", "FPGrowthModel"]
