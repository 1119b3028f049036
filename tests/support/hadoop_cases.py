"""What the tests of the Hadoop engine share."""

import pytest


@pytest.fixture
def inline_mrjob(monkeypatch):
    """Runs the Hadoop engine's tasks in this process, which saves starting a Python for each."""
    from mrjob.inline import InlineMRJobRunner

    from apriori_kit.engines.hadoop import engine

    def runner(num_cores, **options):
        return InlineMRJobRunner(mrjob_cls=engine.StreamingJob, **options)

    monkeypatch.setattr(engine, "LocalMRJobRunner", runner)
