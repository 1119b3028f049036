"""Warns of input that was loaded exactly as written, but may not be what its author meant."""

import logging
from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.inputs import cells
from apriori_kit.options.naming import option
lazy from apriori_kit.inputs.preparing import bins

log = logging.getLogger(__name__)

_EXAMPLES = 3
_MANY_NUMBERS = 100


def examples(values: Sequence[object]) -> str:
    more = f" and {len(values) - _EXAMPLES:,} more" if len(values) > _EXAMPLES else ""
    return ", ".join(map(repr, values[:_EXAMPLES])) + more


def likewise(others: Sequence[object]) -> str:
    """The sentence that extends a warning about one value to the others, if there are any."""
    return f" The same goes for {examples(others)}." if others else ""


def warn_of_unknown(name: str, excluded: Sequence[str]) -> None:
    if excluded:
        log.warning(
            "%s lacks items that %s names: %s.", name, option("exclude"), examples(excluded)
        )


def warn_of_lookalikes(name: str, items: pa.Array) -> None:
    """Warns of items that look alike. They stay apart, since `aB` and `Ab` may be two products."""
    if not cells.is_text(items.type):
        return
    is_ascii = pc.string_is_ascii(items).false_count == 0
    folded = pc.ascii_lower(items) if is_ascii else pc.utf8_lower(pc.utf8_normalize(items, "NFKC"))
    folded = pc.utf8_trim_whitespace(folded)
    if pc.ends_with(folded, ".0").true_count:
        folded = pc.replace_substring_regex(folded, r"^(-?\d+)\.0$", r"\1")
    tallies = pc.value_counts(folded)
    if len(tallies) == len(items):
        return
    sizes = arrays.to_numpy(tallies.field("counts"))
    shared = tallies.field("values").filter(cells.mask(sizes > 1))[:_EXAMPLES]
    pairs = (items.filter(pc.equal(folded, each))[:2].to_pylist() for each in shared)
    log.warning(
        "%s has %s items that differ from another only in letter case, Unicode form or a final "
        ".0, such as %s. They are counted apart.",
        *(name, f"{sizes[sizes > 1].sum():,}", ", ".join(f"{a!a} and {b!a}" for a, b in pairs)),
    )


def warn_of_numbers(name: str, items: pa.Array, columns: Collection[str]) -> None:
    """Warns of attributes with so many numbers that hardly any one of them is frequent."""
    if len(items) <= _MANY_NUMBERS:
        return
    numeric = bins.numeric_columns(items, columns)
    if many := [column.name for column in numeric if len(column.places) > _MANY_NUMBERS]:
        log.warning(
            "%s has columns with over %s different numbers, each of which is an item: %s. "
            "Cut them into ranges with %s.",
            *(name, _MANY_NUMBERS, examples(many), option(bins=5)),
        )


def warn_of_keys(name: str, by_length: Array) -> None:
    """Warns if a long table's basket lengths suggest a wrong key, or a row of totals."""
    if by_length.sum() > 1 and not by_length[2:].any():
        log.warning(
            "%s has no key with two items. Check %s. A cell that lists several items is "
            "read as one: for that, put %s in the place of %s.",
            *(name, option("basket"), option(layout="baskets"), option("basket")),
        )
    if baskets := int(by_length[0]):
        log.warning(
            "%s has keys with no item, as a row of totals would. They count as empty baskets: %s.",
            *(name, f"{baskets:,}"),
        )
