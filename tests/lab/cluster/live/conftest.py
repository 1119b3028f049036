import os

import pytest

from apriori_kit.errors import AprioriError
from apriori_lab.cluster.connection.docker import find_engine
from support.harness import Lab, generate, mine_here

SMALL_CLUSTER_MIB = 7 * 1024 + 256


def skip(reason):
    (pytest.fail if os.environ.get("REQUIRE_CLUSTER") else pytest.skip)(reason)


@pytest.fixture(scope="session", autouse=True)
def engine():
    try:
        found = find_engine()
    except AprioriError as error:
        skip(f"cluster tests need Docker. {str(error).splitlines()[0]}")
    if (free := found.resources.memory - found.resources.taken) < SMALL_CLUSTER_MIB:
        skip(f"cluster tests need 7.25 GiB in Docker, and {free} MiB are free")
    return found


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A cluster that is not up yet, and is erased after the module's tests."""
    with Lab(tmp_path_factory.mktemp("lab")) as made:
        yield made


@pytest.fixture(scope="module")
def cluster(lab):
    """The default three containers."""
    lab.run("up")
    return lab


@pytest.fixture(scope="session")
def baskets(tmp_path_factory):
    return generate("T10D2KN1K", tmp_path_factory.mktemp("data") / "two words; $HOME.dat")


@pytest.fixture(scope="session")
def question():
    return ("--min-count", "12", "--max-length", "3")


@pytest.fixture(scope="session")
def digest(baskets, question):
    record = mine_here(baskets, *question, folder=baskets.parent)
    assert len(record["itemsets_by_length"]) == 3
    return record["digest"]
