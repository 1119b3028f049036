import pytest

from support.installing import ROOT, uv


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", ROOT, "--out-dir", folder)  # by way of the source distribution
    return next(folder.glob("*.whl"))
