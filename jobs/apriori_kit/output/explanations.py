"""What the explorer and the workbook tell a reader: what was mined, and what each column means."""

from typing import Any, Literal, NamedTuple

from apriori_kit.answers.decoder import Decoder, Form
from apriori_kit.version import VERSION


class Column(NamedTuple):
    """A column's heading, its meaning, and the kind of value, which decides how it is shown."""

    title: str
    kind: Literal["items", "count", "share", "ratio", "probability"]
    meaning: str


# The most useful columns come first.
COLUMNS = {
    "items": Column("Items", "items", "Items that are in baskets together."),
    "antecedent": Column("If", "items", "The antecedent: the items that a basket has."),
    "consequent": Column(
        "Then", "items", "The consequent: the items that such a basket tends to have too."
    ),
    "count": Column("Count", "count", "The number of baskets that have all of the row's items."),
    "support": Column("Support", "share", "The count as a share of all baskets."),
    "confidence": Column(
        "Confidence",
        "share",
        "Of the baskets that have the If items, the share that also have the Then items.",
    ),
    "lift": Column(
        "Lift",
        "ratio",
        "How many times as often the two sides are together as they would be if unrelated. "
        "1 means no link. Rare items can have a high lift by luck, so read it with the count.",
    ),
    "leverage": Column(
        "Leverage",
        "share",
        "The support, less what it would be if the sides were unrelated. 1% means one extra basket "
        "in every hundred. It is high for rules that are both common and strong.",
    ),
    "p_adjusted": Column(
        "Adjusted p-value",
        "probability",
        "The p-value, corrected for the number of rules that were tried. Below 0.05, chance is "
        "an unlikely explanation. No measure shows that one side causes the other.",
    ),
    "antecedent_support": Column(
        "If support", "share", "The share of all baskets that have the If items."
    ),
    "consequent_support": Column(
        "Then support", "share", "The share of all baskets that have the Then items."
    ),
    "conviction": Column(
        "Conviction",
        "ratio",
        "How many times as often the rule would fail if the sides were unrelated. "
        "1 means no link, and ∞ means that the rule never fails.",
    ),
    "zhangs_metric": Column(
        "Zhang's metric",
        "ratio",
        "Runs from -1, where the sides are never together, through 0 for no link, to 1, where "
        "the Then items are never without the If items.",
    ),
    "jaccard": Column(
        "Jaccard", "ratio", "Of the baskets that have either side, the fraction that have both."
    ),
    "certainty": Column(
        "Certainty",
        "ratio",
        "How far the If items move the chance of the Then items from its usual level towards "
        "100%. 0 means no link, and 1 means that the rule never fails.",
    ),
    "kulczynski": Column(
        "Kulczynski", "ratio", "The mean of the rule's confidence and that of the reversed rule."
    ),
    "p_value": Column(
        "P-value",
        "probability",
        "The chance that unrelated sides would be together at least this often, by Fisher's "
        "exact test. Among many rules some are low by luck, so prefer the adjusted p-value.",
    ),
    "representativity": Column(
        "Representativity",
        "ratio",
        "Always 1, because no basket has unknown items. It is there to match mlxtend.",
    ),
}

# An option that is not named here is shown by its keyword.
_OPTION_TITLES = {
    "basket": "Basket column",
    "item": "Item column",
    "items": "Different items",
    "label": "Items named by",
    "bins": "Edges of the bins",
    "where": "Input rows kept",
    "exclude": "Items left out",
    "top": "Top list of",
    "by": "Best by",
    "antecedent": "Items allowed under If",
    "consequent": "Items allowed under Then",
    "min_length": "Fewest items",
    "max_length": "Most items",
    "max_consequent": "Most items under Then",
    "max_p_value": "Maximum adjusted p-value",
}


def columns_of(form: Form) -> dict[str, Column]:
    return {name: each for name, each in COLUMNS.items() if name in (*form.lists, *form.numbers)}


def noun_of(decoder: Decoder) -> str:
    """What the rows are, such as "rules" or "closed itemsets"."""
    kind, noun = decoder.facts.kind, decoder.form.noun
    return noun if kind == "all" else f"{kind} {noun}"


def what_was_mined(decoder: Decoder, total: int) -> list[tuple[str, str]]:
    """The data and the thresholds that an answer of `total` rows came from, as titled lines."""
    facts, notes = decoder.facts, decoder.notes
    support = 100 * facts.min_count / max(facts.baskets, 1)
    lengths = {"min_length": facts.min_length > 1 and facts.min_length}
    # The items already show their labels, and the columns of a wide table that they are from.
    is_wide = notes.reading.get("layout") in ("one-hot", "attributes")
    reading = (
        notes.reading | {"labels": None, "baskets": None} | ({"item": None} if is_wide else {})
    )
    lines = {
        "Data": notes.source,
        **_titled(reading),
        "Baskets": f"{facts.baskets:,}",
        noun_of(decoder).capitalize(): f"{total:,}",
        "Minimum count": f"{facts.min_count:,}, which is {support:.3g}% of the baskets",
        **_titled(lengths | {"max_length": facts.max_length}),
        # The line above has the minimum count that is in force, with its share of the baskets.
        **_titled({name: value for name, value in notes.filters.items() if name != "min_count"}),
        "Sorted by": COLUMNS[notes.order or decoder.form.ranked_by[0]].title,
        "Written by": f"apriori-kit {VERSION}",
    }
    return [(title, text) for title, text in lines.items() if text]


def _titled(options: dict[str, Any]) -> dict[str, str]:
    return {
        _title(keyword): _in_words(value)
        for keyword, value in options.items()
        if value is not None and value is not False
    }


def _title(keyword: str) -> str:
    words = keyword.replace("min_", "minimum_").replace("max_", "maximum_").replace("_", " ")
    return _OPTION_TITLES.get(keyword, words.capitalize())


def _in_words(value: Any) -> str:
    if isinstance(value, list | tuple):
        # A number in a list may be an item's code, which takes no commas.
        return "; ".join(_in_words(str(each)) for each in value)
    if isinstance(value, dict):
        return ". ".join(f"{_in_words(key)}: {_in_words(each)}" for key, each in value.items())
    if isinstance(value, float):
        return f"{value:,.6g}"
    if isinstance(value, int):
        return "yes" if value is True else f"{value:,}"
    text = str(value)
    return text if text.isprintable() and text.strip() else repr(text)
