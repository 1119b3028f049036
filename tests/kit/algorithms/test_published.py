"""The itemset counts that the FIMI workshops published, and pyfim's itemsets."""

import csv

import pytest

import apriori_kit as ak
from support.oracle import as_table, by_pyfim, read_dat


def rows(shared_data, fewest, most, kinds=("all", "closed", "maximal")):
    with (shared_data / "published_counts.tsv").open() as file:
        chosen = [
            (
                shared_data / f"{row['dataset']}.dat",
                row["kind"],
                int(row["min_count"]),
                int(row["itemsets"]),
            )
            for row in csv.DictReader(file, delimiter="\t")
            if fewest < int(row["itemsets"]) <= most and row["kind"] in kinds
        ]
    assert chosen
    return chosen


@pytest.mark.parametrize("algorithm", ["cpa", "dpc"])
def test_level_wise(shared_data, algorithm):
    for path, _, count, size in rows(shared_data, 0, 500_000, ["all"]):
        assert len(ak.itemsets(path, min_count=count, algorithm=algorithm)) == size, (path, count)


@pytest.mark.parametrize(
    ("fewest", "most"),
    [(0, 2_000_000), pytest.param(2_000_000, 100_000_000, marks=pytest.mark.slow)],
)
def test_depth_first(shared_data, fewest, most):
    for path, kind, count, size in rows(shared_data, fewest, most):
        # The record's size is counted as the itemsets are expanded, not computed from the families.
        record = ak.itemsets(path, min_count=count, kind=kind, memory="64g").record
        assert record["itemsets"] == size, (path, kind, count)


@pytest.mark.parametrize(
    ("fewest", "most"), [(0, 15_000), pytest.param(15_000, 2_000_000, marks=pytest.mark.slow)]
)
def test_depth_first_equals_pyfim(shared_data, fewest, most):
    data, lowest = {}, {}
    for path, kind, count, _ in sorted(rows(shared_data, fewest, most)):
        data = {path: data.get(path) or read_dat(path)}
        # Only the maximal itemsets of a higher threshold are not among those of a lower one.
        if kind == "maximal" or (path, kind) not in lowest:
            lowest = {(path, kind): by_pyfim(data[path], count, kind)}
        expected = [pair for pair in lowest[path, kind] if pair[1] >= count]
        found = ak.itemsets(path, min_count=count, kind=kind)
        is_same = as_table(found) == as_table(expected)
        assert is_same, (path, kind, count)
