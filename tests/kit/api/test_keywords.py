"""The public functions' keywords, as Python, an editor and mypy see them."""

import inspect
import subprocess
import sys
from typing import get_args

import pytest

import apriori_kit as ak
from apriori_kit.api.keywords import (
    ItemsetFilterKeywords,
    ItemsetKeywords,
    RuleFilterKeywords,
    RuleKeywords,
    RuleMiningKeywords,
)
from apriori_kit.mining.request import ITEMSET_OPTIONS, RULE_MINING_OPTIONS, RULE_OPTIONS
from apriori_kit.options.query import ItemsetFilter, RuleQuery
from support.running import ROOT


@pytest.mark.parametrize(
    ("function", "typed", "options"),
    [
        (ak.itemsets, ItemsetKeywords, ITEMSET_OPTIONS),
        (ak.Itemsets.rules, RuleKeywords, RULE_OPTIONS),
        (ak.rules, RuleMiningKeywords, RULE_MINING_OPTIONS),
        (ak.Itemsets.filter, ItemsetFilterKeywords, ItemsetFilter.declarations()),
        (ak.Rules.filter, RuleFilterKeywords, RuleQuery.declarations()),
    ],
)
def test_every_option_is_typed_and_documented(function, typed, options):
    spelled_out = inspect.signature(function).parameters.keys()
    assert typed.__optional_keys__ == options.keys() - spelled_out
    assert [n for n, each in options.items() if f"{n}: {each.help}" not in function.__doc__] == []


@pytest.mark.parametrize("name", ["layout", "kind", "by"])
def test_the_typed_choices_are_the_declared_ones(name):
    literal, _ = get_args(RuleMiningKeywords.__annotations__[name])
    assert get_args(literal) == RULE_MINING_OPTIONS[name].choices


def test_mypy_flags_a_misspelt_keyword_and_a_wrong_type(tmp_path):
    program = (
        "import apriori_kit as ak\n"
        "ak.itemsets([], min_support=0.1, basket=['a', 'b']).rules('50%', consequent='a')\n"
        "ak.itemsets([], min_suport=0.1)\n"
        "ak.itemsets([], min_count='many').rules(0.5, min_lfit=2)\n"
        "ak.load('a').rules(0.5), ak.load('b').recommend('tea')\n"
        "[r.lift for r in ak.rules([], top=5, by='count').filter(min_lift=2).sort().head()]\n"
        "ak.load('b', ak.Rules).rules(0.5)\n"
    )
    (script := tmp_path / "program.py").write_text(program)
    done = subprocess.run(
        [sys.executable, "-m", "mypy", script], cwd=ROOT, capture_output=True, text=True
    )
    errors = [line.split(":", 1)[1] for line in done.stdout.splitlines() if ": error: " in line]
    assert [error.split('"')[:2] for error in errors] == [
        ["3: error: Unexpected keyword argument ", "min_suport"],
        ["4: error: Unexpected keyword argument ", "min_lfit"],
        ["4: error: Argument ", "min_count"],
        ["7: error: ", "Rules"],
    ]
