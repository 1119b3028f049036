"""The table of readings, each with the evidence that speaks for it.

An input is read with no options only if the first reading that fits it is evident.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from apriori_kit.errors import InputError
from apriori_kit.inputs.cells import MISSING
from apriori_kit.inputs.detect.header import names_items
from apriori_kit.inputs.detect.sample import (
    ITEM_NAME,
    KEY_NAME,
    LIST,
    SEPARATORS,
    TRUTHS,
    Sample,
    are_flags,
    are_measures,
    are_words,
    kind_of,
    recurring_share,
)
from apriori_kit.inputs.table import loosely
from apriori_kit.options.reading import Reading

type Options = dict[str, Any]

BASKETS: Options = {"layout": "baskets"}


class UnclearError(InputError):
    """The input could be read with each of several sets of options, which have not been tried yet.

    `reopen` opens the input's first rows with other options. Whoever holds those rows sets it.
    """

    reopen: Callable[[Reading], Any]

    def __init__(self, cause: str, candidates: Sequence[Options]) -> None:
        super().__init__(cause)
        self.candidates = candidates


class Fit(NamedTuple):
    options: Options
    is_evident: bool = False


def one_hot(sample: Sample, given: Reading) -> Iterator[Fit]:
    """Most columns hold flags, or quantities with some zeros or gaps."""
    columns = _free_columns(sample, given)
    if not (columns and (sample.header or sample.has_columns)):
        return
    if _is_one_hot(sample, columns):
        yield Fit({"layout": "one-hot"}, is_evident=True)
        return
    if sample.header and names_items(sample.header) and sample.is_ragged:
        return
    keys = [at for at in columns if not _holds_amounts(sample, at)]
    cells = {cell.lower() for at in {*columns} - {*keys} for cell in sample.columns[at]}
    has_unset = any(not cell or TRUTHS.get(cell) is False for cell in cells)
    if len(columns) > 2 * len(keys) and len(columns) > 1 and has_unset:
        yield Fit({"layout": "one-hot", "basket": _keys(sample, given, keys)})


def listed_in_a_cell(sample: Sample, given: Reading) -> Iterator[Fit]:
    """A column's cells are in brackets, or have separators between parts that recur."""
    columns = _free_columns(sample, given)
    for at in columns if sample.is_even or len(sample.columns) == 1 else ():
        texts = [*filter(None, sample.columns[at])]
        if not texts or all(map(str.isdigit, texts)) or (len(columns) > 1 and are_measures(texts)):
            continue
        mark = max(SEPARATORS, key=lambda mark: sum(mark in text for text in texts))
        share = sum(mark in text for text in texts) / len(texts)
        is_alone = len(columns) == 1
        is_list = all(re.fullmatch(LIST, text) for text in texts)
        is_list |= bool(share) and recurring_share(texts, mark) > 1 / 2
        is_list |= share > 1 / 2 and (is_alone or bool(sample.header)) and len(texts) > 1
        if is_list or (share and is_alone and not given.layout and len(texts) > 1):
            yield Fit(BASKETS | {"item": sample.names[at]}, is_evident=is_list and is_alone)


def long_table(sample: Sample, given: Reading) -> Iterator[Fit]:
    """A header or a column of keys stands above even rows. Other layouts could fit them too."""
    if not _is_table(sample) or len(columns := _free_columns(sample, Reading())) < 2:
        return
    if sample.header is None and sample.extension == ".data" and sample.grouping_column is None:
        return

    def rank(at: int, usual_names: str) -> tuple[int, bool]:
        words = enumerate(usual_names.split("|"))
        named = (n for n, word in words if re.search(word, sample.names[at], re.IGNORECASE))
        return next(named, len(usual_names)), kind_of(sample.columns[at]) == "measures"

    keyed, kinds = sample.grouping_column, [kind_of(column) for column in sample.columns]
    free = [at for at in columns if at not in _named(sample, given.item_columns)] or columns
    free = [at for at in free if not re.search(ITEM_NAME, sample.names[at], re.IGNORECASE)] or free
    key = min(free, key=lambda at: (*rank(at, KEY_NAME), at != keyed, kinds[at] == "words"))
    key = min(_named(sample, given.basket), default=key)
    others = [at for at in columns if sample.columns[at] != sample.columns[key]] or columns[1:]
    item = min(others, key=lambda at: (*rank(at, ITEM_NAME), kinds[at] != "words"))
    has_numbered_items = sample.header and names_items(sample.header[1:]) and sample.width > 2
    if not (sample.is_key(key) and (sample.is_ragged or has_numbered_items)):
        keys = given.basket or sample.names[key]
        yield Fit({"basket": keys, "item": given.item or sample.names[item]})


def rows_with_keys(sample: Sample, given: Reading) -> Iterator[Fit]:
    """Each row starts with a key of its own, a date or a number unlike the items, or its length."""
    if given.basket:
        return

    def is_no_item(at: int) -> bool:
        column, rest = sample.columns[at], (c for row in sample.rows for c in row[at + 1 :])
        if at + 1 == len(sample.columns) or not all(column):
            return False
        lengths = [str(len([*filter(None, row[at + 1 :])])) for row in sample.rows]
        is_unlike = are_measures(column) and are_words(rest) and len(column) > 2
        is_length = [*column] == lengths and len({*lengths}) > 1 and len(column) > 4
        return sample.is_key(at) or (sample.is_ragged and (is_unlike or is_length))

    leading = itertools.takewhile(is_no_item, range(min(len(sample.columns), 3)))
    if keys := [at for at in leading if at not in sample.indexes]:
        yield Fit(BASKETS | {"basket": _keys(sample, given, keys)})


