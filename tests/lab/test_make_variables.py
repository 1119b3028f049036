"""The check of variables on make's command line."""

import os
import runpy
import shutil
import subprocess
import sys

import pytest

from apriori_lab.cli import lab
from apriori_lab.places import ASSETS
from support.running import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


@pytest.fixture
def make(tmp_path):
    """Runs the Makefile in a folder where setting up and `apriori-lab` do nothing."""
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "bootstrap.py").touch()
    (tmp_path / "apriori-lab").symlink_to(shutil.which("echo"))
    for file in ("Makefile", "scripts/check_make_variables.py"):
        shutil.copy(ASSETS / file, tmp_path / file)

    def run(*words):
        return subprocess.run(
            ["make", f"PYTHON={sys.executable}", "BIN=.", *words],
            cwd=tmp_path,
            env={"PATH": os.environ["PATH"], "UNRELATED": "1"},
            capture_output=True,
            text=True,
        )

    return run


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["cluster-up", "NODE=5"], "Did you mean NODES?"),
        (["cluster-up", "memory=1g"], "Did you mean MEMORY?"),
        (["SUIT=paper-a"], "Did you mean SUITE?"),
        (["cluster-up", "WORKERS=5"], "Choose from CLUSTER, BASE_IMAGE, NODES"),
        (["run-experiments", "NODES=5"], "Give it to `make cluster-up`"),
        (["bench", "NODE=5"], "Did you mean NODES?"),
    ],
)
def test_a_variable_that_nothing_reads_is_refused(make, words, advice):
    done = make(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr


@pytest.mark.parametrize(
    ("target", "command"),
    [
        ("cluster-up", "up"),
        ("cluster-status", "status"),
        ("cluster-down", "down"),
        ("run-experiments", "run"),
    ],
)
def test_every_variable_of_a_command_is_accepted(make, target, command):
    variables = [f"{each.envvar}=1" for each in lab.commands[command].params if each.envvar]
    done = make(target, *variables, "DOCKER_HOST=unix:///engine")
    assert (done.returncode, done.stdout) == (0, f"{command}\n"), done.stderr


@pytest.mark.parametrize("target", ["bench", "check", "test"])
def test_the_folder_of_public_data_is_accepted_where_it_is_read(target):
    refusal = runpy.run_path(str(ROOT / "scripts" / "check_make_variables.py"))["refusal"]
    assert refusal("DATA", [target]) == ""
