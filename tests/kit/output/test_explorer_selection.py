import collections
import random

import pyarrow as pa
import pytest

import apriori_kit as ak
from apriori_kit import arrays
from apriori_kit.answers.decoder import Decoder, Notes
from apriori_kit.output import labelled
from apriori_kit.output.explorer import selection


def best_by_brute_force(rows, sides, rankings, depth, overall):
    kept = set()
    for ranking in rankings:
        order, seen = sorted(rows, key=ranking), collections.Counter()
        kept |= {row["number"] for row in order[:overall]}
        for row in order:
            groups = [(side, item) for side in sides for item in row[side]]
            seen.update(groups)
            if any(seen[group] <= depth for group in groups):
                kept.add(row["number"])
    return sorted(kept)


@pytest.mark.parametrize("order", [None, "jaccard"])
@pytest.mark.parametrize(
    ("noun", "room"), [("rules", 25), ("rules", 300), ("rules", 900), ("itemsets", 100)]
)
def test_keeps_exactly_the_best_of_each_item_in_bounded_memory(monkeypatch, noun, room, order):
    monkeypatch.setattr(selection, "MOST_ROWS", room)
    chance = random.Random(room)
    baskets = [chance.choices(range(14), range(1, 15), k=6) for _ in range(150)]
    found = ak.itemsets(baskets, min_count=2)
    result = (found.rules(0) if noun == "rules" else found)._result
    form = result.decoder.form
    table = pa.concat_batches(result.map(lambda c: labelled.as_batch(c, form.lists + form.numbers)))
    table = table.append_column("number", pa.array(range(len(table))))
    decoder = Decoder(result.decoder.values, result.decoder.facts, form, Notes(order=order))

    chosen = selection.Selection(decoder, ["number"])
    for start in range(0, len(table), 100):
        some = table.slice(start, 100)
        columns = {name: labelled.labels_of(some[name]) for name in form.lists}
        columns |= {name: arrays.to_numpy(some[name]) for name in (*form.numbers, "number")}
        chosen.add(chosen.pick(columns))
        assert sum(map(len, chosen._held)) <= 2 * room
    kept = chosen.rows()["number"].to_pylist()

    rows = table.to_pylist()
    rankings = [lambda row, name=name: (-row[name], -row["count"]) for name in chosen.measures]
    rankings += [lambda row: row["number"]] * bool(order)
    assert kept == best_by_brute_force(rows, form.lists, rankings, chosen.depth, chosen.overall)
    assert len(kept) <= room < chosen.total / 3
    assert (chosen.depth > 0) == (room > 25)
    for side, totals in zip(form.lists, chosen.by_item, strict=True):
        expected = collections.Counter(item for row in rows for item in row[side])
        assert {item: total for item, total in enumerate(totals) if total} == expected
