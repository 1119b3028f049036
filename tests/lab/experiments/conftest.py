import pytest

from support.experimenting import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("APRIORI_KIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"
