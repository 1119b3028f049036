import pytest

from support.experimenting import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("APRIORI_KIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
