import subprocess
import sys

import pytest

import apriori_kit
from apriori_lab.cli import lab


def run(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "apriori_lab", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True)


@pytest.mark.parametrize("command", lab.commands)
def test_help_has_an_example_and_loads_nothing_slow(command):
    done = run(command, "--help")
    assert f"Example: apriori-lab {command}" in done.stdout
    assert [name for name in ("numpy", "paramiko", "tabulate") if name in done.stderr] == []


def test_version():
    assert run("--version").stdout == f"apriori-lab, version {apriori_kit.__version__}\n"
