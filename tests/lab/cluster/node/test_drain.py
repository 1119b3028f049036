import pytest

from apriori_lab.cluster.node import drain


@pytest.fixture
def master(tmp_path, monkeypatch):
    """A stand-in for a master. `copies` lists each replication that all files were given."""
    (tmp_path / "leaving").touch()
    facts = {"leaving": tmp_path / "leaving", "replication": 2, "copies": []}
    hdfs = {"Safemode": "", "NumberOfMissingBlocks": 0, "LiveNodes": {}}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(drain, "cluster", lambda: facts)
    monkeypatch.setattr(drain, "ask_hdfs", lambda: hdfs)
    monkeypatch.setattr(drain, "run", lambda *c: "-setrep" in c and facts["copies"].append(c[3]))
    monkeypatch.setattr(drain.time, "sleep", lambda _: None)
    drain.reset()
    return facts


def test_files_get_their_copies_back_when_the_cluster_grows_again(master):
    drain.move("1", "worker-02")
    for replication in (1, 2, 2):
        master["replication"] = replication
        drain.reset()
    assert master["copies"] == ["1", "2"]


def test_files_get_their_copies_back_when_a_shrink_is_given_up(master):
    drain.move("1", "worker-02")
    drain.reset()
    assert master["copies"] == ["1", "2"]


def test_a_shrink_that_leaves_enough_workers_keeps_the_copies(master):
    drain.move("2", "worker-03")
    drain.reset()
    assert master["copies"] == []
