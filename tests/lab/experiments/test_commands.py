"""Tests `apriori-lab run` and `report` on this machine, with real trials."""

import csv
import re
import signal
import subprocess
import sys

import pytest

from apriori_lab.experiments.execution.local_target import LocalTarget
from support.experimenting import wait_for


@pytest.fixture(autouse=True)
def no_preloading(monkeypatch):
    """Skips loading every kernel before a suite. Suites in their own process still do it."""
    monkeypatch.setattr(LocalTarget, "prepare", lambda *_: None)


def contents(workspace):
    return {file: file.read_bytes() for file in workspace.stored()}


def test_a_suite_killed_in_the_middle_resumes_with_nothing_lost_or_doubled(workspace):
    runs = [{"algorithm": ["cpa", "depth-first"]}]
    workspace.write({"F": {"runs": runs}, "Same": {"runs": runs}}, repeats=3)
    kept = {}
    for how, code in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 130)):
        with workspace.start() as process:
            wait_for(lambda: len(workspace.stored()) > len(kept) or process.poll() is not None)  # noqa: B023
            process.send_signal(how)
            output = process.communicate()[0]
        assert process.returncode == code, output
        assert contents(workspace).items() > kept.items()
        kept = contents(workspace)
    assert "the same command resumes" in output

    output = workspace.run()
    assert f"Trials to run: {6 - len(kept)}." in output
    assert contents(workspace).items() > kept.items()
    in_order = sorted(workspace.stored().items(), key=lambda pair: pair[0].stat().st_mtime_ns)
    assert [(outcome["repeat"], outcome["setup"]["algorithm"]) for _, outcome in in_order] == [
        (repeat, algorithm) for repeat in (1, 2, 3) for algorithm in ("cpa", "depth-first")
    ]
    report = workspace.folder / output.split()[-1]
    with report.with_name("runs.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["figures"], row["baskets"]) for row in rows] == [("F Same", "1000")] * 6
    assert all(row["seed"] and row["code"] and row["data_sha256"] for row in rows)

    kept, output = contents(workspace), workspace.run()
    assert "Warming up" not in output
    assert (contents(workspace), workspace.folder / output.split()[-1]) == (kept, report)


def test_a_wrong_answer_fails_the_suite_and_marks_the_report(workspace):
    (workspace.folder / "hasty.py").write_text(
        "from apriori_kit.research import frequent_items\n"
        "def stop_early(run):\n"
        "    yield frequent_items(run)\n"
    )
    workspace.write({"F": {"runs": [{"algorithm": ["cpa", "hasty.py:stop_early"]}]}}, repeats=1)
    output = workspace.run(code=1)
    assert re.search("The answers for small.dat at 2% differ: .* from hasty.py:stop_early", output)
    assert "at 2% differ" in (workspace.folder / output.split()[-1]).read_text()


def endings(workspace):
    return sorted(outcome["ending"] for outcome in workspace.stored().values())


def test_each_limit_is_a_result_of_its_own(workspace):
    (workspace.folder / "wide.dat").write_text((" ".join(map(str, range(40))) + "\n") * 10)
    (workspace.folder / "greedy.py").write_text("def allocate(run):\n    yield bytes(2**62)\n")
    runs = [{"dataset": "wide.dat"}, {"algorithm": "greedy.py:allocate"}]
    workspace.write({"F": {"runs": runs}}, repeats=2)
    assert "time-out at 0.001 s" in workspace.run("--time-out", "0.001")
    assert endings(workspace) == ["time-out", "time-out"]

    output = workspace.run()  # A longer time-out runs them again.
    assert endings(workspace) == ["out of memory", "too many results"]
    assert re.search(r"wide.dat +cpa +too many results", output)
    assert "No trial finished" in output
    report = workspace.folder / output.split()[-1]
    for file in (report, report.with_name("runs.csv"), report.parent / "figures" / "F.svg"):
        assert "too many results" in file.read_text()
    assert "answers agree" not in output + report.read_text()


def test_a_failure_stops_the_suite_is_reported_as_such_and_is_tried_again(workspace):
    workspace.write({"F": {"runs": [{"lines_per_map": 1, "dataset": "long.dat"}]}})
    workspace.add_data("long.dat", 10_001)
    output = workspace.run(code=1)
    assert "The suite stopped at cpa on local, long.dat" in output
    assert "--lines-per-map 1 would make" in output
    assert endings(workspace) == ["failed"]

    page = (workspace.folder / workspace.run(command="report").split()[-1]).read_text()
    assert '<td class="n">failed' in page
    assert "not run" not in page
    assert "Trials to run: 3." in workspace.run("--plan")


def test_the_plan_alone_runs_nothing(workspace):
    workspace.write({"F": {"runs": [{"engine": ["spark", "hadoop"]}]}, "G": {"runs": [{}]}})
    output = workspace.run("--plan", "--figures", "f")
    assert "No cluster is up, so this runs on embedded Spark and mrjob's local runner." in output
    assert "Trials to run: 6." in output
    assert not list(workspace.results.glob("*/*"))


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "apriori_lab", "run", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in modules
    assert not modules & {"numpy", "numba", "scipy", "matplotlib", "paramiko", "jsonschema"}
