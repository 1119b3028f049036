"""`python -m benchmarks.cluster`: the cluster's targets, on Docker."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import click

from apriori_lab.cluster.connection.docker import docker
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.operations.submit import open_workspace
from apriori_lab.cluster.planning.manifest import Manifest
from apriori_lab.cluster.planning.state import State
from benchmarks.data.layouts import SIZES, Layouts
from benchmarks.interfaces import Calls, print_times
from benchmarks.timing.report import print_header, print_row, print_verdict

NAME = "benchmark"
_SUBMITTED = ("itemsets", "itemsets --engine hadoop", "rules --min-confidence 0.8")
_LISTS = ("leaving", "outdated")  # The master's daemons read excluded workers from these files.
_BY_HAND = {
    True: ["hdfs namenode", "yarn resourcemanager", "mapred historyserver"],
    False: ["hdfs datanode", "yarn nodemanager"],
}


def lab(name: str, *arguments: object) -> None:
    command = [sys.executable, "-m", "apriori_lab", name, "--cluster", NAME, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)


def timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


@contextmanager
def own_cluster() -> Iterator[State]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["APRIORI_LAB_STATE"] = folder
        try:
            yield State(NAME)
        finally:
            lab("down", "--wipe", "--yes")


def idle_gigabytes(cluster: Manifest) -> float:
    """As `docker stats` counts it."""
    units = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
    containers = [str(node.container) for node in cluster.nodes.values()]
    usage = docker("stats", "--no-stream", "--format={{.MemUsage}}", *containers).splitlines()
    return sum(float(text[:-3]) * units[text[-3:]] for text, *_ in map(str.split, usage)) / 1e9


def start_by_hand(cluster: Manifest, image: str, configurations: Path) -> None:
    """The same image, limits, heaps and XML, with no Ansible, supervisord or other JVM flag."""
    enter, label = f"{cluster.prefix}/bin/apriori-env", f"--label=apriori.cluster={NAME}"
    docker("network", "create", "--internal", label, f"apriori-{NAME}")

    def start(name: str) -> None:
        node, container = cluster.nodes[name], str(cluster.nodes[name].container)
        docker(
            *("run", "--detach", "--init", label, f"--name={container}", f"--hostname={name}"),
            *(f"--network=apriori-{NAME}", f"--network-alias={name}", "--dns=127.0.0.1"),
            *(f"--user={cluster.user}", f"--memory={node.memory}m", "--ulimit=nofile=4096:4096"),
            *(image, "sleep", "infinity"),
        )
        docker("cp", f"{configurations / name}/.", f"{container}:{cluster.prefix}")
        docker("exec", container, "touch", *(f"{cluster.prefix}/run/{file}" for file in _LISTS))

    def launch(name: str) -> None:
        is_master, plan = name == cluster.master, cluster.plan
        heap = plan.master_daemon_heap if is_master else plan.workers[0].daemon_heap
        for daemon in _BY_HAND[is_master]:
            options = f"--env=HADOOP_OPTS=-Xmx{heap}m"
            container = str(cluster.nodes[name].container)
            docker("exec", "--detach", options, container, enter, *daemon.split())

    master = ("exec", str(cluster.nodes[cluster.master].container), enter)
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(start, cluster.nodes))
        docker(*master, "hdfs", "namenode", "-format", "-nonInteractive")
        list(pool.map(launch, cluster.nodes))
    if problems := json.loads(docker(*master, *node_program("health", 600)))["problems"]:
        sys.exit(f"The cluster that was started by hand is not healthy: {problems}")


def provisioning(repeats: int) -> None:
    up = partial(lab, "up", "--nodes", 20, "--memory", "1g")
    with own_cluster():
        lab("up")  # builds the image
    rounds = []
    print_header("First `up`", "Second `up`", "By hand", "Idle memory")
    for _ in range(repeats):
        with own_cluster() as state, tempfile.TemporaryDirectory() as configurations:
            first, second = timed(up), timed(up)
            cluster = Manifest.require(state)
            memory = idle_gigabytes(cluster)
            for name, node in cluster.nodes.items():
                (saved := Path(configurations, name)).mkdir()
                for folder in ("conf", "programs"):
                    docker("cp", f"{node.container}:{cluster.prefix}/{folder}", str(saved))
                (saved / "conf" / "client.options").write_text("\n")
            image = docker("inspect", "--format={{.Image}}", str(node.container)).strip()
            lab("down", "--wipe", "--yes")
            by_hand = timed(partial(start_by_hand, cluster, image, Path(configurations)))
        print_row(*(f"{seconds:.0f} s" for seconds in (first, second, by_hand)), f"{memory:.2f} GB")
        rounds.append((first / by_hand, second / first, memory))
    print()
    start, again, memory = map(statistics.median, zip(*rounds, strict=True))
    print_verdict("20 containers to healthy, over by hand", f"{start:.2f}", "at most 1", start <= 1)
    print_verdict("A second `up`, over the first", f"{again:.2f}", "at most 0.5", again <= 0.5)
    print_verdict("Idle memory of 20 nodes", f"{memory:.2f} GB", "under 5 GB", memory < 5)


def job_overhead(repeats: int) -> None:
    with own_cluster() as state:
        lab("up")
        cluster = Manifest.require(state)
        with open_workspace(cluster), Remote(cluster, cluster.master) as master:
            script = master.install_script(Path(__file__).with_name("cluster_job.py"))
            pairs = json.loads(master.output(*script, str(repeats + 1)))[1:]
    print_header("Our job", "Bare streaming job")
    for pair in pairs:
        print_row(*(f"{seconds:.1f} s" for seconds in pair))
    print()
    ours, bare = map(statistics.median, zip(*pairs, strict=True))
    ratio = ours / bare
    print_verdict(
        "A tiny job on YARN, over a bare one", f"{ratio:.2f}", "at most 1.3", ratio <= 1.3
    )


def submit(repeats: int) -> None:
    def calls(data: Layouts, output: Path) -> Calls:
        return {
            f"submit {words}": lambda words=words: partial(
                lab,
                "submit",
                *words.split(),
                data.path,
                "--min-support",
                data.support,
                "-o",
                output,
            )
            for words in _SUBMITTED
        }

    with own_cluster() as state:
        lab("up")
        print_header("Call", *(f"{size:,} baskets" for size in SIZES), "Growth")
        output = state.folder / "out.parquet"
        print_times([calls(Layouts(size), output) for size in SIZES], "", repeats)


SECTIONS = {"provisioning": provisioning, "job-overhead": job_overhead, "submit": submit}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--repeats", default=3, type=click.IntRange(1), help="Rounds of each measurement.")
def main(sections: tuple[str, ...], repeats: int) -> None:
    """Times the cluster against its targets. `provisioning` needs 22.25 GiB in Docker."""
    for name in ("NODES", "MEMORY", "INVENTORY"):
        os.environ.pop(name, None)
    for name in sections or SECTIONS:
        print(f"\n## {name}", flush=True)
        SECTIONS[name](repeats)


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.cluster")
