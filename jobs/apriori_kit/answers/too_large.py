"""The size of an answer, and the refusal of one that is too large."""

import math

from apriori_kit.errors import AnswerTooLargeError, BudgetError
from apriori_kit.options.settings import Settings
from apriori_kit.options.sizes import format_size

_EXACT = 2**53  # sizes are added up as floats
_FEWER_RULES = (
    "Ask for less with --max-consequent 1, --prune-redundant, --max-length, or a higher "
    "confidence or support"
)


def format_count(count: float) -> str:
    if count < _EXACT:
        return f"{round(count):,}"
    return f"{count:.1e}" if math.isfinite(count) else "1e+308"


def too_many(itemsets: float, is_whole: bool, settings: Settings) -> BudgetError:
    answer = _describe(itemsets, is_whole, "itemsets")
    return _over_limit(answer, settings.max_results, _ways_out(settings))


def too_many_rules(rules: float, is_whole: bool, limit: int) -> BudgetError:
    return _over_limit(_describe(rules, is_whole, "rules"), limit, _FEWER_RULES)


def too_large(
    itemsets: float, is_whole: bool, settings: Settings, *, needed: float, memory: int
) -> BudgetError:
    answer = _describe(itemsets, is_whole, "itemsets")
    return _over_memory(answer, needed, memory, _ways_out(settings))


def too_large_rules(rules: int, *, needed: float, memory: int) -> BudgetError:
    return _over_memory(_describe(rules, True, "rules"), needed, memory, _FEWER_RULES)


def _over_limit(answer: str, limit: int, ways_out: str) -> BudgetError:
    return AnswerTooLargeError(f"{answer}, and --max-results is {limit:,}", ways_out)


def _over_memory(answer: str, needed: float, memory: int, ways_out: str) -> BudgetError:
    return AnswerTooLargeError(
        f"{answer}, which take {format_size(needed)}, and --memory is {format_size(memory)}",
        f"{ways_out}, or stream it to a file with `output`",
    )


def _describe(size: float, is_whole: bool, noun: str) -> str:
    about = "" if size < _EXACT else "about "
    about = about if is_whole and math.isfinite(size) else "at least "
    return f"{about}{format_count(size)} {noun}"


def _ways_out(settings: Settings) -> str:
    smaller = {"all": ["closed", "maximal"], "closed": ["maximal"]}.get(settings.kind, [])
    kinds = "".join(f"--kind {k}, " for k in smaller if not (settings.top and k == "maximal"))
    threshold = "a lower --top" if settings.top else "a higher support"
    return f"Ask for less with {kinds}--max-length or {threshold}"