def padded_rows(sample: Sample, given: Reading) -> Iterator[Fit]:
    """The rows are even, and a word such as `NA` occurs only at their ends."""
    words = {row[-1] for row in sample.rows} & {*MISSING}
    words = {word for word in words if all(word not in row[:-1] for row in sample.rows)}
    if words and not (sample.is_ragged or _is_table(sample)):
        yield Fit(BASKETS | {"exclude": [*(given.exclude or ()), *sorted(words)]})


def rows_with_a_remark(sample: Sample, given: Reading) -> Iterator[Fit]:
    """Every row has the same word but the first, which has another that could be its heading."""
    if sample.header or len(sample.rows) < 10 or not sample.is_ragged:
        return
    first, *below = sample.rows
    remarks = {*below[0]}.intersection(*below[1:]) - {"", *first}
    headings = {*first}.difference(*below, [""]) if remarks else set()
    if len(remarks) == len(headings) == 1 and are_words(remarks | headings):
        yield Fit(BASKETS | {"exclude": [*(given.exclude or ()), *headings, *remarks]})


def attributes(sample: Sample, given: Reading) -> Iterator[Fit]:
    """The rows are even, and each column has values of its own. UCI names such files `.data`."""
    if _is_table(sample):
        is_uci = sample.extension == ".data" and sample.header is None
        keys = [0] if sample.header and 0 not in sample.indexes and sample.is_key(0) else []
        options = {"layout": "attributes", "basket": _keys(sample, given, keys)}
        yield Fit(options, is_evident=is_uci)


def rows_of_items(sample: Sample, given: Reading) -> Iterator[Fit]:
    """A cell's place in its row means nothing, and any header only says that these are items."""
    if sample.has_columns or (sample.header is None and _is_table(sample)):
        return
    ends = (cell for row in sample.rows for cell in [*filter(None, row)][-1:])
    before = (cell for row in sample.rows for cell in [*filter(None, row)][:-1])
    has_amounts = len(sample.rows) > 3 and are_measures(ends) and are_words(before)
    is_plain = not has_amounts and (sample.header is None or names_items(sample.header))
    yield Fit(BASKETS, is_evident=is_plain)


READINGS = (
    one_hot,
    listed_in_a_cell,
    long_table,
    rows_with_keys,
    padded_rows,
    rows_with_a_remark,
    attributes,
    rows_of_items,
)


def fitting(sample: Sample, given: Reading) -> list[Fit]:
    """The readings that fit the sample and agree with the options that were given."""
    fits: list[Fit] = []
    for fit in (fit for reading in READINGS for fit in reading(sample, given)):
        fits.append(fit)
        if fit.is_evident and len(fits) == 1:
            break
    if given.layout:
        fits = [fit for fit in fits if fit.options.get("layout", "long") == given.layout]
    if given.item is not None:
        named = {sample.names[at] for at in _named(sample, given.item_columns)}
        fits = [fit for fit in fits if fit.options.get("item") in (given.item, *named)]
        return [Fit(fit.options) for fit in fits] + [Fit(BASKETS)] * (given.layout is None)
    return fits


def is_settled(given: Reading) -> bool:
    """Whether the options say which layout the input has."""
    is_long = bool(given.basket) and given.item is not None
    return is_long or given.layout not in (None, "long")


def _is_table(sample: Sample) -> bool:
    if not sample.is_even:
        return False
    is_uci = sample.extension == ".data" and not sample.is_ragged and sample.width > 2
    is_uci = is_uci and kind_of(itertools.chain(*sample.rows)) != "integers"
    return sample.has_columns or is_uci or bool(sample.header and not names_items(sample.header))


def _is_one_hot(sample: Sample, columns: Sequence[int]) -> bool:
    if sample.header is None or len(sample.columns) > len(sample.header):
        return False
    return are_flags(itertools.chain(*(sample.columns[at] for at in columns)))


def _holds_amounts(sample: Sample, at: int) -> bool:
    others = [cell for cell in {*sample.columns[at]} if cell and cell.lower() not in TRUTHS]
    are_amounts = all(re.fullmatch(r"\d+([.,]\d+)?", cell) for cell in others)
    return not others or (are_amounts and not sample.is_key(at))


def _named(sample: Sample, columns: Sequence[Any]) -> set[int]:
    names = [*map(loosely, sample.names)]
    numbers = [str(at + 1) for at in range(len(names))]
    found = ((names if name in names else numbers, name) for name in map(loosely, columns))
    return {among.index(name) for among, name in found if name in among}


def _free_columns(sample: Sample, given: Reading) -> list[int]:
    """The columns that may hold items."""
    taken = _named(sample, given.basket) if given.basket else set()
    unnamed = {at for at in sample.indexes if at == 0 or not sample.is_ragged}
    return [at for at in range(len(sample.columns)) if at not in taken and at not in unnamed]


def _keys(sample: Sample, given: Reading, columns: Sequence[int]) -> list[Any]:
    return [
        *given.basket,
        *(sample.names[at] for at in columns if at not in _named(sample, given.basket)),
    ]
