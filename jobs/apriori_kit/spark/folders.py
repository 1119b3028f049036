"""Writes a folder whole or not at all, on any file system that Spark reaches."""

import posixpath
import re
import secrets
from collections.abc import Callable
from contextlib import suppress

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

from apriori_kit.engines.spark import pyspark_internals, spark_errors
from apriori_kit.engines.spark.capacity import CONNECT, master_of
from apriori_kit.engines.spark.sessions import without_pandas_warning
from apriori_kit.errors import InputError, RunError

Filler = Callable[[str], None]  # writes the contents of the folder at the given path


def create(session: SparkSession, path: str, fill: Filler) -> None:
    """Makes a new folder and fills it. If that fails, the folder is removed."""
    try:
        # Writing no rows makes the folder, and fails if something is there already.
        session.range(0, numPartitions=1).select(sql.lit("")).write.text(path)
    except AnalysisException as error:
        if error.getCondition() != "PATH_ALREADY_EXISTS":
            raise
        raise InputError(f"{path} exists. Use write().overwrite().save(path).") from None
    try:
        fill(path)
    except BaseException:
        _discard(session, path)
        raise


def replace(session: SparkSession, path: str, fill: Filler, copy: Callable[[str], Filler]) -> None:
    """Fills a draft beside `path`, and touches `path` only when the draft is complete.

    Spark Connect cannot rename. There, `copy(draft)` must fill a folder from the draft.
    """
    path = _normalized(path)
    draft = f"{path}.{secrets.token_hex(4)}.new"
    create(session, draft, fill)
    try:
        with spark_errors.translated():
            if master_of(session) == CONNECT:
                fill_from_draft = copy(draft)
                _remove(session, path)
                create(session, path, fill_from_draft)
                _discard(session, draft)
            else:
                _swap(session, draft, path)
    except (RunError, OSError) as error:
        raise RunError(f"Cannot replace {path}: {error}\nLoad the new one from {draft}.") from error
    session.catalog.refreshByPath(path)  # Spark may have cached rows of the old files.


def _swap(session: SparkSession, draft: str, path: str) -> None:
    old = f"{draft.removesuffix('.new')}.old"
    try:
        pyspark_internals.rename(session, path, old)
        pyspark_internals.rename(session, draft, path)
    except BaseException:
        # Ctrl-C may come just after the second rename, and then the new folder stays.
        if pyspark_internals.exists(session, draft):
            pyspark_internals.rename(session, old, path)
        raise
    _discard(session, old)


def _remove(session: SparkSession, path: str) -> None:
    with without_pandas_warning():
        pyspark_internals.remove(session, path)


def _discard(session: SparkSession, path: str) -> None:
    """Removes a folder. A failure to do so must not hide the outcome of the save."""
    with suppress(RunError), spark_errors.translated():
        _remove(session, path)


def _normalized(path: str) -> str:
    """The path or URI without `.`, `..` or a final slash, so that it ends in the folder's name."""
    rest = re.sub(r"^[\w+.-]+:(//[^/]*)?(?=/|$)", "", path)
    if posixpath.basename(normal := posixpath.normpath(rest)) in ("", ".", ".."):
        raise InputError(f"Cannot replace {path!r}. Give the path of a folder for the model alone.")
    return path.removesuffix(rest) + normal
