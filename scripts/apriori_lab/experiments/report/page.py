"""The report: one HTML file that needs no network, with the figures and the CSV beside it."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import jinja2

from apriori_kit.storage.files import replacing
from apriori_lab.experiments.analysis import claims
from apriori_lab.experiments.analysis.agreement import disagreements
from apriori_lab.experiments.analysis.claims import Check, Judgement
from apriori_lab.experiments.analysis.figure_points import Mark, distinct, grouped, marks_of
from apriori_lab.experiments.data.public import PUBLIC
from apriori_lab.experiments.execution.plan import Planned
from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.report import charts, formatting
from apriori_lab.experiments.report.csv_export import write_csv
from apriori_lab.experiments.suite.model import GAINS, Figure


@dataclass(frozen=True)
class Section:
    figure: Figure
    marks: list[Mark]
    caption: str
    svg: str
    judgements: list[Judgement]
    pairs: list[Check]
    remarks: list[str]


@dataclass(frozen=True)
class Change:
    """One set-up in this version and in another."""

    mark: Mark
    other: Mark
    check: Check


def write_report(version: Version, others: list[Version]) -> Path:
    (version.folder / "figures").mkdir(exist_ok=True)
    sections = [_section(planned, version) for planned in version.figures]
    used = {mark.traits["dataset"] for s in sections for mark in s.marks if mark.entries}
    entries = version.entries()
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html.j2").render(
        version=version,
        entries=entries,
        libraries={
            k: v for e in entries if e["record"] for k, v in e["record"]["versions"].items()
        },
        sections=sections,
        comparisons=[(other, _changes(version, other)) for other in others],
        faults=disagreements([version, *others]),
        credits={name: known.credit for name, known in PUBLIC.items() if name in used},
        gains=GAINS,
        words=claims.WORDS,
        within=claims.WITHIN,
        say=formatting,
    )
    write_csv(version, version.folder / "runs.csv")
    file = version.folder / "report.html"
    with replacing(file) as stream:
        stream.write(page.encode())
    return file


def _section(planned: Planned, version: Version) -> Section:
    figure, marks = planned.figure, marks_of(planned, version)
    caption = formatting.caption_of(marks, version.conditions)
    folder = version.folder / "figures"
    pairs = [
        claims.compare(first, second, "seconds")
        for point in grouped(distinct(marks), lambda mark: mark.point).values()
        for first, second in combinations([mark for mark in point if mark.records], 2)
    ]
    claims.decide(pairs)
    skips = (f"Skipped: {mark.trial.skipped}" for mark in marks if mark.trial.skipped)
    doubts = (mark.trial.doubt for mark in marks if mark.trial.doubt)
    return Section(
        figure=figure,
        marks=distinct(marks),
        caption=caption,
        svg=charts.draw(figure, marks, caption, folder) if any(m.entries for m in marks) else "",
        judgements=[
            claims.judge(claim, figure, marks, version.conditions["scale"])
            for claim in figure.claims
        ],
        pairs=pairs,
        remarks=list(dict.fromkeys([*skips, *doubts])),
    )


def _changes(version: Version, other: Version) -> list[Change]:
    def marks(of: Version) -> dict[object, Mark]:
        every = (mark for planned in of.figures for mark in marks_of(planned, of))
        return {(mark.trial.asked, mark.job): mark for mark in every if mark.entries}

    theirs = marks(other)
    changes = [
        Change(mark, theirs[key], claims.compare(mark, theirs[key], "seconds"))
        for key, mark in marks(version).items()
        if key in theirs
    ]
    claims.decide([change.check for change in changes])
    return changes
