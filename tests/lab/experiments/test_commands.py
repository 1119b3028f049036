"""`apriori-lab run` on this machine, with real runs."""

import csv
import re
import signal

import pytest

from apriori_kit.errors import InputError, RunError
from apriori_lab.experiments.analysis.agreement import disagreements
from apriori_lab.experiments.execution.store import Store
from apriori_lab.experiments.suite.loader import load_suite
from support.experimenting import made_up_record, wait_for


def contents(bench):
    return {file: file.read_bytes() for file in bench.stored()}


def test_a_suite_killed_in_the_middle_resumes_with_nothing_lost_or_doubled(bench):
    runs = [{"algorithm": ["cpa", "depth-first"]}]
    bench.write({"F": {"runs": runs}, "Same": {"runs": runs}}, repeats=3)
    kept = {}
    for how, code in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 130)):
        with bench.start() as process:
            wait_for(lambda: len(bench.stored()) > len(kept) or process.poll() is not None)  # noqa: B023
            process.send_signal(how)
            said = process.communicate()[0]
        assert process.returncode == code, said
        assert contents(bench).items() > kept.items()
        kept = contents(bench)
    assert "the same command goes on" in said

    said = bench.run()
    assert f"Runs to make: {6 - len(kept)}." in said
    assert contents(bench).items() > kept.items()
    in_order = sorted(bench.stored().items(), key=lambda pair: pair[0].stat().st_mtime_ns)
    assert [(entry["repeat"], entry["setup"]["algorithm"]) for _, entry in in_order] == [
        (repeat, algorithm) for repeat in (1, 2, 3) for algorithm in ("cpa", "depth-first")
    ]
    report = bench.folder / said.split()[-1]
    with report.with_name("runs.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(row["figures"], row["baskets"]) for row in rows] == [("F Same", "1000")] * 6
    assert all(row["seed"] and row["code"] and row["data_sha256"] for row in rows)

    kept, said = contents(bench), bench.run()
    assert "Warming up" not in said
    assert (contents(bench), bench.folder / said.split()[-1]) == (kept, report)


def test_a_wrong_answer_fails_the_suite_and_marks_the_report(bench):
    (bench.folder / "hasty.py").write_text(
        "from apriori_kit.algorithms.level_wise.counting import frequent_items\n"
        "def stop_early(run):\n"
        "    yield frequent_items(run)\n"
    )
    bench.write({"F": {"runs": [{"algorithm": ["cpa", "hasty.py:stop_early"]}]}}, repeats=1)
    said = bench.run(code=1)
    assert re.search("The answers for small.dat at 2% differ: .* from hasty.py:stop_early", said)
    assert "at 2% differ" in (bench.folder / said.split()[-1]).read_text()


def test_out_of_memory_and_a_time_out_are_results(bench):
    (bench.folder / "wide.dat").write_text((" ".join(map(str, range(40))) + "\n") * 10)
    bench.write({"F": {"runs": [{"dataset": "wide.dat", "memory": "32m"}]}}, repeats=2)
    assert "time-out at 0.001 s" in bench.run("--time-out", "0.001")
    assert [entry["ending"] for entry in bench.stored().values()] == ["time-out"]
    bench.run()  # given longer, it is tried again
    assert [entry["ending"] for entry in bench.stored().values()] == ["out of memory"]


def test_any_other_failure_stops_the_suite_and_is_not_stored(bench):
    bench.write({"F": {"runs": [{"lines_per_map": 1, "dataset": "long.dat"}]}})
    bench.add_data("long.dat", 10_001)
    said = bench.run(code=1)
    assert "The suite stopped at cpa on local, long.dat" in said
    assert "--lines-per-map 1 would make" in said
    assert not bench.stored()


def test_the_plan_alone_runs_nothing(bench):
    bench.write({"F": {"runs": [{"engine": ["spark", "hadoop"]}]}, "G": {"runs": [{}]}})
    said = bench.run("--plan", "--figures", "f")
    assert "No cluster is up, so this runs on embedded Spark and mrjob's own runner." in said
    assert "Runs to make: 6." in said
    assert not list(bench.results.glob("*/*"))


def test_a_set_up_that_was_dropped_no_longer_fails_the_suite(bench):
    def answer(setup):
        return [made_up_record(1, itemsets=len(setup.algorithm))]

    bench.write({"F": {"runs": [{"algorithm": ["cpa", "depth-first"]}]}})
    assert len(disagreements([bench.make_up(answer)])) == 1
    bench.write({"F": {"runs": [{"algorithm": "cpa"}]}})
    assert not disagreements([bench.make_up(answer)])


def test_other_conditions_never_join_old_results(bench):
    bench.write({"F": {"runs": [{}]}})
    old, store, suite = (
        bench.make_up(lambda _: [1]),
        Store(bench.results),
        load_suite(str(bench.file)),
    )
    changed = old.conditions | {"code": "1"}
    with pytest.raises(InputError, match="labelled made-up were made with another code"):
        store.draft(suite, "made-up", changed, old.figures)
    unlabelled = [store.draft(suite, None, c, old.figures) for c in (old.conditions, changed)]
    assert unlabelled[0].folder != unlabelled[1].folder
    with pytest.raises(InputError, match="cannot be a label"):
        store.draft(suite, "../elsewhere", changed, old.figures)


@pytest.mark.parametrize(("text", "cause"), [('{"format": 99}', "format 99"), ("{", "damaged")])
def test_a_file_that_cannot_be_read_is_named(bench, text, cause):
    bench.write({"F": {"runs": [{}]}})
    bench.make_up(lambda _: [1])
    [file] = bench.stored()
    file.write_text(text)
    with pytest.raises(InputError, match=f"{file.name}.* {cause}"):
        Store(bench.results).open("mine", None)


def test_two_suites_do_not_run_into_one_store_at_once(tmp_path):
    with Store(tmp_path).locked(), pytest.raises(RunError, match="Another suite is running"):
        Store(tmp_path).locked().__enter__()
