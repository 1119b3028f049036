"""The install without extras: `pytest -m slow tests/install`."""

import subprocess
import zipfile

import pytest

from support.installing import ROOT, install

pytestmark = pytest.mark.slow


def files_of(folder):
    return {
        path: path.stat().st_mtime
        for path in folder.rglob("*")
        if "__pycache__" not in path.parts and path.is_file()
    }


@pytest.mark.parametrize("source", ["wheel", "git", "oldest libraries"])
def test_the_core_mines_with_nothing_else_and_writes_nothing_into_itself(tmp_path, wheel, source):
    venv, home = tmp_path / "venv", tmp_path / "home"
    requirements = {
        "wheel": [wheel],
        "git": [f"git+{ROOT.as_uri()}"],
        "oldest libraries": [wheel, "--resolution=lowest-direct", "-r", ROOT / "pyproject.toml"],
    }
    commands = install(venv, *requirements[source])
    home.mkdir()
    (home / "orders.csv").write_text("order,product\n1,tea\n1,milk\n2,tea\n")

    def run(*command):
        # With no other PATH there is no Java, Docker or compiler.
        bare = {"PATH": str(commands), "HOME": str(home)}
        done = subprocess.run(command, cwd=home, env=bare, capture_output=True, text=True)
        return done.returncode, done.stdout, done.stderr

    installed = files_of(venv)
    command = "apriori-kit rules orders.csv --basket order --item product --min-count 1"
    command = [*command.split(), "--min-confidence", "1"]
    first, second = run(*command), run(*command, "-o", "rules.html")
    assert first[:2] == (0, "milk => tea (1, 1, 1)\n")
    assert ("Compiling" in first[2], "Compiling" in second[2], second[0]) == (True, False, 0)
    assert files_of(venv) == installed
    code, _, message = run(*command, "--engine", "spark")
    assert (code, "apriori-kit[spark]" in message) == (2, True)
    code, _, message = run("apriori-lab", "status")
    assert (code != 0, "apriori-kit[lab]" in message, "Traceback" in message) == (True, True, False)


def test_the_wheel_says_that_it_is_typed(wheel):
    assert "apriori_kit/py.typed" in zipfile.ZipFile(wheel).namelist()
