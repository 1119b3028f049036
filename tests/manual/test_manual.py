import doctest
import json
import re
import runpy

import pandas as pd
import pytest

import apriori_kit as ak
from support.running import ROOT, blocks, run_block


def test_the_guide_gives_the_findings_and_recommendations_that_it_shows(tmp_path):
    printed = [run_block(code, "sh", tmp_path) for code in blocks("docs/guide.md", "sh")]
    findings = pd.read_excel(tmp_path / "findings.xlsx", engine="openpyxl")
    assert findings[["If", "Then"]].to_numpy().tolist() == [
        ["bread", "butter"],
        ["biscuits", "tea"],
        ["milk", "tea"],
    ]
    assert printed[2] == "biscuits => tea (2, 1, 2)\n"
    assert (tmp_path / "rules.html").exists()
    (code,), (shown,) = blocks("docs/guide.md", "python"), blocks("docs/guide.md", "text")
    assert run_block(code, "python", tmp_path) == shown


def test_the_readmes_examples(tmp_path):
    (tmp_path / "orders.csv").write_text("order,product\n1,tea\n1,milk\n2,tea\n2,milk\n3,jam\n")
    run_block(blocks("README.md", "sh")[0].removeprefix("pip install .\n"), "sh", tmp_path)
    assert "milk" in (tmp_path / "rules.html").read_text()
    (code,) = blocks("README.md", "python")
    assert "item='milk'" in run_block(code, "python", tmp_path)


@pytest.mark.parametrize("page", ["input", "itemsets", "rules", "explorer", "mlxtend", "generator"])
def test_the_examples_run(page, tmp_path):
    (tmp_path / "baskets.dat").write_text("1 2\n")
    (tmp_path / "orders.csv").write_text("Date,Order,Product\nMay,1,tea\n")
    pd.DataFrame({"Respondent": [1], "Pet": ["cat"]}).to_excel(tmp_path / "survey.xlsx")
    kinds = ("sh", "python")
    examples = [(code, kind) for kind in kinds for code in blocks(f"docs/{page}.md", kind)]
    assert examples
    for code, kind in examples:
        run_block(code, kind, tmp_path)


def test_the_packages_own_example():
    assert doctest.testmod(ak) == (0, 3)


@pytest.mark.parametrize(
    "engine", ["local", "hadoop", pytest.param("spark", marks=pytest.mark.java)]
)
def test_the_tutorials_algorithm(tmp_path, engine, request):
    if engine == "spark":
        request.getfixturevalue("java")
    (source,), (commands,) = (blocks("docs/own-algorithm.md", kind) for kind in ("python", "sh"))
    (tmp_path / "twice.py").write_text(source)
    run_block(f"{commands.rstrip()} --engine {engine} --threads 1", "sh", tmp_path)
    record = json.loads((tmp_path / "twice.json").read_text())
    assert record["jobs"][2]["name"] == "count-3-and-4"
    assert (
        record["digest"] == ak.itemsets(tmp_path / "baskets.dat", min_support="1%").record["digest"]
    )


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    pages = sorted(ROOT.glob("docs/*.md"))
    for page in [ROOT / "README.md", *pages]:
        links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
        assert [link for link in links if not (page.parent / link).exists()] == [], page
    assert [p.name for p in pages if f"docs/{p.name}" not in (ROOT / "README.md").read_text()] == []


def test_the_reference_is_that_of_the_docstrings():
    page = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["page"]()
    assert (ROOT / "docs" / "reference.md").read_text() == page, "run `make reference`"


def test_the_contributors_page_names_real_tables():
    rows = re.findall(
        r"^\| An? .* \| `(\S+)` \| `(\w+)` in `(\S+)` \|$",
        (ROOT / "docs" / "contributing.md").read_text(),
        re.MULTILINE,
    )
    assert len(rows) == 4
    for folder, table, module in rows:
        assert re.search(rf"^{table}\b.* = ", (ROOT / folder / module).read_text(), re.MULTILINE)
