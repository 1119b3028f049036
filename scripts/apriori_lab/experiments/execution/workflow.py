"""Carries out `apriori-lab run`: chooses the target, plans, and runs the missing trials."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from apriori_kit.errors import InputError, RunError
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.state import State
from apriori_lab.experiments.execution.cluster_target import ClusterTarget, open_cluster
from apriori_lab.experiments.execution.local_target import LocalTarget
from apriori_lab.experiments.execution.plan import Overrides, Planner
from apriori_lab.experiments.execution.runner import Runner, keep_outcome, say
from apriori_lab.experiments.execution.store import Store, Version
from apriori_lab.experiments.execution.targets import Outcome, RunTarget
from apriori_lab.experiments.suite.model import Suite


@dataclass(frozen=True)
class Request:
    """The options of `apriori-lab run` that do not choose the suite or its figures."""

    state: State
    results: Path
    overrides: Overrides
    label: str | None = None
    data: Path | None = None
    cpus: float | None = None
    plan: bool = False
    detach: bool = False


def run_suite(suite: Suite, request: Request) -> Version | None:
    """Returns the results so far, or None if the call only planned or detached the trials."""
    with Store(request.results).locked() as store, _open_target(suite, request) as target:
        busy = isinstance(target, ClusterTarget) and _collect_detached(target, store)
        say(f"Preparing the data of the suite {suite.name}\n")
        planner = Planner(target, request.overrides, request.data)
        figures = planner.plan(suite)
        conditions = {"code": target.code, "site": target.description, **asdict(request.overrides)}
        version = store.draft(suite, request.label, conditions, figures)
        runner = Runner(
            target,
            store,
            version,
            figures=figures,
            files_by_sha256=planner.files_by_sha256,
            time_out=suite.time_out,
        )
        runner.show_plan()
        if request.plan:
            return None
        if busy:
            say("The master is still running trials. Come back later, or end them with --stop.")
            return version if version.outcomes() else None
        store.save(version)
        if isinstance(target, ClusterTarget) and request.detach and runner.pending():
            runner.detach(target)
            return None
        runner.run()
        return version


def stop_detached(state: State, results: Path) -> None:
    with Store(results).locked() as store, open_cluster(Manifest.require(state), results) as target:
        target.stop()
        if _collect_detached(target, store):
            raise RunError(
                "The trials on the master were started for another results folder. "
                "Stop them with its --results."
            )
    say("No trials are running now. Those that ended are stored.")


@contextmanager
def _open_target(suite: Suite, request: Request) -> Iterator[RunTarget]:
    """Opens the cluster if there is one and a trial needs it. An unhealthy cluster is an error."""
    chosen = request.overrides.engine
    engines = {chosen or setup.engine for _, setups in suite.figures for setup in setups}
    if request.detach and request.cpus:
        raise InputError("Detached trials cannot lift the quotas of CPUS. Leave one of them out.")
    if engines != {"local"} and (cluster := Manifest.load(request.state)):
        with open_cluster(cluster, request.results, request.cpus) as target:
            yield target
    elif request.detach or request.cpus:
        raise InputError(
            "--detach and CPUS need a cluster, and these trials would run on this machine.\n"
            "Start one with `make cluster-up`, or leave them out."
        )
    else:
        yield LocalTarget()


def _collect_detached(target: ClusterTarget, store: Store) -> bool:
    """Stores the outcomes that wait on the master, and returns whether trials still run there."""

    def keep(outcome: Outcome) -> None:
        try:
            keep_outcome(store, outcome)
        except RunError as error:
            say(f"While detached: {error}")

    return target.collect(keep)
