"""Inputs and comparisons that the tests of Spark share."""

import random

import pytest


def frame_of(spark, baskets, kind="string"):
    return spark.createDataFrame([*enumerate(baskets)], f"id int, items array<{kind}>")


def random_baskets(seed, *, baskets=60, items=9):
    """Some items are common and some go together, so there are long itemsets and sure rules."""
    rng = random.Random(seed)
    chances = [rng.uniform(0.05, 0.7) for _ in range(items)]
    made = [[i for i, p in enumerate(chances) if rng.random() < p] for _ in range(baskets)]
    return [rng.sample(each, len(each)) + [items] * (0 in each) for each in made]


def itemsets_in(frame):
    rows = frame.collect()
    counts = {frozenset(row[0]): row[1] for row in rows}
    assert len(counts) == len(rows), "an itemset is there twice"
    return counts


def rules_in(frame):
    rows = frame.collect()
    measures = {
        (frozenset(row.antecedent), *row.consequent, name): row[name]
        for row in rows
        for name in ("confidence", "lift", "support")
    }
    assert len(measures) == 3 * len(rows), "a rule is there twice"
    return measures


def predictions_in(frame, column="prediction"):
    return {row.id: sorted(row[column]) for row in frame.collect()}


def assert_same_model(ours, theirs, carts):
    assert itemsets_in(ours.freqItemsets) == itemsets_in(theirs.freqItemsets)
    assert rules_in(ours.associationRules) == pytest.approx(rules_in(theirs.associationRules))
    assert predictions_in(ours.transform(carts)) == predictions_in(theirs.transform(carts))


def named(**counts):
    return {frozenset(items): count for items, count in counts.items()}
