"""Writes the report: one HTML file that needs no network, with the figures and CSV beside it."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import jinja2

from apriori_kit.storage.files import replacing
from apriori_lab.experiments.analysis import claims
from apriori_lab.experiments.analysis.agreement import Agreement
from apriori_lab.experiments.analysis.claims import Check, Judgement
from apriori_lab.experiments.analysis.figure_points import FigurePoint, distinct, grouped, points_of
from apriori_lab.experiments.data.public import PUBLIC
from apriori_lab.experiments.execution.plan import PlannedFigure
from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.report import charts, formatting
from apriori_lab.experiments.report.csv_export import write_csv
from apriori_lab.experiments.suite.model import SCALING_METRICS, Figure


@dataclass(frozen=True)
class Section:
    figure: Figure
    points: list[FigurePoint]
    caption: str
    svg: str
    judgements: list[Judgement]
    pairs: list[Check]
    remarks: list[str]


@dataclass(frozen=True)
class Change:
    """Compares the times of one set-up in two versions."""

    point: FigurePoint
    other: FigurePoint
    check: Check


def write_report(version: Version, others: list[Version], agreement: Agreement) -> Path:
    (version.folder / "figures").mkdir(exist_ok=True)
    sections = [_section(planned, version) for planned in version.figures]
    used = {point.attributes["dataset"] for s in sections for point in s.points if point.outcomes}
    outcomes = version.outcomes()
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html.j2").render(
        version=version,
        outcomes=outcomes,
        libraries={
            k: v for e in outcomes if e["record"] for k, v in e["record"]["versions"].items()
        },
        sections=sections,
        comparisons=[(other, _changes(version, other)) for other in others],
        agreement=agreement,
        credits={name: known.credit for name, known in PUBLIC.items() if name in used},
        scaling_metrics=SCALING_METRICS,
        verdicts=claims.VERDICTS,
        within=claims.WITHIN,
        formatting=formatting,
    )
    write_csv(version, version.folder / "runs.csv")
    file = version.folder / "report.html"
    with replacing(file) as stream:
        stream.write(page.encode())
    return file


def _section(planned: PlannedFigure, version: Version) -> Section:
    figure, points = planned.figure, points_of(planned, version)
    caption = formatting.caption_of(points, version.conditions)
    folder = version.folder / "figures"
    pairs = [
        claims.compare(first, second, "seconds")
        for same_position in grouped(distinct(points), lambda point: point.position).values()
        for first, second in combinations([point for point in same_position if point.records], 2)
    ]
    claims.decide(pairs)
    skips = (f"Skipped: {point.setup.skipped}" for point in points if point.setup.skipped)
    caveats = (point.setup.caveat for point in points if point.setup.caveat)
    return Section(
        figure=figure,
        points=distinct(points),
        caption=caption,
        svg=charts.draw(figure, points, caption, folder) if any(p.outcomes for p in points) else "",
        judgements=[
            claims.judge(claim, figure, points, version.conditions["scale"])
            for claim in figure.claims
        ],
        pairs=pairs,
        remarks=list(dict.fromkeys([*skips, *caveats])),
    )


def _changes(version: Version, other: Version) -> list[Change]:
    def by_setup(of: Version) -> dict[object, FigurePoint]:
        every = (point for planned in of.figures for point in points_of(planned, of))
        return {(point.setup.asked, point.job): point for point in every if point.outcomes}

    theirs = by_setup(other)
    changes = [
        Change(point, theirs[key], claims.compare(point, theirs[key], "seconds"))
        for key, point in by_setup(version).items()
        if key in theirs
    ]
    claims.decide([change.check for change in changes])
    return changes
