"""One call of `apriori-lab run`: choose the site, plan, run what is lacking, and report."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from apriori_kit.errors import InputError, RunError
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.state import State
from apriori_lab.experiments.execution.cluster_target import ClusterTarget, open_cluster
from apriori_lab.experiments.execution.plan import Overrides, Planner
from apriori_lab.experiments.execution.runner import Runner, keep_outcome, say
from apriori_lab.experiments.execution.store import Store, Version
from apriori_lab.experiments.execution.targets import LocalTarget, Outcome, RunTarget
from apriori_lab.experiments.suite.model import Suite


@dataclass(frozen=True)
class Request:
    state: State
    results: Path
    overrides: Overrides
    label: str | None = None
    data: Path | None = None
    cpus: float | None = None
    plan: bool = False
    detach: bool = False


def run_suite(suite: Suite, request: Request) -> Version | None:
    """The results so far, unless there is nothing new to report."""
    with Store(request.results).locked() as store, _open_site(suite, request) as site:
        busy = isinstance(site, ClusterTarget) and _collect(site, store)
        say(f"Preparing the data of the suite {suite.name}\n")
        planner = Planner(site, request.overrides, request.data)
        figures = planner.plan(suite)
        conditions = {"code": site.code, "site": site.description, **asdict(request.overrides)}
        version = store.draft(suite, request.label, conditions, figures)
        runner = Runner(
            site, store, version, figures=figures, files=planner.files, time_out=suite.time_out
        )
        runner.show_plan()
        if request.plan:
            return None
        if busy:
            say("The master is still making runs. Come back later, or end them with --stop.")
            return version if version.entries() else None
        store.save(version)
        if isinstance(site, ClusterTarget) and request.detach and runner.pending():
            runner.detach(site)
            return None
        runner.run()
        return version


def stop_detached(state: State, results: Path) -> None:
    with Store(results).locked() as store, open_cluster(Manifest.require(state), results) as site:
        site.stop()
        if _collect(site, store):
            raise RunError(
                "The runs on the master were started for another results folder. "
                "Stop them with its --results."
            )
    say("No runs are being made now. Those that ended are stored.")


@contextmanager
def _open_site(suite: Suite, request: Request) -> Iterator[RunTarget]:
    """The cluster if there is one. An unhealthy one is an error, never a reason to run here."""
    chosen = request.overrides.engine
    engines = {chosen or setup.engine for _, setups in suite.figures for setup in setups}
    if request.detach and request.cpus:
        raise InputError("Detached runs could not lift the quotas of CPUS. Leave one of them out.")
    if engines != {"local"} and (cluster := Manifest.load(request.state)):
        with open_cluster(cluster, request.results, request.cpus) as site:
            yield site
    elif request.detach or request.cpus:
        raise InputError(
            "--detach and CPUS are for runs on a cluster, and these would run on this machine.\n"
            "Start one with `make cluster-up`, or leave them out."
        )
    else:
        yield LocalTarget()


def _collect(site: ClusterTarget, store: Store) -> bool:
    def keep(entry: Outcome) -> None:
        try:
            keep_outcome(store, entry)
        except RunError as error:
            say(f"While detached: {error}")

    return site.collect(keep)
