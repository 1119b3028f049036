from support.spark_cases import classic, spark

__all__ = ["classic", "spark"]
