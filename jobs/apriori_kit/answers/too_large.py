"""The errors that refuse an answer as too large, with its size and the ways to ask for less."""

import math
from typing import NamedTuple

from apriori_kit.errors import AnswerTooLargeError, ErrorKind
from apriori_kit.options.naming import option
from apriori_kit.options.query import ItemsetQuery, RuleQuery
from apriori_kit.options.sizes import format_size

_EXACT = 2**53  # sizes are added up as floats, which are exact below this


def format_count(count: float) -> str:
    if count < _EXACT:
        return f"{round(count):,}"
    return f"{count:.1e}" if math.isfinite(count) else "1e+308"


class Oversize(NamedTuple):
    """An answer that is too large: its size in words, and how to ask for a smaller one."""

    size: str
    ways_out: str

    def over_max_results(self, max_results: int) -> AnswerTooLargeError:
        excess = f"{self.size}, and {option('max_results')} is {max_results:,}"
        return AnswerTooLargeError(excess, self.ways_out, ErrorKind.TOO_MANY_RESULTS)

    def over_memory(self, needed: float, memory: int) -> AnswerTooLargeError:
        return AnswerTooLargeError(
            f"{self.size}, which take {format_size(needed)}, "
            f"and {option('memory')} is {format_size(memory)}",
            f"{self.ways_out}, or stream it to a file with {option('output')}",
            ErrorKind.OUT_OF_MEMORY,
        )


def itemsets(size: float, query: ItemsetQuery, *, is_whole: bool) -> Oversize:
    """If not `is_whole`, the count was stopped early and `size` is a lower bound."""
    smaller = {"all": ["closed", "maximal"], "closed": ["maximal"]}.get(query.kind, [])
    kinds = "".join(f"{option(kind=k)}, " for k in smaller if not (query.top and k == "maximal"))
    threshold = f"a lower {option('top')}" if query.top else "a higher support"
    ways_out = f"Ask for less with {kinds}{option('max_length')} or {threshold}"
    return Oversize(f"{_in_words(size, is_whole)} itemsets", ways_out)


def for_rules(error: AnswerTooLargeError, query: RuleQuery) -> AnswerTooLargeError:
    """The refusal of the itemsets that some rules would be made from."""
    if query.top:
        ways_out = f"Ask for less with {option(max_length=3)}, or a lower {option('top')}"
        subject = f"The best {query.top:,} rules would have to be chosen"
    else:
        ways_out = f"Ask for less with {option('max_length')} or a higher support"
        subject = "The rules would come"
    refusal = AnswerTooLargeError(error.excess, ways_out, error.kind)
    refusal.cause = f"{subject} from {error.excess}"
    return refusal


def rules(size: float, query: RuleQuery, *, is_whole: bool) -> Oversize:
    if query.top:
        ways_out = f"Ask for less with a lower {option('top')}, or another {option('by')}"
        return Oversize(f"{_in_words(size, is_whole)} rules with the ties", ways_out)
    return Oversize(
        f"{_in_words(size, is_whole)} rules",
        f"Ask for less with {option(max_consequent=1)}, {option(prune_redundant=True)}, "
        f"{option('max_length')}, or a higher confidence or support",
    )


def _in_words(size: float, is_whole: bool) -> str:
    if not (is_whole and math.isfinite(size)):
        return f"at least {format_count(size)}"
    return format_count(size) if size < _EXACT else f"about {format_count(size)}"
