"""Saves and loads a stage in Spark ML's layout.

A stage's folder has `metadata`, which is one line of JSON. A model's folder also has `data`, which
is its itemsets as Parquet.
"""

import os
import posixpath
from typing import Any, Self

from pyspark.errors import AnalysisException
from pyspark.ml.param import Params
from pyspark.ml.util import (
    DefaultParamsReader,
    DefaultParamsWriter,
    MLReadable,
    MLReader,
    MLWritable,
    MLWriter,
)
from pyspark.sql import DataFrame, SparkSession

from apriori_kit.engines.spark import pyspark_internals
from apriori_kit.errors import InputError, RunError
from apriori_kit.spark import folders

FORMAT_VERSION = 1
_PACKAGE, _SPARK_ML = "apriori_kit.spark", "org.apache.spark.ml.fpm"


class Saveable(Params, MLWritable, MLReadable[Any]):
    """A stage that has Spark ML's `save` and `load`."""

    def write(self) -> MLWriter:
        """A writer for this stage. `write().overwrite().save(path)` replaces a saved one."""
        return _Writer(self)

    @classmethod
    def read(cls) -> MLReader[Self]:
        """A reader for a stage that this class, or its namesake in Spark ML, has saved."""
        return _Reader(cls)

    def _contents(self) -> tuple[DataFrame | None, dict[str, Any]]:
        """The rows to save in `data`, and the entries to add to the metadata."""
        return None, {}

    @classmethod
    def _from_contents(cls, session: SparkSession, data: str, metadata: dict[str, Any]) -> Self:
        """A stage with default parameters, made from what `_contents` gave."""
        return cls()


class _Writer(MLWriter):
    def __init__(self, stage: Saveable) -> None:
        super().__init__()
        self._stage = stage

    def save(self, path: str) -> None:
        session, (rows, entries) = self.sparkSession, self._stage._contents()
        entries |= {
            "class": f"{_PACKAGE}.{type(self._stage).__name__}",
            "formatVersion": FORMAT_VERSION,
        }

        def filler(data: DataFrame | None) -> folders.Filler:
            def fill(folder: str) -> None:
                if data is not None:
                    data.write.parquet(_data_in(folder))
                # The metadata comes last, so that a folder that was cut short does not load.
                DefaultParamsWriter.saveMetadata(self._stage, folder, session, entries)
                _check_written(session, folder, data)

            return fill

        def copy(draft: str) -> folders.Filler:
            return filler(None if rows is None else session.read.parquet(_data_in(draft)))

        if self.shouldOverwrite:
            folders.replace(session, os.fspath(path), filler(rows), copy)
        else:
            folders.create(session, os.fspath(path), filler(rows))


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
        stage = self._kind._from_contents(self.sparkSession, _data_in(path), metadata)
        pyspark_internals.set_uid(stage, metadata["uid"])
        DefaultParamsReader.getAndSetParams(stage, metadata)
        return stage

    def _metadata(self, path: str) -> dict[str, Any]:
        try:
            return DefaultParamsReader.loadMetadata(path, self.sparkSession)
        except AnalysisException, TypeError, ValueError:  # It is absent, empty, or not JSON.
            raise InputError(
                f"Nothing is saved at {path}: it has no metadata. Give the path given to save."
            ) from None


def _check_written(session: SparkSession, folder: str, data: DataFrame | None) -> None:
    """Reads a saved stage back. Spark reports success even if executors wrote to other disks."""
    is_whole = session.read.text(posixpath.join(folder, "metadata")).count() == 1
    if is_whole and data is not None:
        is_whole = (
            session.read.schema(data.schema).parquet(_data_in(folder)).count() == data.count()
        )
    if not is_whole:
        raise RunError(
            f"Part of what the executors wrote to {folder} is missing there, so nothing was saved. "
            "Save to a file system that all machines share, such as HDFS."
        )


def _data_in(folder: str) -> str:
    return posixpath.join(folder, "data")
