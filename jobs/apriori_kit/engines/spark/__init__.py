"""The engine that runs tasks on Spark, classic or Connect."""
