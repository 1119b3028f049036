"""Judges a claim from a figure's points.

A claim becomes a tree of "at least n of these", whose leaves are t-tests or plain facts. Each leaf,
and the tree, is true, false or undecided (None). Holm's correction covers a claim's tests.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise, product

from apriori_lab.experiments.analysis import stats
from apriori_lab.experiments.analysis.figure_points import (
    EXACT_MEASURES,
    FigurePoint,
    Quantity,
    grouped,
)
from apriori_lab.experiments.execution.trial_queue import FINISHED, OUT_OF_MEMORY
from apriori_lab.experiments.suite.model import (
    SCALING_METRICS,
    Claim,
    Figure,
    Selector,
    matches,
    selectors_of,
)

HOLDS, FAILS, INCONCLUSIVE, NOT_COMPARABLE = (
    "holds",
    "does not hold",
    "inconclusive",
    "not comparable",
)
VERDICTS = {True: HOLDS, False: FAILS, None: INCONCLUSIVE}
WITHIN = 1.25  # "About" and "tie" allow this factor, unless the claim gives its own.
_HIGHER_IS_BETTER = ("speed_up", "scale_up")


@dataclass
class Check:
    """A leaf of a claim: a known fact, or a test that `quantity` is above or below `bound`."""

    about: str
    truth: bool | None = None
    quantity: Quantity | None = None
    bound: float = 1.0
    above: bool = False
    inclusive: bool = False
    p_value: float | None = None  # This is after Holm's correction, and None if no t-test ran.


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
    observed: AtLeast  # This has one part for each group of points.
    in_kernels: AtLeast | None  # A claim that compares times is also judged on kernel times.
    caveats: list[str]  # Any caveat makes the claim not comparable.

    @property
    def verdict(self) -> str:
        return NOT_COMPARABLE if self.caveats else VERDICTS[self.observed.truth]


def judge(claim: Claim, figure: Figure, points: list[FigurePoint], scale: float) -> Judgement:
    measure = claim.get("measure", figure.show if figure.show in SCALING_METRICS else "seconds")
    groups = _groups(claim, figure, points)

    def tree(measure: str) -> AtLeast:
        parts: list[Check | AtLeast] = [_GroupTest(claim, measure, g).tree() for g in groups]
        whole = AtLeast(claim.get("at_least", len(parts)), parts)
        decide(list(whole.checks()))
        return whole

    caveats = [
        figure.unlike,
        claim.get("unlike"),
        f"The data is at scale {scale:g}." * (scale != 1),
    ]
    if measure not in EXACT_MEASURES or "ends" in claim:
        caveats += [point.setup.caveat for group in groups for point in group]
    compares_times = measure == "seconds" and bool(selectors_of(claim)) and "ends" not in claim
    in_kernels = tree("kernels") if compares_times else None
    return Judgement(
        claim["says"], tree(measure), in_kernels, [*filter(None, dict.fromkeys(caveats))]
    )


def decide(checks: list[Check]) -> None:
    """Sets the truth of each check that has a quantity, with Holm's correction over them all."""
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


def compare(first: FigurePoint, second: FigurePoint, measure: str, by: float = 1) -> Check:
    """Checks that `first` is better by more than a factor. Finishing beats hitting a limit."""
    about = f"{_name_of(first)} against {_name_of(second, beside=first)}"
    one, other = first.quantity(measure), second.quantity(measure)
    if one and other and (one / other).powers:
        above = measure in _HIGHER_IS_BETTER
        return Check(about, quantity=one / other, bound=by if above else 1 / by, above=above)
    if one and other:
        return Check(f"{about}: the same trials")
    truth = True if one and second.hit_limit else False if other and first.hit_limit else None
    return Check(f"{about}: {first.ending} and {second.ending}", truth)


def _name_of(point: FigurePoint, beside: FigurePoint | None = None) -> str:
    is_elsewhere = beside is None or beside.position != point.position
    return f"{point.series} at {point.position}" if is_elsewhere else point.series


