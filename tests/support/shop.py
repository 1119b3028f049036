"""A shop whose rules by lift are all about one rare set of herbs, and results in a given order."""

import random

from apriori_kit import arrays
from apriori_kit.answers.decoder import Decoder, Notes
from apriori_kit.output import labelled, writers

BEST_SELLERS = ["milk", "oat milk", "milk chocolate", "dark chocolate", "tea", "bread", "café"]


def shop_baskets(herbs):
    """Five baskets have all the herbs, which gives about 3 ** herbs rules with a very high lift."""
    chance = random.Random(1)
    baskets = [chance.sample(BEST_SELLERS, chance.randint(1, 5)) for _ in range(995)]
    return baskets + [[f"herb {number}" for number in range(herbs)]] * 5


def write_sorted(result, order, sink, *, step=7, **notes):
    """Writes a result to a sink or a path, from the highest `order`. Returns its rows."""
    if not isinstance(sink, writers.Sink):
        with writers.replacing(sink) as opened:
            return write_sorted(result, order, opened, step=step, **notes)
    earlier = result._result.decoder
    decoder = Decoder(earlier.values, earlier.facts, earlier.form, Notes(order=order, **notes))
    [rows] = result._result.map(lambda columns: labelled.as_batch(columns, decoder.schema.names))
    rows = rows.sort_by([(order, "descending")])
    with sink.writing(decoder) as writer:
        for start in range(0, len(rows), step):
            some = rows.slice(start, step)
            columns = {name: labelled.labels_of(some[name]) for name in decoder.form.lists}
            columns |= {name: arrays.to_numpy(some[name]) for name in decoder.form.numbers}
            writer.write(writer.render(columns))
    return result.to_arrow().sort_by([(order, "descending")]).to_pylist()
