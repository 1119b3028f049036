"""What a failed run says, and what its record holds."""

import json

import pytest

import apriori_kit as ak
from support.running import run

TWENTY_ITEMS = " ".join(map(str, range(20)))


@pytest.mark.parametrize(
    ("text", "options", "kind"),
    [
        ("", {}, "bad-input"),
        ("a b", {"max_results": 2}, "too-many-results"),
        ("a b", {"max_results": 2, "algorithm": "cpa"}, "too-many-results"),
        ("a b", {"max_results": 2, "algorithm": "one-phase"}, "too-many-results"),
        (TWENTY_ITEMS, {"memory": "32m"}, "out-of-memory"),
        (TWENTY_ITEMS, {"memory": "32m", "algorithm": "cpa", "threads": 8}, "out-of-memory"),
    ],
)
def test_the_error_and_the_record_have_its_kind(tmp_path, text, options, kind):
    (source := tmp_path / "baskets.dat").write_text(text)
    with pytest.raises(ak.AprioriError) as raised:
        ak.itemsets(source, min_count=1, record=tmp_path / "run.json", **options)
    record = json.loads((tmp_path / "run.json").read_text())
    assert raised.value.kind == kind
    assert record["error"] == {"kind": kind, "message": str(raised.value)}
    assert record["settings"].items() >= options.items()


@pytest.mark.parametrize(
    ("error", "kind"), [("KeyError", "failed"), ("MemoryError", "out-of-memory")]
)
def test_an_error_that_is_not_ours_has_a_kind_too(tmp_path, error, kind):
    (tmp_path / "own.py").write_text(f"def mine(run): raise {error}")
    with pytest.raises((KeyError, MemoryError)):
        ak.itemsets(
            [["a"]], min_count=1, algorithm=f"{tmp_path}/own.py:mine", record=tmp_path / "r"
        )
    assert json.loads((tmp_path / "r").read_text())["error"] == {"kind": kind, "message": error}


def test_too_many_rules_are_not_a_lack_of_memory(tmp_path):
    with pytest.raises(ak.BudgetError):
        ak.itemsets([["a", "b"]], min_count=1).rules(1, max_results=1, record=tmp_path / "r")
    assert json.loads((tmp_path / "r").read_text())["error"]["kind"] == "too-many-results"


def test_a_tasks_error_names_keywords_in_python():
    with pytest.raises(ak.BudgetError, match=r"max_results is 9.\n.*algorithm='depth-first'"):
        ak.itemsets([range(20)] * 2, min_count=2, algorithm="mr-apriori", max_results=9)


@pytest.mark.parametrize("engine", ["local", "hadoop"])
def test_a_tasks_error_names_flags_in_the_command(tmp_path, engine):
    (source := tmp_path / "baskets.dat").write_text(f"{TWENTY_ITEMS}\n" * 2)
    flags = ["--algorithm=mr-apriori", "--max-results=9", f"--engine={engine}", "--threads=1"]
    said = run("itemsets", source, "--min-count=2", *flags).stderr
    assert "--max-results is 9" in said
    assert "--algorithm depth-first" in said
