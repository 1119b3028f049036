import pytest

from apriori_kit.errors import InputError
from apriori_lab.experiments.suite import loader
from apriori_lab.experiments.suite.loader import load_suite
from support.running import ROOT

GOOD = """\
defaults: {dataset: small.dat, support: 2%}
figures:
  F1:
    runs:
      - algorithm: [cpa, dpc]
        zip: {maps: [1, 2], reduces: [3, 4]}
    claims:
      - says: CPA wins.
        best: cpa
"""


def load(workspace, text):
    workspace.file.write_text(text)
    return load_suite(str(workspace.file))


def test_lists_are_crossed_with_the_rows_of_zip(workspace):
    [(figure, setups)] = load(workspace, GOOD).figures
    assert [(s.algorithm, s.maps, s.reduces) for s in setups] == [
        *[("cpa", 1, 3), ("dpc", 1, 3), ("cpa", 2, 4), ("dpc", 2, 4)]
    ]
    assert {(s.dataset, s.support) for s in setups} == {(str(workspace.folder / "small.dat"), 0.02)}
    assert figure.repeats == 3


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("algorithm:", "algoritm:", r"line 5, at figures.F1.runs.0.algoritm: .* Use algorithm\."),
        ("[cpa, dpc]", "[cpa, dcp]", "line 5, .*There is no algorithm 'dcp'"),
        ("[cpa, dpc]", "[cpa, 'absent.py:f']", "line 5, .*There is no file .*absent.py"),
        ("[cpa, dpc]", "[cpa, dpc", "line 6: "),
        ("[3, 4]", "[3]", "line 5, .*lists of one length"),
        ("[3, 4]", "[3, 0]", "line 6, at figures.F1.runs.0.zip.reduces.1: 0 is less"),
        ("2%", "2", "A support is at most 1"),
        (", support: 2%", "", "line 5, .*no support"),
        ("small.dat", "absent.dat", "There is no data set absent.dat"),
        ("small.dat", "T10D5K", "like T10D1000KN10K"),
        ("best: cpa", "best: imr-apriori-acc", "line 8, at figures.F1.claims.0: No run"),
        ("best: cpa", "measure: jobs", "line 8, .*exactly one of"),
        ("best: cpa", "between: [null, null]", "line 8, .*needs a lower or an upper"),
        ("best: cpa", "says: Twice.", "line 9: the key says is given twice"),
        ("F1:", "../F1:", "line 2, at figures: '../F1'"),
        ("    runs:", "    show: speed_up\n    runs:", "line 3, .*does not set its workers"),
        (GOOD, "", "line 1, at the top"),
    ],
)
def test_a_mistake_is_reported_with_its_place(workspace, right, wrong, message):
    with pytest.raises(InputError, match=message) as caught:
        load(workspace, GOOD.replace(right, wrong))
    assert len(str(caught.value).splitlines()) <= 2


def test_an_unknown_suite_or_figure_lists_those_there_are(workspace):
    with pytest.raises(InputError, match=r"paper-a, .*paper-b, .*quick"):
        load_suite("absent")
    with pytest.raises(InputError, match=r"no figure F2\. Use F1"):
        load(workspace, GOOD).select(["F2"], None, None)


def test_the_bundled_suites_cover_both_papers_with_depth_first_beside():
    suites = {file.stem: load_suite(file.stem) for file in loader.BUNDLED.glob("*.yml")}
    names = {name for suite in suites.values() for name in suite.figure_names}
    assert names >= {f"A{n}" for n in range(11, 24)} | {f"B{n}" for n in range(2, 6)}
    assert names >= {"A-advice", "B-table1", "B-table2"}
    assert "small-cluster" in suites
    for figure, setups in (p for n in ("quick", "paper-a", "paper-b") for p in suites[n].figures):
        assert figure.claims
        assert "depth-first" in {setup.algorithm for setup in setups}


def test_a_file_in_the_folder_of_suites_is_a_bundled_suite(workspace, monkeypatch):
    monkeypatch.setattr(loader, "BUNDLED", workspace.folder)
    (workspace.folder / "paper-c.yml").write_text(GOOD)
    assert load_suite("paper-c").figure_names == ["F1"]


def test_the_example_in_the_docs_is_a_suite(workspace):
    page = ROOT / "docs" / "experiments.md"
    [(_, setups)] = load(workspace, page.read_text().split("```yaml")[1].split("```")[0]).figures
    assert len(setups) == 6
