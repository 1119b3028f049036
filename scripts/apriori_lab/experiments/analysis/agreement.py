"""All runs on the same data at the same support must give the same answer."""

from collections import defaultdict
from collections.abc import Iterable

from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.suite.model import Setup, percent


def disagreements(versions: Iterable[Version]) -> list[str]:
    cells: dict[tuple[str, float], dict[tuple[str, int], list[Setup]]]
    cells = defaultdict(lambda: defaultdict(list))
    for version in versions:
        for entry in version.entries():
            if record := entry["record"]:
                setup = Setup(**entry["setup"])
                answers = cells[entry["data_sha256"], setup.support]
                answers[record["digest"], record["itemsets"]].append(setup)
    return [_describe(answers) for answers in cells.values() if len(answers) > 1]


def _describe(answers: dict[tuple[str, int], list[Setup]]) -> str:
    sides = []
    for (digest, itemsets), setups in answers.items():
        names = dict.fromkeys("{algorithm} on {engine}".format_map(s.traits()) for s in setups)
        sides.append(f"{itemsets:,} itemsets with digest {digest[:8]} from {', '.join(names)}")
    cell = f"{setups[0].traits()['dataset']} at {percent(setups[0].support)}"
    return f"The answers for {cell} differ: {'; '.join(sides)}."
