from support.hadoop_cases import inline_mrjob
from support.spark_cases import classic, spark

__all__ = ["classic", "inline_mrjob", "spark"]
