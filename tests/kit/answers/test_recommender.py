import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import apriori_kit as ak


@pytest.fixture(scope="module")
def itemsets():
    return ak.itemsets([["tea", "milk"], ["jam", "bread"]], min_count=1)


@pytest.mark.parametrize(
    "carts",
    [
        [["tea"], ["jam"]],
        [("tea",)],
        [{"tea"}, "jam"],
        [[]],
        {"first": ["tea"]},
        np.array([["tea"], ["jam"]]),
        pd.Series([["tea"], ["jam"]]),
        pd.DataFrame({"product": ["tea"]}),
        pa.array([["tea"], ["jam"]]),
        pa.table({"product": ["tea"]}),
    ],
    ids=lambda carts: type(carts).__name__,
)
def test_several_carts_are_refused(itemsets, carts):
    with pytest.raises(ak.InputError, match="the items of one cart, and not several carts"):
        itemsets.rules(1).recommend(carts)


@pytest.mark.parametrize("kind", [list, tuple, set, iter, np.array, pd.Series, pa.array, "".join])
def test_one_cart_may_be_any_collection_or_a_single_item(itemsets, kind):
    assert [each.item for each in itemsets.rules(1).recommend(kind(["tea"]))] == ["milk"]


@pytest.mark.parametrize("side", ["antecedent", "consequent"])
def test_a_side_of_a_rule_takes_items_and_no_lists(itemsets, side):
    with pytest.raises(ak.InputError, match=r"\['tea'\] is a collection"):
        itemsets.rules(1, **{side: [["tea"]]})


def test_a_column_that_is_named_by_a_tuple_is_an_item():
    frame = pd.DataFrame([[True, True]], columns=[("drink", "tea"), ("food", "jam")])
    (suggestion,) = ak.itemsets(frame, min_count=1).rules(1).recommend([("drink", "tea")])
    assert suggestion.item == "('food', 'jam')"
