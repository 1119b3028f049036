"""Removes workers from a cluster without losing a block.

The order of the steps is what makes this safe. HDFS copies the leaving workers' blocks, the workers
are stopped, and a restarted NameNode must find every block without them. Only then does the
manifest call them retired, and only retired workers are erased. If the command is killed before
that, they are still members, and the next `up` starts them again.
"""

from dataclasses import replace

import click

from apriori_kit.errors import InputError, RunError
from apriori_lab.cluster.connection import docker
from apriori_lab.cluster.connection.remote import Remote
from apriori_lab.cluster.node import node_program
from apriori_lab.cluster.operations.playbooks import start_machines, stop_machines
from apriori_lab.cluster.operations.status import ask_health
from apriori_lab.cluster.planning.manifest import Manifest, Node
from apriori_lab.cluster.planning.memory import Resources, plan_cluster
from apriori_lab.cluster.planning.state import State

_SECONDS_TO_REJOIN = 90


def retire_workers(state: State, cluster: Manifest, names: list[str]) -> None:
    """Takes workers out of the manifest. If that would lose a block, brings them back instead."""
    leaving = {name: cluster.nodes[name] for name in names}
    smaller = _without(cluster, leaving)
    staying = [smaller.nodes[name].address for name in smaller.workers]
    _drain_step(cluster, "check", *staying)
    try:
        click.echo(f"Moving HDFS's blocks off {', '.join(leaving)}", err=True)
        _drain_step(cluster, "move", len(staying), *(node.address for node in leaving.values()))
        click.echo("Stopping those workers", err=True)
        _stop(cluster, leaving)
        click.echo("Checking that HDFS finds every block without them", err=True)
        _drain_step(cluster, "verify", *staying)
    except KeyboardInterrupt:
        _bring_back(cluster, leaving)
        raise
    except RunError:
        _bring_back(cluster, leaving)
        ask_health(cluster, wait=_SECONDS_TO_REJOIN)
        raise
    smaller.save(state)


def erase_retired(state: State) -> None:
    """Erases the retired workers, also those that an interrupted `scale` left."""
    cluster = Manifest.last(state)
    if not (cluster and cluster.retired):
        return
    click.echo(f"Erasing {', '.join(cluster.retired)}", err=True)
    if cluster.docker_host:
        docker.erase_containers(cluster.name, _containers(cluster.retired))
    elif not stop_machines(cluster, cluster.retired, wipe=True, skip_unreachable=True):
        raise RunError("The workers have left the cluster, but are not erased. Run this again.")
    replace(cluster, retired={}).save(state)


def _without(cluster: Manifest, leaving: dict[str, Node]) -> Manifest:
    """The smaller cluster. One that could not run a job is refused here, before any data moves."""
    nodes = {name: node for name, node in cluster.nodes.items() if name not in leaving}
    master, *workers = (Resources(node.memory, node.cores) for node in nodes.values())
    if not workers:
        raise InputError("No worker would stay to take the data. Add the new ones first.")
    shared = docker.find_engine(cluster.name).resources if cluster.docker_host else None
    plan = plan_cluster(master=master, workers=workers, shared=shared)
    return replace(cluster, nodes=nodes, workers=list(nodes)[1:], plan=plan, retired=leaving)


def _drain_step(cluster: Manifest, *arguments: object) -> None:
    with Remote(cluster, cluster.master) as master:
        if master.run_attached(node_program("drain", *arguments)):
            raise RunError("No worker was removed, and nothing was erased.")


def _stop(cluster: Manifest, workers: dict[str, Node]) -> None:
    if cluster.docker_host:
        docker.stop_containers(cluster.name, _containers(workers))
    elif not stop_machines(cluster, workers, wipe=False, skip_unreachable=True):
        raise RunError("The workers did not stop. No worker was removed, and nothing was erased.")


def _bring_back(cluster: Manifest, workers: dict[str, Node]) -> None:
    click.echo(f"Bringing {', '.join(workers)} back", err=True)
    try:
        if cluster.docker_host:
            docker.start_containers(cluster.name, _containers(workers))
        else:
            start_machines(cluster, workers)
        with Remote(cluster, cluster.master) as master:
            master.output("start-daemons")  # An interrupted restart may have left some stopped.
            master.output(*node_program("drain", "reset"))
    except RunError as error:
        click.echo(f"{str(error).splitlines()[0]}\n`make cluster-up` brings them back.", err=True)


def _containers(nodes: dict[str, Node]) -> list[str]:
    return [str(node.container) for node in nodes.values()]
