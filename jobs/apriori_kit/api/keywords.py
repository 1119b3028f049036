"""The keywords of the public functions, as editors and type checkers see them.

Each keyword's default, check and help are declared in `apriori_kit.options`. A test compares the
names here with those there.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Literal, TypedDict

from apriori_kit.options.declaring import Declaration


class _QueryKeywords(TypedDict, total=False):
    min_support: float | str | None
    min_count: int | None
    min_length: int | None
    max_length: int | None


class _EngineKeywords(TypedDict, total=False):
    engine: str | None
    maps: int | None
    threads: int | None
    memory: int | str | None


class _RunKeywords(_QueryKeywords, _EngineKeywords, total=False):
    max_results: int | None


class _ReadingKeywords(TypedDict, total=False):
    layout: Literal["baskets", "long", "one-hot", "attributes"] | None
    basket: Hashable | Sequence[Hashable] | None
    item: Hashable | Sequence[Hashable] | None
    header: bool | None
    separator: str | None
    encoding: str | None
    sheet: str | None
    where: str | Sequence[str] | None
    exclude: object
    label: Hashable | None
    bins: int | None


class DescriptionKeywords(_ReadingKeywords, _EngineKeywords, total=False):
    pass


class ItemsetKeywords(_ReadingKeywords, _RunKeywords, total=False):
    top: int | None
    kind: Literal["all", "closed", "maximal"] | None
    algorithm: str | None
    counter: str | None
    lines_per_map: int | None
    reduces: int | None


class ItemsetFilterKeywords(_QueryKeywords, total=False):
    contains: object


class RuleFilterKeywords(_QueryKeywords, total=False):
    """These lack `min_confidence`, which each function has as a parameter of its own."""

    top: int | None
    by: Literal["leverage", "count", "confidence", "lift"] | None
    min_lift: float | None
    max_p_value: float | str | None
    max_consequent: int | None
    antecedent: object
    consequent: object
    consequent_column: Hashable | None
    contains: object
    distinct: bool | None
    prune_redundant: bool | None


class RuleKeywords(RuleFilterKeywords, _RunKeywords, total=False):
    pass


class RuleMiningKeywords(ItemsetKeywords, RuleKeywords, total=False):
    pass


def documented[F: Callable[..., object]](options: Mapping[str, Declaration]) -> Callable[[F], F]:
    """Adds a line for each option to the function's docstring, which ends with its arguments."""

    def add_lines(function: F) -> F:
        lines = (f"    {name}: {each.description()}\n" for name, each in options.items())
        function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n{''.join(lines)}"
        return function

    return add_lines
