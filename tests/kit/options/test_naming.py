import ast
import re
import shlex

import pytest

from apriori_kit.mining.request import ITEMSET_OPTIONS, RULE_OPTIONS
from apriori_kit.options.naming import FLAGS, current_naming, option
from support.running import ROOT


@pytest.mark.parametrize(
    ("values", "keywords", "arguments"),
    [
        ({"kind": "closed"}, "kind='closed'", ["--kind", "closed"]),
        ({"prune_redundant": True}, "prune_redundant=True", ["--prune-redundant"]),
        ({"item": "it's; $HOME"}, 'item="it\'s; $HOME"', ["--item", "it's; $HOME"]),
        ({"basket": ["a b", 1]}, "basket=['a b', 1]", ["--basket", "a b", "--basket", "1"]),
        ({"separator": "\t"}, "separator='\\t'", ["--separator", "\\t"]),
    ],
)
def test_an_option_is_written_so_that_it_can_be_pasted(values, keywords, arguments):
    assert option(**values) == keywords
    with current_naming.set(FLAGS):
        assert shlex.split(option(**values)) == arguments


def test_no_message_below_the_command_spells_out_a_flag():
    flag = re.compile(
        "|".join(f"--{n.replace('_', '-')}\\b" for n in ITEMSET_OPTIONS | RULE_OPTIONS)
    )
    package, found = ROOT / "jobs" / "apriori_kit", []
    only_for_the_command = {*package.glob("cli/*.py"), package / "mining" / "advice.py"}
    for path in set(package.rglob("*.py")) - only_for_the_command:
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        found += [(path.name, text) for text in texts if flag.search(str(text))]
    assert found == []
