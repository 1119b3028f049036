"""What to run on some data: our recommendation, and that of Algorithm 12 of Castro et al."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from apriori_kit.algorithms.depth_first import search_job
from apriori_kit.algorithms.run import Run
from apriori_kit.answers.too_large import format_count
from apriori_kit.mining.itemsets import started
from apriori_kit.mining.request import ItemsetRequest
from apriori_kit.options.budgets import DEFAULT_MAX_RESULTS, Budgets
from apriori_kit.options.sizes import format_size, machine_memory
from apriori_kit.options.thresholds import parse_support

_COUNTED_EXACTLY = 20_000_000  # the size of a larger answer is estimated
_STEP = 1.25  # the ratio of the two thresholds that an estimate is extrapolated from
_BEYOND_ESTIMATING = 1e12
_MEMORY_PER_ITEM = 16  # bytes for an item of a basket, as it is loaded, sorted and indexed
_PAPER_MEMORY = 8e9


class Size(NamedTuple):
    itemsets: float
    precision: str  # exactly, roughly or at least


class Verdict(NamedTuple):
    algorithm: str
    engine: str
    reasons: list[str]


@dataclass(frozen=True)
class Advice:
    baskets: int
    items: int
    mean_length: float
    min_count: int
    frequent_items: int
    size: Size
    ours: Verdict
    paper: Verdict

    def to_record(self) -> dict[str, Any]:
        return {k: v._asdict() if hasattr(v, "_asdict") else v for k, v in vars(self).items()}

    def __str__(self) -> str:
        lines = [
            f"Use --algorithm {self.ours.algorithm} --engine {self.ours.engine}.",
            *(f"  {reason}" for reason in self.ours.reasons),
            f"The data has {self.baskets:,} baskets of mean length {self.mean_length:.1f}, and "
            f"{self.items:,} items. {self.frequent_items:,} reach a count of {self.min_count:,}.",
            f"The paper's Algorithm 12 says --algorithm {self.paper.algorithm} "
            f"--engine {self.paper.engine}.",
            *(f"  {reason}" for reason in self.paper.reasons),
        ]
        return "\n".join(lines)


def advise(data: Any, request: ItemsetRequest) -> Advice:
    """The request's memory is that of each machine which the advice is for."""
    memory = request.budgets.memory_bytes or machine_memory()
    with started(data, replace(request, budgets=Budgets(max_results=_COUNTED_EXACTLY))) as run:
        dictionary, baskets, min_count = run.blocks.dictionary, run.blocks.baskets, run.min_count
        size = _estimate(run)
    entries = int(dictionary.counts.sum())
    asked = request.query.min_support
    support = parse_support(asked) if asked else min_count / baskets
    return Advice(
        baskets=baskets,
        items=len(dictionary),
        mean_length=entries / baskets,
        min_count=min_count,
        frequent_items=len(dictionary) - dictionary.first_with(min_count),
        size=size,
        ours=_recommend(size, entries * _MEMORY_PER_ITEM, memory),
        paper=algorithm_12(support, entries / baskets, memory),
    )


def algorithm_12(support: float, mean_length: float, memory: float) -> Verdict:
    """Follows the paper's pseudocode. Exactly 8 GB counts as enough memory, as in its prose."""
    has_memory = memory >= _PAPER_MEMORY
    of_memory = f"A machine has {'at least' if has_memory else 'under'} 8 GB."
    engine = "spark" if has_memory else "hadoop"
    if support >= 0.005:
        return Verdict("imr-apriori-acc", "spark", ["The support is at least 0.5%."])
    if support >= 0.0005:
        of_support = "The support is from 0.05% up to 0.5%."
        if mean_length < 20:
            return Verdict("imr-apriori-acc", "spark", [of_support, "Baskets have under 20 items."])
        return Verdict("cpa", engine, [of_support, "Baskets have 20 items or more.", of_memory])
    of_support = "The support is under 0.05%."
    if mean_length < 10:
        return Verdict("cpa", "spark", [of_support, "Baskets have under 10 items."])
    return Verdict("cpa", engine, [of_support, "Baskets have 10 items or more.", of_memory])


def _recommend(size: Size, needed: int, memory: int) -> Verdict:
    reasons = [f"The answer has {size.precision} {format_count(size.itemsets)} itemsets."]
    if size.itemsets > DEFAULT_MAX_RESULTS:
        reasons.append("That is too many. Add --kind closed, --kind maximal or --max-length.")
    fits = needed <= memory / 2
    reasons.append(
        f"The baskets take about {format_size(needed)}, which is "
        f"{'within' if fits else 'over'} half of a machine's {format_size(memory)}."
    )
    return Verdict("depth-first", "local" if fits else "spark", reasons)


def _estimate(run: Run) -> Size:
    """Counts a small answer. A large one is extrapolated from two higher thresholds."""
    wanted, least = run.min_count, _count(run, run.min_count)
    if least.precision == "exactly" or least.itemsets > _BEYOND_ESTIMATING:
        return least
    near = _raised(wanted)
    while (at_near := _count(run, near)).precision != "exactly":
        near = _raised(near)
    far = _raised(near)
    growth = at_near.itemsets / max(1, _count(run, far).itemsets)
    estimate = at_near.itemsets * growth ** min((near - wanted) / (far - near), 20)
    return Size(float(f"{estimate:.1g}"), "roughly") if estimate > 2 * least.itemsets else least


def _raised(min_count: int) -> int:
    return max(min_count + 1, round(min_count * _STEP))


def _count(run: Run, min_count: int) -> Size:
    run.min_count = min_count
    searched = search_job(run)
    run.engine.drop(searched.dataset)
    return Size(float(searched.by_length.sum()), "exactly" if searched.is_whole else "at least")
