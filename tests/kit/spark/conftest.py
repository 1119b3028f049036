import os
import sys

import pytest
from pyspark.sql import SparkSession


@pytest.fixture(scope="package")
def spark(request, tmp_path_factory):
    """A session as a user would have it, with Spark's defaults. SPARK_REMOTE makes it Connect."""
    if "SPARK_REMOTE" in os.environ:
        session = SparkSession.builder.getOrCreate()
        yield session
        session.stop()
        return
    request.getfixturevalue("any_java")
    folder = tmp_path_factory.mktemp("spark")
    options = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.sql.session.timeZone": "Asia/Tokyo",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        session = SparkSession.builder.master("local[2]").config(map=options).getOrCreate()
        yield session
        session.stop()
    _end_jvm()


@pytest.fixture(scope="package")
def any_java(request):
    """Spark 4 does not run on the pinned Java, and takes the machine's own."""
    import pyspark

    if pyspark.__version__.startswith("3."):
        request.getfixturevalue("java")


@pytest.fixture
def classic(spark):
    if "SPARK_REMOTE" in os.environ:
        pytest.skip("it needs a SparkContext")
    return spark


def _end_jvm():
    """It would pass this session's settings on to the next."""
    from pyspark import SparkContext

    gateway, SparkContext._gateway, SparkContext._jvm = SparkContext._gateway, None, None
    gateway.shutdown()
    gateway.proc.communicate()