def _groups(claim: Claim, figure: Figure, points: list[FigurePoint]) -> list[list[FigurePoint]]:
    """Splits the points that a claim selects into groups, and each group is tested on its own."""
    where, sides = claim.get("where", {}), selectors_of(claim)
    named = " ".join(map(str, [where, *sides]))
    pinned = {key for side in sides if isinstance(side, dict) for key in side}
    axes = claim.get("for_each", [axis for axis in figure.x if axis not in pinned])
    # An unfinished point takes its number of itemsets from others with its data and support.
    itemsets = {_question(point): point.values("itemsets")[0] for point in points if point.records}
    chosen = [
        point
        for point in points
        if matches(where, point.attributes | {"itemsets": itemsets.get(_question(point))})
        and (
            point.attributes["algorithm"] not in figure.aside
            or point.attributes["algorithm"] in named
        )
    ]
    return list(
        grouped(chosen, lambda point: tuple(point.attributes[axis] for axis in axes)).values()
    )


def _question(point: FigurePoint) -> tuple[str, float]:
    return point.setup.data_sha256, point.setup.actual.support


class _GroupTest:
    """Builds the tree of checks that tests a claim on one group of points."""

    def __init__(self, claim: Claim, measure: str, points: list[FigurePoint]) -> None:
        self._claim, self._measure, self._points = claim, measure, points
        self._within: float = claim.get("within", WITHIN)

    def tree(self) -> AtLeast:
        claim = self._claim
        if "order" in claim:
            return _all(self._beats(*pair) for pair in pairwise(claim["order"]))
        if "best" in claim:
            return self._beats(claim["best"], claim.get("than", {}))
        if "worst" in claim:
            last = self._pick(claim["worst"])
            return _all(self._better(*pair) for pair in product(self._pick({}, but=last), last))
        if "tie" in claim:
            return _all(self._near(1, *pair) for pair in combinations(claim["tie"], 2))
        if "ratios" in claim:
            (first, unit), *rest = claim["ratios"].items()
            return _all(self._near(share / unit, name, first) for name, share in rest)
        if "ends" in claim:
            return _all(self._ends(point) for point in self._pick(claim.get("of", {})))
        if "about" in claim:
            return self._near(claim["about"], claim.get("of", {}), claim.get("over"))
        return self._between(*claim["between"], of=claim.get("of", {}), over=claim.get("over"))

    def _pick(self, selector: Selector, but: Iterable[FigurePoint] = ()) -> list[FigurePoint]:
        taken = {point.identity for point in but}
        picked = (point for point in self._points if matches(selector, point.attributes))
        return list({p.identity: p for p in picked if p.identity not in taken}.values())

    def _better(self, first: FigurePoint, second: FigurePoint) -> Check:
        return compare(first, second, self._measure, self._claim.get("by", 1))

    def _beats(self, winners: Selector, others: Selector) -> AtLeast:
        """Checks that at least one of `winners` is better than all of `others`."""
        first = self._pick(winners)
        rest = self._pick(others, but=first)
        return AtLeast(1, [_all(self._better(one, other) for other in rest) for one in first])

    def _near(self, value: float, of: Selector, over: Selector | None) -> AtLeast:
        return self._between(value / self._within, value * self._within, of=of, over=over)

    def _between(
        self, low: float | None, high: float | None, *, of: Selector, over: Selector | None
    ) -> AtLeast:
        tops = self._pick(of)
        bottoms: list[FigurePoint | None] = (
            [None] if over is None else [*self._pick(over, but=tops)]
        )
        checks = []
        for top, bottom in product(tops, bottoms):
            about, quantity = _name_of(top), top.quantity(self._measure)
            if bottom:
                about += f" over {_name_of(bottom, beside=top)}"
                divisor = bottom.quantity(self._measure)
                quantity = quantity / divisor if quantity and divisor else None
            checks += [
                Check(about, quantity=quantity, bound=bound, above=above, inclusive=True)
                for bound, above in ((low, True), (high, False))
                if bound
            ]
        return _all(checks)

    def _ends(self, point: FigurePoint) -> Check:
        # A trial that hit the limit on time or on results might otherwise have ended in any way.
        is_decisive = point.ending in (FINISHED, OUT_OF_MEMORY)
        truth = True if point.ending == self._claim["ends"] else False if is_decisive else None
        return Check(f"{_name_of(point)}: {point.ending}", truth)
