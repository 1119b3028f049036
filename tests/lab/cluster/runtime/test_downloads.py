import hashlib
import re

import pytest

from apriori_kit.errors import RunError
from apriori_lab.cluster.runtime import hadoop, pins


class Jar:
    """A Maven artifact whose download gives these bytes."""

    def __init__(self, cached_path, served):
        self.cached_path, self.served = cached_path, served

    def resolve(self):
        if not self.cached_path.exists():
            self.cached_path.write_bytes(self.served)
        return self.cached_path


def fetch(monkeypatch, jar):
    monkeypatch.setattr(hadoop, "artifact", lambda _: jar)
    return hadoop.fetch("group:name:1", hashlib.sha256(b"whole").hexdigest())


def test_a_corrupt_download_is_refused(monkeypatch, tmp_path):
    with pytest.raises(RunError, match="does not have its pinned SHA-256"):
        fetch(monkeypatch, Jar(tmp_path / "a.jar", b"other"))


def test_an_interrupted_download_is_fetched_again(monkeypatch, tmp_path):
    (tmp_path / "a.jar").write_bytes(b"wh")
    assert fetch(monkeypatch, Jar(tmp_path / "a.jar", b"whole")).read_bytes() == b"whole"


def test_everything_in_the_runtime_is_pinned_by_hash():
    pinned = pins.pins()
    conda = [spec for specs in pinned["conda"]["linux-64"].values() for spec in specs]
    wheels = re.split(r"\n(?=\w)", pins.PYTHON_PACKAGES.read_text())
    for group in (conda, list(pinned["jars"].values()), wheels):
        assert len(group) > 5
        assert all(re.search("[0-9a-f]{64}", entry) for entry in group)
