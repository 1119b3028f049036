import click
import pytest

from apriori_lab.cluster.operations.submit import parse_call, spell_call


def test_a_call_is_passed_on_as_it_was_read():
    given = parse_call("itemsets", ["--separator", "-", "-o", "a b.csv", "in.dat", "--maps=4"])
    assert given == {"INPUT": "in.dat", "--separator": "-", "--output": "a b.csv", "--maps": 4}
    assert parse_call("itemsets", spell_call(given)) == given


def test_repeated_options_and_switches_are_spelled_out():
    given = {"--basket": ("day", "till"), "--prune-redundant": True, "--min-count": 1}
    words = ["--basket=day", "--basket=till", "--prune-redundant", "--min-count=1"]
    assert spell_call(given) == words


def test_a_wrong_option_is_refused_here():
    with pytest.raises(click.UsageError, match="--min-cuont"):
        parse_call("itemsets", ["in.dat", "--min-cuont", "2"])
