"""Warns of input that was loaded exactly as written, but may not be what its author meant."""

import logging

import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit.arrays import Array
from apriori_kit.inputs import cells
from apriori_kit.options.naming import option

log = logging.getLogger(__name__)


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
    commonest = tallies.field("values")[pc.array_sort_indices(tallies.field("counts"))[-1].as_py()]
    one, other = items.filter(pc.equal(folded, commonest))[:2].to_pylist()
    log.warning(
        "%s has items that differ only in letter case, Unicode form or a final .0, "
        "such as %a and %a. They are counted apart.",
        *(name, one, other),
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
