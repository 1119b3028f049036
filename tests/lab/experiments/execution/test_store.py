import csv
import json
import shutil
from pathlib import Path

import pytest

from apriori_kit.errors import InputError, RunError
from apriori_lab.experiments.execution.store import Store
from apriori_lab.experiments.suite.loader import load_suite

# Commit 5a02062 ran released.yml, and wrote the store under results/ and runs.csv.
RELEASED = Path(__file__).parents[1] / "released"


def read_rows(file):
    with file.open() as lines:
        return list(csv.DictReader(lines))


def test_a_store_of_the_first_release_opens_whole_and_reports(workspace):
    shutil.copytree(RELEASED, workspace.folder, dirs_exist_ok=True)
    workspace.file = workspace.folder / "released.yml"
    output = workspace.run(command="report")
    assert "2 of 6 trials did not finish. All answers agree." in output
    report = workspace.folder / output.split()[-1]
    assert read_rows(report.with_name("runs.csv")) == read_rows(RELEASED / "runs.csv")
    page = report.read_text()
    for text in ("time-out at 0.001 s", "out of memory", "more workers than the 2 cores"):
        assert text in page
    assert page.count('1 <span class="badge holds">') == 2


def test_a_store_of_the_first_release_is_saved_in_the_same_format(workspace):
    shutil.copytree(RELEASED, workspace.folder, dirs_exist_ok=True)
    store, name = Store(workspace.results), "released/first/version.json"
    store.save(store.open("released", "first"))
    saved, released = (
        json.loads((f / name).read_text()) for f in (workspace.results, RELEASED / "results")
    )
    assert saved == released


def test_other_conditions_never_join_old_results(workspace):
    workspace.write({"F": {"runs": [{}]}})
    old, store, suite = (
        workspace.make_up(lambda _: [1]),
        Store(workspace.results),
        load_suite(str(workspace.file)),
    )
    changed = old.conditions | {"code": "1"}
    with pytest.raises(InputError, match="labelled made-up were made with another code"):
        store.draft(suite, "made-up", changed, old.figures)
    unlabelled = [store.draft(suite, None, c, old.figures) for c in (old.conditions, changed)]
    assert unlabelled[0].folder != unlabelled[1].folder
    with pytest.raises(InputError, match="cannot be a label"):
        store.draft(suite, "../elsewhere", changed, old.figures)


@pytest.mark.parametrize(("text", "cause"), [('{"format": 99}', "format 99"), ("{", "damaged")])
def test_a_file_that_cannot_be_read_is_named(workspace, text, cause):
    workspace.write({"F": {"runs": [{}]}})
    workspace.make_up(lambda _: [1])
    [file] = workspace.stored()
    file.write_text(text)
    with pytest.raises(InputError, match=f"{file.name}.* {cause}"):
        Store(workspace.results).open("mine", None)


def test_two_suites_do_not_run_into_one_store_at_once(tmp_path):
    with Store(tmp_path).locked(), pytest.raises(RunError, match="Another suite is running"):
        Store(tmp_path).locked().__enter__()
