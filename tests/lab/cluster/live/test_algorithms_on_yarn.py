"""Every algorithm on both engines, a user's own, and a million baskets."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from apriori_kit.algorithms.registry import ALGORITHMS
from support.harness import generate, mine_here

pytestmark = [
    pytest.mark.cluster,
    pytest.mark.slow,
    pytest.mark.parametrize("engine_name", ["spark", "hadoop"]),
]

OWN = Path(__file__).with_name("own_algorithms.py")


@pytest.fixture(scope="module")
def million(tmp_path_factory):
    file = generate("T30D1000KN10K", tmp_path_factory.mktemp("million") / "t30.dat")
    return file, mine_here(file, "--min-support", "0.01%", folder=file.parent)


def test_a_million_long_baskets(cluster, million, engine_name):
    file, expected = million
    options = ("--min-support", "0.01%", "--algorithm", "depth-first", "--engine", engine_name)
    record = cluster.mine(file, *options)
    assert (record["ran_on"], record["digest"]) == ("YARN", expected["digest"])
    assert pq.read_metadata(cluster.folder / "found.parquet").num_rows == expected["itemsets"]
    print(json.dumps({key: record[key] for key in ("itemsets", "digest", "seconds")}))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_algorithm(cluster, baskets, question, digest, algorithm, engine_name):
    record = cluster.mine(baskets, *question, "--algorithm", algorithm, "--engine", engine_name)
    assert (record["ran_on"], record["digest"]) == ("YARN", digest)


def test_a_users_own_file_travels(cluster, baskets, tmp_path, engine_name):
    options = ("--min-count", "12", "--max-length", "2")
    record = cluster.mine(baskets, *options, "--algorithm", f"{OWN}:pairs", "--engine", engine_name)
    assert record["jobs"][-1]["name"] == "own-pairs"
    assert record["digest"] == mine_here(baskets, *options, folder=tmp_path)["digest"]


def test_a_failed_job_names_its_cause(cluster, baskets, question, engine_name):
    options = (*question, "--algorithm", f"{OWN}:broken", "--engine", engine_name)
    said = cluster.run("submit", "itemsets", baskets, *options, code=1).stderr
    print(said)
    assert "is on fire" in "\n".join(said.splitlines()[-5:])
