"""Saves and loads a stage in Spark ML's layout, through DataFrames alone so that Connect serves.

A folder has `metadata`, one line of JSON, and for a model `data`, its itemsets as Parquet.
"""

import json
import posixpath
import time
from typing import Any, Self

from pyspark.errors import AnalysisException
from pyspark.ml.param import Params
from pyspark.ml.util import MLReadable, MLReader, MLWritable, MLWriter
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from apriori_kit.errors import InputError

FORMAT_VERSION = 1
_PACKAGE, _SPARK_ML = "apriori_kit.spark", "org.apache.spark.ml.fpm"


class Saveable(Params, MLWritable, MLReadable[Any]):
    _loaded_from: str | None = None

    def write(self) -> MLWriter:
        return _Writer(self)

    @classmethod
    def read(cls) -> MLReader[Self]:
        return _Reader(cls)

    def _save_data(self, folder: str) -> dict[str, Any]:
        """Returns what the metadata must hold of it."""
        return {}

    @classmethod
    def _load_data(cls, session: SparkSession, folder: str, metadata: dict[str, Any]) -> Self:
        return cls()


class _Writer(MLWriter):
    def __init__(self, stage: Saveable) -> None:
        super().__init__()
        self._stage = stage

    def save(self, path: str) -> None:
        stage, session = self._stage, self.sparkSession
        one_row = session.range(1, numPartitions=1)
        if self.shouldOverwrite and stage._loaded_from == posixpath.normpath(path):
            raise InputError(f"The model reads its itemsets from {path}. Save it elsewhere.")
        try:  # writing no rows claims the folder, on any file system that Spark reaches
            mode = "overwrite" if self.shouldOverwrite else "error"
            one_row.select(sql.lit("")).limit(0).write.mode(mode).text(path)
        except AnalysisException as error:
            if "already exists" not in str(error):
                raise
            raise InputError(f"{path} exists. Use write().overwrite().save(path).") from None
        metadata = stage._save_data(posixpath.join(path, "data")) | {
            "class": f"{_PACKAGE}.{type(stage).__name__}",
            "formatVersion": FORMAT_VERSION,
            "timestamp": round(time.time() * 1000),
            "sparkVersion": session.version,
            "uid": stage.uid,
            "paramMap": _by_name(stage._paramMap),
            "defaultParamMap": _by_name(stage._defaultParamMap),
        }
        # Last, so that a save that was cut short does not load.
        one_row.select(sql.lit(json.dumps(metadata))).write.text(posixpath.join(path, "metadata"))


class _Reader(MLReader[Any]):
    def __init__(self, kind: type[Saveable]) -> None:
        super().__init__()
        self._kind = kind

    def load(self, path: str) -> Saveable:
        metadata, name = self._metadata(path), self._kind.__name__
        if metadata["class"] not in (f"{_PACKAGE}.{name}", f"{_SPARK_ML}.{name}"):
            raise InputError(f"{path} holds {metadata['class']}, not {name}. Load it with that.")
        if metadata.get("formatVersion", FORMAT_VERSION) > FORMAT_VERSION:
            raise InputError(f"{path} was saved by a newer apriori-kit. Upgrade to read it.")
        stage = self._kind._load_data(self.sparkSession, posixpath.join(path, "data"), metadata)
        if hasattr(stage, "transform"):
            stage._loaded_from = posixpath.normpath(path)
        stage._resetUid(metadata["uid"])
        return stage._setDefault(**metadata["defaultParamMap"])._set(**metadata["paramMap"])

    def _metadata(self, path: str) -> dict[str, Any]:
        try:
            [(line,)] = self.sparkSession.read.text(posixpath.join(path, "metadata")).take(1)
            return dict(json.loads(line))
        except AnalysisException, ValueError:
            raise InputError(
                f"Nothing is saved at {path}: it has no metadata. Give the path given to save."
            ) from None


def _by_name(params: dict[Any, Any]) -> dict[str, Any]:
    return {param.name: value for param, value in params.items()}
