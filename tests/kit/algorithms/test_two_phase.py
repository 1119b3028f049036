"""The inputs on which Equation 1 of Castro et al., or a careless recount, gives a wrong answer."""

import numpy as np
import pytest

import apriori_kit as ak
from apriori_kit.algorithms.level_wise.two_phase import drivers
from apriori_kit.mining.itemsets import itemset_finder, started
from apriori_kit.mining.request import ItemsetRequest
from support.oracle import as_dict, letters, named

TWO_PHASE = ["imr-apriori-acc", "imr-apriori", "mr-apriori", "hybrid"]


@pytest.fixture(params=TWO_PHASE)
def mine_blocks(request, monkeypatch):
    """Mines exactly the blocks given, however uneven."""
    monkeypatch.setattr(drivers, "choose_blocks", lambda run: None)

    def mine(blocks, support):
        asked = ItemsetRequest.of({"min_support": support, "algorithm": request.param})
        with started([basket for block in blocks for basket in block], asked) as run:
            run.repartition(np.cumsum([0, *map(len, blocks)]))
            assert [*run.blocks.sizes.values()] == [*map(len, blocks)]
            return as_dict(ak.Itemsets(itemset_finder(asked)(run, None)))

    return mine


@pytest.mark.parametrize(
    ("blocks", "support", "answer"),
    [
        pytest.param(["a a", "a b"], 3 / 4, named(a=3), id="the estimate is 2.5"),
        pytest.param(["a a", "a b b b"], 1 / 2, named(a=3, b=3), id="blocks differ in size"),
        pytest.param(["a", "b"], 1 / 2, named(a=1, b=1), id="the term is negative"),
        pytest.param(["a*4", "a b*3", "b*4"], 1 / 2, named(b=7), id="the partial count adds once"),
        pytest.param(["a a", "b b"], 1 / 2, named(a=2, b=2), id="a recount of zero"),
        pytest.param(["a*4", "a b*3"], 1 / 2, named(a=5), id="no early acceptance"),
    ],
)
def test_small_cases(mine_blocks, blocks, support, answer):
    assert mine_blocks([*map(letters, blocks)], support) == answer


def test_the_papers_own_setting(mine_blocks):
    blocks = [[["x"]] * n + [[]] * (125_000 - n) for n in [16, *[12] * 7]]
    assert mine_blocks(blocks, "0.01%") == named(x=100)


def test_a_recount_list_mixes_lengths_and_lacks_prefixes(mine_blocks):
    blocks = [letters("abc*3 d*3"), letters("ab*2 ac*2 bc*2 abc d")]
    expected = named(a=8, b=8, c=8, d=4, ab=6, ac=6, bc=6, abc=4)
    assert mine_blocks(blocks, 4 / 14) == expected


def test_tiny_block_thresholds_mean_fewer_blocks_unless_maps_is_given(tmp_path, caplog):
    path = tmp_path / "baskets.dat"
    path.write_text("".join(f"{n % 5000} {n % 7 + 5000}\n" for n in range(60_000)))
    asked = {"layout": "baskets", "min_count": 12, "algorithm": "imr-apriori-acc", "threads": 8}
    chosen, given = ak.itemsets(path, **asked).record, ak.itemsets(path, maps=8, **asked).record
    assert (chosen["blocks"], given["blocks"]) == (1, 8)
    assert chosen["digest"] == given["digest"]
    assert "Using 1 of 8 blocks" in caplog.text


def test_each_refinement_recounts_less():
    random = np.random.default_rng(1)
    data = [np.flatnonzero(row).tolist() for row in random.random((400, 12)) < 0.4]
    recounted = [
        ak.itemsets(data, min_count=24, maps=4, algorithm=name).record["jobs"][1]["candidates"]
        for name in ("mr-apriori", "imr-apriori", "imr-apriori-acc")
    ]
    assert recounted[0] > recounted[1] > recounted[2] > 0
