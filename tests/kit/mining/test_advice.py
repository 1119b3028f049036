import pytest

from apriori_kit.mining import advice
from apriori_kit.mining.request import ItemsetRequest
from support.oracle import letters


@pytest.mark.parametrize(
    ("support", "length", "gigabytes", "verdict"),
    [
        (0.005, 40, 4, ("imr-apriori-acc", "spark")),
        (0.0049, 19.9, 4, ("imr-apriori-acc", "spark")),
        (0.0049, 20, 8, ("cpa", "spark")),
        (0.0005, 20, 7.9, ("cpa", "hadoop")),
        (0.0005, 15, 4, ("imr-apriori-acc", "spark")),
        (0.0004, 9.9, 4, ("cpa", "spark")),
        (0.0004, 10, 8, ("cpa", "spark")),
        (0.0004, 10, 4, ("cpa", "hadoop")),
    ],
)
def test_algorithm_12_at_its_cuts(support, length, gigabytes, verdict):
    assert advice.algorithm_12(support, length, gigabytes * 1e9)[:2] == verdict


def test_ours_comes_first_with_the_size():
    given = advice.advise(letters("abc*2 ab ad*3 b"), ItemsetRequest.of({"min_support": "25%"}))
    assert (given.baskets, given.mean_length, given.size) == (7, 15 / 7, (9, "exactly"))
    assert str(given).startswith(
        "Use --algorithm depth-first --engine local.\n  The answer has exactly 9"
    )


def test_an_answer_too_large_gets_the_ways_out():
    assert "--kind closed" in str(
        advice.advise([list(range(40))] * 2, ItemsetRequest.of({"min_count": 2}))
    )


def test_a_size_that_is_not_counted_is_near_the_truth(shared_data, monkeypatch):
    monkeypatch.setattr(advice, "_COUNTED_EXACTLY", 2_000_000)
    monkeypatch.setattr("apriori_kit.algorithms.depth_first.reducer._COUNTING_ON_SECONDS", -1)
    size = advice.advise(shared_data / "chess.dat", ItemsetRequest.of({"min_count": 1000})).size
    assert size.precision == "roughly"
    assert 29_442_848 / 3 < size.itemsets < 29_442_848 * 3
