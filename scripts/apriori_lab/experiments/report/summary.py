"""What the terminal shows at the end: each figure's table and verdicts."""

from collections import Counter

from tabulate import tabulate

from apriori_lab.experiments.analysis.claims import judge
from apriori_lab.experiments.analysis.figure_points import distinct, grouped, marks_of
from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.report.formatting import ending_of, mean_of, place_of

_MOST_ROWS = 60  # more belong in the report


def summarise(version: Version, names: list[str]) -> str:
    scale = version.conditions["scale"]
    figures = [(p.figure, marks_of(p, version)) for p in version.figures if p.figure.name in names]
    is_short = sum(len(marks) for _, marks in figures) <= _MOST_ROWS
    parts = []
    for figure, marks in figures:
        verdicts = Counter(judge(claim, figure, marks, scale).verdict for claim in figure.claims)
        tally = ", ".join(f"{verdict}: {count}" for verdict, count in verdicts.items())
        parts.append(f"{figure.name} {figure.title}".strip() + f" (claims: {tally})" * bool(tally))
        if is_short:
            rows = [
                [
                    *(mark.point, mark.without_engine, place_of(mark)),
                    mean_of(mark.values("seconds")) or ending_of(mark),
                    *(mean_of(mark.values(measure)) for measure in ("jobs", "itemsets")),
                ]
                for point in grouped(distinct(marks), lambda mark: mark.point).values()
                for mark in point
            ]
            headers = ["", "", "ran on", "seconds", "jobs", "itemsets"]
            parts.append(f"\n{tabulate(rows, headers, disable_numparse=True)}\n")
    return "\n" + "\n".join(parts)
