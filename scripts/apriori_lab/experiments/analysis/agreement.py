"""Checks that all finished trials on the same data at the same support gave the same answer."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from apriori_lab.experiments.execution.store import Version
from apriori_lab.experiments.execution.trial_queue import FINISHED
from apriori_lab.experiments.suite.model import Setup, percent

# This maps an answer's digest and number of itemsets to the set-up of each trial that gave it.
type Answers = dict[tuple[str, int], list[Setup]]


@dataclass(frozen=True)
class Agreement:
    summary: str
    differences: list[str]


def check_agreement(versions: Iterable[Version]) -> Agreement:
    outcomes = [outcome for version in versions for outcome in version.outcomes()]
    finished = [outcome for outcome in outcomes if outcome["ending"] == FINISHED]
    by_question: dict[tuple[str, float], Answers] = defaultdict(lambda: defaultdict(list))
    for outcome in finished:
        setup, record = Setup(**outcome["setup"]), outcome["record"]
        answers = by_question[outcome["data_sha256"], setup.support]
        answers[record["digest"], record["itemsets"]].append(setup)
    differences = [_describe(answers) for answers in by_question.values() if len(answers) > 1]
    if not finished:
        return Agreement("No trial finished, so there are no answers to compare.", [])
    if differences:
        summary = "Some answers differ."
    elif len(finished) == len(by_question):
        summary = "No two finished trials share their data and support, so no answer was checked."
    else:
        summary = "All answers agree."
    if unfinished := len(outcomes) - len(finished):
        summary = f"{unfinished:,} of {len(outcomes):,} trials did not finish. {summary}"
    return Agreement(summary, differences)


def _describe(answers: Answers) -> str:
    sides = []
    for (digest, itemsets), setups in answers.items():
        names = dict.fromkeys("{algorithm} on {engine}".format_map(s.attributes()) for s in setups)
        sides.append(f"{itemsets:,} itemsets with digest {digest[:8]} from {', '.join(names)}")
    question = f"{setups[0].attributes()['dataset']} at {percent(setups[0].support)}"
    return f"The answers for {question} differ: {'; '.join(sides)}."
