"""The papers' shape: a master and 19 workers. Needs 22.25 GiB in Docker, and pyfim."""

import pyarrow.parquet as pq
import pytest

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

COUNT = 100


@pytest.fixture(scope="module")
def expected(shared_data):
    fim = pytest.importorskip("fim", reason="pyfim is the oracle, and `make bench` installs it")
    baskets = [line.split() for line in (shared_data / "retail.dat").read_text().splitlines()]
    return {frozenset(items): count for items, count in fim.eclat(baskets, supp=-COUNT, report="a")}


@pytest.fixture(scope="module")
def cluster(lab, engine, expected):
    if engine.resources.memory < 22.25 * 1024:
        pytest.skip("20 nodes need 22.25 GiB in Docker")
    lab.run("up", "--nodes", 20, "--memory", "1g")
    return lab


@pytest.mark.parametrize("engine_name", ["spark", "hadoop"])
@pytest.mark.parametrize("algorithm", ["imr-apriori-acc", "dpc", "cpa"])
def test_retail_equals_pyfim(cluster, shared_data, expected, algorithm, engine_name):
    options = ("--min-count", COUNT, "--algorithm", algorithm, "--engine", engine_name)
    record = cluster.mine(shared_data / "retail.dat", *options)
    rows = pq.read_table(cluster.folder / "found.parquet").to_pylist()
    assert len(rows) == len(expected)
    assert {frozenset(map(str, row["items"])): row["count"] for row in rows} == expected

    workers = set()
    for application in record["applications"]:
        cluster.wait_for_success(application)
        workers |= cluster.workers_with_tasks(application)
    assert len(workers) >= 4
    print(
        f"{algorithm} on {engine_name}: {record['seconds']:.0f} s, {len(rows)} itemsets, digest "
        f"{record['digest']}, {len(record['applications'])} applications, {len(workers)} workers"
    )
