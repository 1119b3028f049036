from support.spark_cases import spark

__all__ = ["spark"]
