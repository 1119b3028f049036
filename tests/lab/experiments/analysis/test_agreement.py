import pytest

from apriori_lab.experiments.analysis.agreement import check_agreement
from support.experimenting import made_up_record


@pytest.mark.parametrize(
    ("cpa", "dpc", "summary"),
    [
        ([1], [2], "All answers agree."),
        ([1], [made_up_record(1, itemsets=99)], "Some answers differ."),
        ([1, 1], ["failed"], "1 of 3 trials did not finish. All answers agree."),
        ([1], [], "No two finished trials share their data and support, so no answer was checked."),
        (["time-out"], ["failed"], "No trial finished, so there are no answers to compare."),
        ([], [], "No trial finished, so there are no answers to compare."),
    ],
)
def test_the_summary_claims_only_what_was_compared(workspace, cpa, dpc, summary):
    outcomes = {"cpa": cpa, "dpc": dpc}
    workspace.write({"F": {"runs": [{"algorithm": list(outcomes)}]}})
    assert check_agreement([workspace.make_up(lambda s: outcomes[s.algorithm])]).summary == summary


def test_a_set_up_that_was_dropped_no_longer_fails_the_suite(workspace):
    def answer(setup):
        return [made_up_record(1, itemsets=len(setup.algorithm))]

    workspace.write({"F": {"runs": [{"algorithm": ["cpa", "depth-first"]}]}})
    assert len(check_agreement([workspace.make_up(answer)]).differences) == 1
    workspace.write({"F": {"runs": [{"algorithm": "cpa"}]}})
    assert not check_agreement([workspace.make_up(answer)]).differences
