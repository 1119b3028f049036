"""Summarises each figure's measurements and verdicts for the terminal."""

from collections import Counter

from tabulate import tabulate

from apriori_lab.experiments.analysis.claims import judge
from apriori_lab.experiments.analysis.figure_points import distinct, grouped, points_of
from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.report.formatting import ending_of, engine_of, mean_of

_MOST_ROWS = 60  # With more points than this, only the verdicts are printed.


def summarise(version: Version, names: list[str]) -> str:
    scale = version.conditions["scale"]
    figures = [(p.figure, points_of(p, version)) for p in version.figures if p.figure.name in names]
    is_short = sum(len(points) for _, points in figures) <= _MOST_ROWS
    parts = []
    for figure, points in figures:
        verdicts = Counter(judge(claim, figure, points, scale).verdict for claim in figure.claims)
        tally = ", ".join(f"{verdict}: {count}" for verdict, count in verdicts.items())
        parts.append(f"{figure.name} {figure.title}".strip() + f" (claims: {tally})" * bool(tally))
        if is_short:
            rows = [
                [
                    *(point.position, point.series_without_engine, engine_of(point)),
                    mean_of(point.values("seconds")) or ending_of(point),
                    *(mean_of(point.values(measure)) for measure in ("jobs", "itemsets")),
                ]
                for same_position in grouped(
                    distinct(points), lambda point: point.position
                ).values()
                for point in same_position
            ]
            headers = ["", "", "ran on", "seconds", "jobs", "itemsets"]
            parts.append(f"\n{tabulate(rows, headers, disable_numparse=True)}\n")
    return "\n" + "\n".join(parts)
