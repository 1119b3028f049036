"""On mrjob's own runner, where each task is a process. The cluster's tests do the same on YARN."""

import pytest

import apriori_kit as ak
from apriori_kit.algorithms.registry import ALGORITHMS
from support.oracle import as_dict, brute_force, letters

DATA = letters("abc*3 ab ad*3 b cd bcd e")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm(algorithm):
    found = ak.itemsets(DATA, min_count=3, algorithm=algorithm, engine="hadoop", maps=2, reduces=2)
    assert as_dict(found) == brute_force(DATA, 3)
    assert found.record["ran_on"] == "mrjob's local runner"


@pytest.mark.parametrize("asked", [{"kind": "closed", "min_count": 2}, {"top": 5}])
def test_depth_first_from_a_file(tmp_path, asked):
    path = tmp_path / "baskets.txt"
    path.write_text("".join(" ".join(basket) + "\n" for basket in DATA))
    found = ak.itemsets(path, engine="hadoop", maps=2, **asked)
    assert found.record["digest"] == ak.itemsets(path, **asked).record["digest"]


def test_rules():
    found = ak.itemsets(DATA, min_count=2)
    assert found.rules(0.3, engine="hadoop", maps=2).to_arrow().equals(found.rules(0.3).to_arrow())


def test_a_tasks_refusal_reaches_the_caller_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(ak.BudgetError, match="would have to count"):
        ak.itemsets([list(range(40))] * 2, min_count=2, algorithm="imr-apriori", engine="hadoop")
    assert list(tmp_path.iterdir()) == []
