import inspect

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlxtend import frequent_patterns as theirs

from apriori_kit import mlxtend as ours
from apriori_kit.mlxtend.rules import METRICS
from support.oracle import seeded

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")


@st.composite
def frames(draw):
    random = np.random.default_rng(draw(st.integers(0, 999)))
    cells = random.random((draw(st.integers(4, 30)), 6)) < draw(st.floats(0.3, 0.8))
    cells[:2, :2] = True
    frame = pd.DataFrame(cells, columns=["tea", "b", "007", " c", "a", "é"])
    return frame.astype(draw(st.sampled_from([bool, int, pd.SparseDtype(bool, False)])))


def off_the_boundary(frame, count):
    return (count - 0.5) / len(frame)


def assert_same_rows(mine, other, keys):
    def ordered(frame):
        sort_keys = [str([*map(sorted, row)]) for row in zip(*map(frame.get, keys), strict=True)]
        return frame.iloc[np.argsort(sort_keys)].reset_index(drop=True)

    assert list(mine.columns) == list(other.columns)
    assert len(mine) == len(other)
    if len(other):
        pd.testing.assert_frame_equal(ordered(mine), ordered(other), atol=1e-9)


@pytest.mark.parametrize("name", theirs.__all__)
def test_takes_the_same_arguments(name):
    mine, other = (inspect.signature(getattr(module, name)) for module in (ours, theirs))
    assert list(mine.parameters) == list(other.parameters)


@pytest.mark.parametrize("name", ["apriori", "fpgrowth", "fpmax", "hmine"])
@seeded(40)
@given(frames(), st.integers(1, 4), st.booleans(), st.none() | st.integers(1, 3))
def test_itemsets(name, frame, count, use_colnames, max_len):
    asked = {"min_support": off_the_boundary(frame, count), "use_colnames": use_colnames}
    if name == "fpmax":  # mlxtend's own gives sets that are not maximal under a length limit
        expected = theirs.fpmax(frame, **asked)
        expected = expected[expected["itemsets"].map(len) <= (max_len or 6)]
    elif name == "hmine":  # mlxtend's own takes no sparse frame, and gives supports as objects
        dense = pd.DataFrame(frame.to_numpy(), columns=frame.columns)
        expected = theirs.hmine(dense, max_len=max_len, **asked).astype({"support": float})
    else:
        expected = getattr(theirs, name)(frame, max_len=max_len, **asked)
    assert_same_rows(getattr(ours, name)(frame, max_len=max_len, **asked), expected, ["itemsets"])


@seeded(10)
@given(frames())
def test_apriori_keeps_the_order_of_rows(frame):
    support = off_the_boundary(frame, 2)
    pd.testing.assert_frame_equal(ours.apriori(frame, support), theirs.apriori(frame, support))


@seeded(80)
@given(
    frames(),
    st.sampled_from(METRICS),
    st.sampled_from([0.0137, 0.4137, 0.8137, 1.1137]),
    st.booleans(),
)
def test_rules(frame, metric, threshold, from_theirs):
    miner = theirs if from_theirs else ours
    itemsets = miner.fpgrowth(frame, off_the_boundary(frame, 2), use_colnames=True, max_len=4)
    mine, other = (
        module.association_rules(itemsets, metric=metric, min_threshold=threshold)
        for module in (ours, theirs)
    )
    assert_same_rows(mine, other, ["antecedents", "consequents"])


@seeded(10)
@given(frames())
def test_support_only_and_chosen_metrics(frame):
    itemsets = ours.fpgrowth(frame, off_the_boundary(frame, 2))
    for given_sets, asked in (
        (itemsets.tail(3), {"support_only": True, "min_threshold": 0.0137}),
        (itemsets, {"return_metrics": ["lift", "support"], "min_threshold": 0.4137}),
    ):
        mine, other = (m.association_rules(given_sets, **asked) for m in (ours, theirs))
        assert_same_rows(mine, other, ["antecedents", "consequents"])


def test_nothing_is_lost_at_a_threshold():
    frame = pd.DataFrame({"a": np.arange(100) < 14, "b": np.arange(100) < 14})
    assert len(ours.fpgrowth(frame, 0.14)) == 3
    frame = pd.DataFrame({"a": np.arange(10) < 4, "b": np.arange(10) < 3})
    assert len(ours.association_rules(ours.fpgrowth(frame, 0.1), min_threshold=0.75)) == 2


def test_columns_may_have_any_labels():
    frame = pd.DataFrame([[True, True]], columns=[("x", 1), 7])
    assert ours.fpmax(frame, 1, use_colnames=True)["itemsets"].tolist() == [{("x", 1), 7}]


def test_refusals():
    frame = pd.DataFrame({"a": [1, 1, np.nan], "b": [1, 1, 0]})
    with pytest.raises(ValueError, match="null_values=True"):
        ours.fpgrowth(frame, null_values=True)
    with pytest.raises(KeyError, match="support_only"):
        ours.association_rules(ours.fpmax(frame))
    with pytest.raises(ValueError, match="no metric 'loft'"):
        ours.association_rules(ours.fpgrowth(frame), metric="loft")
    with pytest.raises(ValueError, match="is empty"):
        ours.association_rules(ours.fpgrowth(frame, 0.9))


def test_columns_named_nan_or_twice_and_repeated_rows():
    frame = pd.DataFrame([[True] * 4], columns=pd.Index([np.nan, None, "a", "a"], dtype=object))
    itemsets = ours.fpgrowth(frame, 1, use_colnames=True)
    assert len(ours.association_rules(pd.concat([itemsets, itemsets]))) == 12
    with pytest.raises(KeyError, match="every subset"):
        ours.association_rules(itemsets[itemsets["itemsets"].map(len) > 1])


def test_a_threshold_on_support_bounds_the_search():
    itemsets = ours.fpgrowth(pd.DataFrame([[1] * 18] + [[1] * 2 + [0] * 16] * 9), 0.1)
    assert len(ours.association_rules(itemsets, metric="support", min_threshold=0.5)) == 2


def test_sets_that_would_not_fit_in_memory_are_refused(monkeypatch):
    frame = pd.DataFrame([[True] * 14])
    longest = ours.fpmax(frame)
    monkeypatch.setattr("apriori_kit.mlxtend.frames.machine_memory", lambda: 2**23)
    with pytest.raises(RuntimeError, match="16,383 itemsets"):
        ours.fpgrowth(frame)
    with pytest.raises(RuntimeError, match="16,382 rules"):
        ours.association_rules(longest, support_only=True)


def test_a_quantity_is_refused_by_its_columns_name():
    with pytest.raises(ValueError, match="'tea' has 2"):
        ours.apriori(pd.DataFrame({"jam": [1, 0], "tea": [2, 1]}))
