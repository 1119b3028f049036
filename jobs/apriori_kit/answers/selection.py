"""Filters, sorts and cuts a result. All of it works on arrays, and keeps the rows compact."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from apriori_kit.answers.decoder import Decoder
from apriori_kit.answers.families import Chunk, Families
from apriori_kit.answers.itemset_rows import ItemsetRows
from apriori_kit.answers.ranking import Ranking
from apriori_kit.answers.results import ItemsetResult, RuleResult
from apriori_kit.answers.rule_rows import ANTECEDENT, BOTH, CONSEQUENT, RuleRows, joined
from apriori_kit.answers.sides import Sides, named
from apriori_kit.arrays import Array, Lists
from apriori_kit.errors import InputError
from apriori_kit.kernels.answers.rules import IN_ANTECEDENT, IN_CONSEQUENT, REQUIRED
from apriori_kit.options.naming import option
from apriori_kit.options.query import NO_LIMIT, ItemsetFilter, Lengths, RuleQuery

FILTERED = "filtered"  # the kind of itemsets that some have been taken out of
_ITEMSETS_PER_CHUNK = 1 << 16
_NONE_PASSES = "None of the {:,} {} passes the filter."


def filter_itemsets(result: ItemsetResult, query: ItemsetFilter) -> ItemsetResult:
    facts, count = result.decoder.facts, query.min_count_in(result.decoder.facts.baskets)
    kept = at_least(result, count)
    lengths = Lengths.of(
        max(query.min_length, facts.min_length),
        min(query.lengths.longest, facts.max_length or NO_LIMIT),
    )
    facts = replace(
        kept.decoder.facts,
        min_length=lengths.shortest,
        max_length=lengths.longest if lengths.longest < NO_LIMIT else None,
    )
    rows = replace(kept.rows, lengths=lengths)
    if query.contains:
        is_named, required = named(query.contains, result.decoder, "is in none of these itemsets")

        def passing(chunk: Chunk) -> Families:
            return Families.of(chunk).take(_tally(chunk.items, is_named) == required)

        rows = replace(rows, families=list(rows.map(passing)))
    # An itemset that is maximal at one count need not be maximal at a higher one.
    if query.contains or (facts.kind == "maximal" and count > result.decoder.facts.min_count):
        facts = replace(facts, kind=FILTERED)
    decoder = _noting(result.decoder, query.filters()).replace(facts=facts)
    return result.narrowed(decoder, rows, _NONE_PASSES.format(len(result), "itemsets"))


def at_least(result: ItemsetResult, count: int) -> ItemsetResult:
    """The itemsets that mining at a higher count would have found."""
    if count <= result.decoder.facts.min_count:
        return result
    families = [each.take(each.counts >= count) for each in result.rows.families]
    decoder = result.decoder.replace(facts=replace(result.decoder.facts, min_count=count))
    reason = f"No itemset has a count of {count:,}."
    return result.narrowed(decoder, replace(result.rows, families=families), reason)


def sort_itemsets(result: ItemsetResult, by: str, *, ascending: bool) -> ItemsetResult:
    _check_column(result.decoder, by)
    catalogue = result.catalogue
    order = _order(catalogue.counts, ascending=ascending).astype(np.uint32)
    pieces = np.split(order, range(_ITEMSETS_PER_CHUNK, len(order), _ITEMSETS_PER_CHUNK))
    chunks = (Chunk(catalogue.take(each), catalogue.counts[each]) for each in pieces)
    return result.narrowed(_noting(result.decoder, order=by), _rows_of(chunks, result.rows))


def first_itemsets(result: ItemsetResult, size: int) -> ItemsetResult:
    def first_chunks() -> Iterator[Chunk]:
        left = size
        for families in result.rows.families:
            for (offsets, items), counts in families.expand(result.rows.lengths):
                offsets = offsets[: left + 1]
                yield Chunk(Lists(offsets, items[: offsets[-1]]), counts[:left])
                if (left := left - len(counts)) <= 0:
                    return

    if size >= len(result):
        return result
    facts = replace(result.decoder.facts, kind=FILTERED)
    decoder = _noting(result.decoder, {"head": size}).replace(facts=facts)
    return result.narrowed(decoder, _rows_of(first_chunks(), result.rows))


def filter_rules(result: RuleResult, query: RuleQuery) -> RuleResult:
    """Keeps the rules that pass. Their columns stay as they are, and so does `p_adjusted`."""
    rows, decoder, baskets = result.rows, result.decoder, result.decoder.facts.baskets
    if (query.top or query.prune_redundant) and not (
        decoder.notes.filters.keys() & {"top", "prune_redundant"}
    ):
        raise InputError(
            f"{option('top' if query.top else 'prune_redundant')} compares each rule with its "
            "shorter forms, which a list of rules may lack.\n"
            "Ask it of the baskets, or of saved itemsets."
        )
    sides = Sides.of(query, decoder, "is in none of these rules")
    rules = joined(batch[_passing(rows, batch, query, sides)] for batch in rows.batches)
    if query.top:
        rules = Ranking(rows.catalogue, baskets, query.measure).top(rules, query.top)
        rules = rows.within_p_value(rules, query.max_p_value)
    elif query.distinct:
        rules = Ranking(rows.catalogue, baskets, "confidence").distinct(rules)
    facts = replace(
        decoder.facts, min_count=max(decoder.facts.min_count, query.min_count_in(baskets))
    )
    decoder = _noting(decoder, query.filters(), order=query.by).replace(facts=facts)
    return result.narrowed(decoder, rows.only(rules), _NONE_PASSES.format(len(result), "rules"))


def sort_rules(result: RuleResult, by: str, *, ascending: bool) -> RuleResult:
    _check_column(result.decoder, by)
    rows = result.rows
    keys = np.concatenate([np.empty(0), *(rows.column(batch, by) for batch in rows.batches)])
    rules = joined(rows.batches)[_order(keys, ascending=ascending)]
    return result.narrowed(_noting(result.decoder, order=by), rows.only(rules))


def first_rules(result: RuleResult, size: int) -> RuleResult:
    if size >= len(result):
        return result
    batches = list(result.rows.batches)
    needed = np.searchsorted(np.cumsum([*map(len, batches)]), size) + 1
    rows = result.rows.only(joined(batches[:needed])[:size])
    return result.narrowed(_noting(result.decoder, {"head": size}), rows)


def _passing(rows: RuleRows, rules: Array, query: RuleQuery, sides: Sides) -> Array:
    """Whether each rule passes the filters that look at one rule alone."""
    catalogue, lengths = rows.catalogue, rows.catalogue.lengths[rules[:, BOTH]]
    least_count = query.min_count_in(catalogue.decoder.facts.baskets)
    passes = (lengths >= query.lengths.shortest) & (lengths <= query.lengths.longest)
    passes &= catalogue.lengths[rules[:, CONSEQUENT]] <= query.longest_consequent
    passes &= catalogue.counts[rules[:, BOTH]] >= min(least_count, NO_LIMIT + 1)
    for name, least in ("confidence", query.min_confidence), ("lift", query.min_lift):
        if least:
            passes &= rows.column(rules, name) >= least
    if query.top:
        passes &= rows.column(rules, "leverage") > 0
    elif query.max_p_value < 1:
        passes &= rows.column(rules, "p_adjusted") <= query.max_p_value
    for side, bit in (ANTECEDENT, IN_ANTECEDENT), (CONSEQUENT, IN_CONSEQUENT):
        if (is_barred := ~sides.having(bit)).any():
            passes &= _tally(catalogue.take(rules[:, side]), is_barred) == 0
    if sides.required:
        passes &= _tally(catalogue.take(rules[:, BOTH]), sides.having(REQUIRED)) == sides.required
    return np.asarray(passes)


def _tally(itemsets: Lists, is_counted: Array) -> Array:
    """For each itemset, how many of its labels are counted."""
    return np.diff(np.append(0, np.cumsum(is_counted[itemsets.values]))[itemsets.offsets])


def _order(keys: Array, *, ascending: bool) -> Array:
    return np.argsort(keys if ascending else -keys.astype(float), kind="stable")


def _rows_of(chunks: Iterable[Chunk], like: ItemsetRows) -> ItemsetRows:
    return replace(like, families=[*map(Families.of, chunks)])


def _check_column(decoder: Decoder, name: str) -> None:
    if name not in decoder.form.numbers:
        raise InputError(
            f"Cannot sort {decoder.form.noun} by {name!r}. Use {', '.join(decoder.form.numbers)}."
        )


def _noting(
    decoder: Decoder, filters: dict[str, Any] | None = None, *, order: str | None = None
) -> Decoder:
    """A decoder whose notes have these filters too. Of two with one name, the stricter holds."""
    merged = dict(decoder.notes.filters)
    for name, value in (filters or {}).items():
        merged[name] = _stricter(name, merged[name], value) if name in merged else value
    notes = replace(decoder.notes, filters=merged, order=order or decoder.notes.order)
    return decoder.replace(notes=notes)


def _stricter(name: str, old: Any, new: Any) -> Any:
    if name == "contains":
        return old + [item for item in new if item not in old]
    if name in ("antecedent", "consequent"):
        return [item for item in new if str(item) in map(str, old)]
    if name.startswith("min_"):
        return max(old, new)
    return min(old, new) if name.startswith("max_") or name in ("top", "head") else new
