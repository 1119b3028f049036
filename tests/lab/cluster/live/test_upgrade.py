"""`up` upgrades a cluster that the first release made, and its data stays whole."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest
from uv import find_uv_bin

from apriori_lab.places import ASSETS, cache_folder
from support.bare_hosts import bare_hosts
from support.harness import Lab

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

RELEASE = "5a02062"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The Python of an environment in which the release is installed."""
    uv, folder = find_uv_bin(), tmp_path_factory.mktemp("release")
    make = [uv, "venv", "--no-config", "--no-python-downloads", "--python", ">=3.11,<3.14"]
    if subprocess.run([*make, "--no-project", folder / ".venv"], cwd=folder).returncode:
        pytest.skip("the release needs Python 3.11 to 3.13")
    archive = ["git", "archive", "--output", folder / "release.tar", RELEASE]
    if not shutil.which("git") or subprocess.run(archive, cwd=ASSETS).returncode:
        pytest.skip(f"the commit {RELEASE} is not in this checkout")
    shutil.unpack_archive(folder / "release.tar", folder)
    install = [uv, "pip", "install", "--quiet", "--python", ".venv/bin/python"]
    subprocess.run([*install, "-r", "requirements/dev.txt"], cwd=folder, check=True)
    subprocess.run([*install, "--no-deps", "--editable", "."], cwd=folder, check=True)
    return folder / ".venv" / "bin" / "python"


@contextmanager
def using(lab, python):
    """The release gets a cache of its own, since each version deletes the other's runtime."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lab, "python", python)
        patch.delitem(lab.environment, "PYTHONPATH", raising=False)
        patch.setitem(lab.environment, "APRIORI_KIT_CACHE", str(cache_folder() / RELEASE))
        yield


def check_upgrade(lab, release, arguments, baskets, question, digest):
    with using(lab, release):
        lab.run("up", *arguments)
        checksums = {name: lab.store(name, copies) for name, copies in [("one", 1), ("two", 2)]}
        assert lab.mine(baskets, *question, "--engine", "local")["digest"] == digest
    assert lab.manifest["format"] == 1
    assert "`make cluster-up` upgrades it" in lab.run("status", code=2).stderr

    lab.run("up")
    assert {name: lab.read_back(name) for name in checksums} == checksums
    for engine_name in ("spark", "hadoop"):
        record = lab.mine(baskets, *question, "--engine", engine_name)
        assert (record["ran_on"], record["digest"]) == ("YARN", digest)
    search = ("find", f"{lab.manifest['prefix']}/runtimes", "-name", "spark-core_*.jar")
    for node in lab.manifest["nodes"]:
        [jar] = lab.shell(*search, node=node).split()
        assert "-4.3." in jar
    assert lab.status()["healthy"]
    assert "Nothing was changed" in lab.run("up").stderr


def test_containers(release, tmp_path, baskets, question, digest):
    with Lab(tmp_path) as lab:
        check_upgrade(lab, release, [], baskets, question, digest)


def test_machines(release, tmp_path, baskets, question, digest):
    with bare_hosts(Lab(tmp_path)) as machines:
        arguments = ["--inventory", machines.inventory()]
        check_upgrade(machines.lab, release, arguments, baskets, question, digest)
        yarn = machines.address("head"), machines.lab.manifest["ports"]["resourcemanager_web"]
        machines.run("head", "nft flush ruleset")
        assert machines.reaches("head", *yarn)
        assert not machines.reaches("stranger", *yarn)
