"""Judging a claim from a figure's marks.

A claim becomes a tree of "at least n of these", whose leaves are t-tests or plain facts. A leaf
is true, false or open, and so is the tree. Holm's correction covers all the tests of one claim.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise, product

from apriori_lab.experiments.analysis import stats
from apriori_lab.experiments.analysis.figure_points import COUNTED, Mark, Quantity, grouped
from apriori_lab.experiments.execution.trial_queue import FINISHED, TIME_OUT
from apriori_lab.experiments.suite.model import (
    GAINS,
    Claim,
    Figure,
    Selector,
    matches,
    selectors_of,
)

HOLDS, FAILS, OPEN, NOT_COMPARABLE = "holds", "does not hold", "inconclusive", "not comparable"
WORDS = {True: HOLDS, False: FAILS, None: OPEN}
WITHIN = 1.25  # what "about" and "tie" allow, unless the claim says
_HIGHER_IS_BETTER = ("speed_up", "scale_up")


@dataclass
class Check:
    """A fact, or whether `quantity` is above or below `bound`."""

    about: str
    truth: bool | None = None
    quantity: Quantity | None = None
    bound: float = 1.0
    above: bool = False
    inclusive: bool = False
    p_value: float | None = None  # adjusted; None where nothing is tested


@dataclass
class AtLeast:
    number: int
    parts: list[Check | AtLeast]

    @property
    def truth(self) -> bool | None:
        truths = [part.truth for part in self.parts]
        if not truths:
            return None
        if truths.count(True) >= self.number:
            return True
        return False if len(truths) - truths.count(False) < self.number <= len(truths) else None

    def checks(self) -> Iterator[Check]:
        for part in self.parts:
            yield from [part] if isinstance(part, Check) else part.checks()


def _all(parts: Iterable[Check | AtLeast]) -> AtLeast:
    parts = list(parts)
    return AtLeast(len(parts), parts)


@dataclass(frozen=True)
class Judgement:
    says: str
    seen: AtLeast  # a part for each point
    in_kernels: AtLeast | None  # the same claim on the kernels' time, where it compares times
    doubts: list[str]

    @property
    def verdict(self) -> str:
        return NOT_COMPARABLE if self.doubts else WORDS[self.seen.truth]


def judge(claim: Claim, figure: Figure, marks: list[Mark], scale: float) -> Judgement:
    measure = claim.get("measure", figure.show if figure.show in GAINS else "seconds")
    points = _points(claim, figure, marks)

    def tree(measure: str) -> AtLeast:
        parts: list[Check | AtLeast] = [_Point(claim, measure, p).tree() for p in points]
        whole = AtLeast(claim.get("at_least", len(parts)), parts)
        decide(list(whole.checks()))
        return whole

    doubts = [figure.unlike, claim.get("unlike"), f"The data is at scale {scale:g}." * (scale != 1)]
    if measure not in COUNTED or "ends" in claim:
        doubts += [mark.trial.doubt for point in points for mark in point]
    compares_times = measure == "seconds" and bool(selectors_of(claim)) and "ends" not in claim
    in_kernels = tree("kernels") if compares_times else None
    return Judgement(
        claim["says"], tree(measure), in_kernels, [*filter(None, dict.fromkeys(doubts))]
    )


def decide(checks: list[Check]) -> None:
    """Settles one family of checks."""
    tests = []
    for check in checks:
        if check.quantity is None:
            continue
        estimate, bound = check.quantity.logarithm(), math.log(check.bound)
        side = (estimate.value > bound) == check.above
        if estimate.error == 0:
            is_equal = math.isclose(estimate.value, bound, abs_tol=1e-12)
            check.truth = check.inclusive if is_equal else side
        elif estimate.error is not None:
            tests.append((check, side, estimate.p_value(bound)))
    for (check, side, _), adjusted in zip(tests, stats.holm([p for *_, p in tests]), strict=True):
        check.p_value, check.truth = adjusted, side if adjusted < stats.ALPHA else None


def compare(first: Mark, second: Mark, measure: str, by: float = 1) -> Check:
    """Whether the first is better by more than a factor. To finish is better than not to."""
    about = f"{_called(first)} against {_called(second, beside=first)}"
    one, other = first.quantity(measure), second.quantity(measure)
    if one and other and (one / other).powers:
        above = measure in _HIGHER_IS_BETTER
        return Check(about, quantity=one / other, bound=by if above else 1 / by, above=above)
    if one and other:
        return Check(f"{about}: the same runs")
    truth = True if one and second.broke_down else False if other and first.broke_down else None
    return Check(f"{about}: {first.ending} and {second.ending}", truth)


def _called(mark: Mark, beside: Mark | None = None) -> str:
    is_elsewhere = beside is None or beside.point != mark.point
    return f"{mark.series} at {mark.point}" if is_elsewhere else mark.series


def _points(claim: Claim, figure: Figure, marks: list[Mark]) -> list[list[Mark]]:
    """The groups of marks, in each of which the claim is tested on its own."""
    where, sides = claim.get("where", {}), selectors_of(claim)
    named = " ".join(map(str, [where, *sides]))
    pinned = {key for side in sides if isinstance(side, dict) for key in side}
    axes = claim.get("for_each", [axis for axis in figure.x if axis not in pinned])
    # A run that did not finish still stands in the cell that the others have counted.
    cells = {_cell(mark): mark.values("itemsets")[0] for mark in marks if mark.records}
    chosen = [
        mark
        for mark in marks
        if matches(where, mark.traits | {"itemsets": cells.get(_cell(mark))})
        and (mark.traits["algorithm"] not in figure.aside or mark.traits["algorithm"] in named)
    ]
    return list(grouped(chosen, lambda mark: tuple(mark.traits[axis] for axis in axes)).values())


def _cell(mark: Mark) -> tuple[str, float]:
    return mark.trial.data_sha256, mark.trial.run.support


class _Point:
    def __init__(self, claim: Claim, measure: str, marks: list[Mark]) -> None:
        self._claim, self._measure, self._marks = claim, measure, marks
        self._within: float = claim.get("within", WITHIN)

    def tree(self) -> AtLeast:
        claim = self._claim
        if "order" in claim:
            return _all(self._leads(*pair) for pair in pairwise(claim["order"]))
        if "best" in claim:
            return self._leads(claim["best"], claim.get("than", {}))
        if "worst" in claim:
            last = self._pick(claim["worst"])
            return _all(self._better(*pair) for pair in product(self._pick({}, but=last), last))
        if "tie" in claim:
            return _all(self._near(1, *pair) for pair in combinations(claim["tie"], 2))
        if "ratios" in claim:
            (first, unit), *rest = claim["ratios"].items()
            return _all(self._near(share / unit, name, first) for name, share in rest)
        if "ends" in claim:
            return _all(self._ends(mark) for mark in self._pick(claim.get("of", {})))
        if "about" in claim:
            return self._near(claim["about"], claim.get("of", {}), claim.get("over"))
        return self._between(*claim["between"], of=claim.get("of", {}), over=claim.get("over"))

    def _pick(self, selector: Selector, but: Iterable[Mark] = ()) -> list[Mark]:
        taken = {mark.identity for mark in but}
        picked = (mark for mark in self._marks if matches(selector, mark.traits))
        return list({m.identity: m for m in picked if m.identity not in taken}.values())

    def _better(self, first: Mark, second: Mark) -> Check:
        return compare(first, second, self._measure, self._claim.get("by", 1))

    def _leads(self, leaders: Selector, others: Selector) -> AtLeast:
        """One of the leaders is better than each of the others."""
        first = self._pick(leaders)
        rest = self._pick(others, but=first)
        return AtLeast(1, [_all(self._better(one, other) for other in rest) for one in first])

    def _near(self, value: float, of: Selector, over: Selector | None) -> AtLeast:
        return self._between(value / self._within, value * self._within, of=of, over=over)

    def _between(
        self, low: float | None, high: float | None, *, of: Selector, over: Selector | None
    ) -> AtLeast:
        tops = self._pick(of)
        bottoms: list[Mark | None] = [None] if over is None else [*self._pick(over, but=tops)]
        checks = []
        for top, bottom in product(tops, bottoms):
            about, quantity = _called(top), top.quantity(self._measure)
            if bottom:
                about += f" over {_called(bottom, beside=top)}"
                divisor = bottom.quantity(self._measure)
                quantity = quantity / divisor if quantity and divisor else None
            checks += [
                Check(about, quantity=quantity, bound=bound, above=above, inclusive=True)
                for bound, above in ((low, True), (high, False))
                if bound
            ]
        return _all(checks)

    def _ends(self, mark: Mark) -> Check:
        # Given longer, what timed out might have ended in any way.
        told = mark.ending == FINISHED or (mark.broke_down and mark.ending != TIME_OUT)
        truth = True if mark.ending == self._claim["ends"] else False if told else None
        return Check(f"{_called(mark)}: {mark.ending}", truth)
