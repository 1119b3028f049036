from support.hadoop_cases import inline_mrjob
from support.spark_cases import spark

__all__ = ["inline_mrjob", "spark"]
