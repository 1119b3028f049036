"""The report, opened from its file in Chromium."""

import csv

import pytest
from selenium.webdriver.common.by import By

from support.experimenting import Workspace, made_up_record

MARKUP = "<img src=x onerror=\"document.title='run'\"> $x^$"
FILE = "=1+<b>$_$.dat"
KINDS = ("time", "jobs", "winners", "speed_up", "size_up", "scale_up")


def outcomes(setup):
    if setup.algorithm == "imr-apriori-acc":
        return ["out of memory"]
    seconds = {"cpa": 10, "dpc": 20}[setup.algorithm] / (setup.maps or 1) ** 0.5
    return [made_up_record(seconds * noise) for noise in (0.99, 1, 1.01)]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("report"))
    workspace.add_data(FILE, 2000)
    three = {"algorithm": ["cpa", "dpc", "imr-apriori-acc"]}
    growing = {"dataset": ["small.dat", FILE], "workers": [1, 2], "maps": [1, 2]}
    figures = {
        kind.replace("_", "-"): {"show": kind, "runs": [three | {"zip": growing}]} for kind in KINDS
    }
    figures["jobs"]["runs"] = [three]
    claims = [{"says": MARKUP, "best": "cpa"}, {"says": "DPC wins.", "best": "dpc"}]
    figures["time"] |= {"title": MARKUP, "note": MARKUP, "claims": claims}
    figures["time"]["runs"] = [three | {"dataset": ["small.dat", FILE]}]
    figures["engines"] = {"runs": [{"engine": ["spark", "hadoop"]}]}
    workspace.write(figures, title=MARKUP)
    workspace.make_up(lambda _: [99, 100, 101], label="before")
    workspace.make_up(outcomes, label="after")
    output = workspace.run("--label", "after", "--compare", "before", command="report")
    return workspace.folder / output.split()[-1]


@pytest.fixture(scope="module")
def page(browser, report):
    browser.get(report.as_uri())
    return browser


def texts(page, selector):
    return [element.text for element in page.find_elements(By.CSS_SELECTOR, selector)]


def test_it_loads_nothing_else_and_draws_every_figure(page):
    assert page.get_log("browser") == []
    assert page.execute_script("return performance.getEntriesByType('resource')") == []
    figures = page.find_elements(By.CSS_SELECTOR, "figure svg")
    assert len(figures) == len(KINDS) + 1
    assert all(figure.size["width"] > 600 and figure.size["height"] > 150 for figure in figures)
    assert "ideal" in texts(page, "#figure-speed-up svg text")
    assert "out of memory" in texts(page, "#figure-time svg text")


def test_verdicts_show_and_their_evidence_opens(page):
    assert texts(page, "#figure-time .claims .badge") == ["holds", "does not hold"]
    assert "cpa at small.dat against dpc" not in texts(page, "#figure-time")[0]
    page.find_element(By.CSS_SELECTOR, "#figure-time .claims summary").click()
    assert "cpa at small.dat against dpc 0.5 (" in texts(page, "#figure-time")[0]


def test_the_kernels_stand_beside_the_overhead(page):
    page.find_element(By.CSS_SELECTOR, "#figure-speed-up .trials summary").click()
    rows = (
        "#figure-speed-up .trials tr:nth-child(1) th",
        "#figure-speed-up .trials tr:nth-child(2) td",
    )
    first = dict(zip(*(texts(page, row) for row in rows), strict=True))
    assert (first["Seconds"], first["In kernels"]) == ("10 ± 0.25", "5 ± 0.12")
    assert (first["Overhead"], first["Ran on"]) == ("5 ± 0.12", "the local engine")


def test_mrjobs_runner_is_not_called_hadoop(page):
    labels = " ".join(texts(page, "#figure-engines svg text"))
    assert "cpa, mrjob's local runner" in labels
    assert "hadoop" not in labels.lower()


def test_versions_are_compared(page):
    assert texts(page, ".comparison h2") == ["after against before"]
    assert set(texts(page, ".comparison td:last-child")) == {"faster", "slower"}


def test_the_users_text_stays_text(page, report):
    assert (page.title, texts(page, "h1")) == (MARKUP, [MARKUP])
    assert not page.find_elements(By.CSS_SELECTOR, "img, b")
    assert FILE in texts(page, "#figure-time svg text")
    with report.with_name("runs.csv").open() as file:
        assert {row["dataset"] for row in csv.DictReader(file)} == {"small.dat", f"'{FILE}"}


def test_each_figure_is_saved_for_latex(report):
    files = sorted(report.with_name("figures").glob("*.pdf"))
    assert len(files) == len(KINDS) + 1
    assert all(file.read_bytes().startswith(b"%PDF") for file in files)
