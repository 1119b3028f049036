"""Checks machines before any change, from what the Ansible module `survey` found on them."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

from apriori_kit.errors import InputError
from apriori_lab.cluster.planning.manifest import Node
from apriori_lab.cluster.planning.memory import SMALLEST_MASTER, SMALLEST_WORKER
from apriori_lab.cluster.planning.ports import RANGE
from apriori_lab.cluster.planning.sizes import GIB, in_words
from apriori_lab.cluster.planning.variables import Host, is_host_name
from apriori_lab.cluster.runtime.pins import ARCHITECTURES, OLDEST_GLIBC

# The disk space for the unpacked runtime, and for its archive while that is copied.
_RUNTIME_DISK = 3 * GIB


def check_machines(cluster: str, hosts: list[Host]) -> dict[str, Node]:
    """Describes every machine, or reports every problem at once."""
    nodes: dict[str, Node] = {}
    problems: list[str] = []
    for host in hosts:
        found: list[str] = []
        survey = host.get("survey")
        try:
            if "architecture" not in survey:
                raise InputError(_why_unreachable(survey))
            found += _check_platform(host, survey, hosts[0].get("survey"))
            found += _check_names(host, survey)
            found += _check_ports(host, survey, cluster)
            found += _check_folders(host, survey, cluster)
            nodes[host.name] = _describe(host, survey, cluster)
            least = SMALLEST_MASTER if host is hosts[0] else SMALLEST_WORKER
            found += _check_memory(nodes[host.name].memory, survey["memory"], least)
        except InputError as error:
            found.append(str(error))
        problems += [f"{host.name}: {problem}" for problem in found]
    for what in ("ip", "address"):
        counts = Counter(getattr(node, what) for node in nodes.values())
        problems += [
            f"{count} hosts go by {value}. List each machine once, under a name of its own."
            for value, count in counts.items()
            if value and count > 1
        ]
    if problems:
        raise InputError(
            "\n  ".join(["The machines are not ready. Nothing was changed.", *problems])
        )
    return nodes


def _describe(host: Host, survey: Any, cluster: str) -> Node:
    memory = host.size("node_memory")
    if memory is None:
        for_the_system = max(GIB // 2, survey["memory"] // 16)
        memory = survey["memory"] - for_the_system
    # A NodeManager goes by the name that its address resolves to, so the others must know that one.
    address = survey["name"]
    if not is_host_name(address or ""):
        address = f"{re.sub('[^a-z0-9]+', '-', host.name.lower()).strip('-')}.{cluster}.apriori"
    ssh = host.get("ssh")
    options = shlex.split(f"{ssh['ssh_common_args'] or ''} {ssh['ssh_extra_args'] or ''}")
    for flag, key in (("-l", "remote_user"), ("-p", "port"), ("-i", "private_key_file")):
        options += [flag, str(ssh[key])] if ssh[key] else []
    return Node(
        address=address,
        memory=memory,
        cores=host.cores(survey["cores"]),
        disks=host.disks,
        ssh_host=ssh["host"],
        ssh_options=options,
        ip=survey["ip"],
        own_user=survey["user_comment"] in (None, f"apriori-kit {cluster}"),
    )


def _why_unreachable(survey: Any) -> str:
    said = str(survey.get("msg", "")).strip()
    if "IDENTIFICATION HAS CHANGED" in said:
        return "Its host key is not the one on record. If it was reinstalled, use `ssh-keygen -R`."
    if "Host key verification failed" in said:
        return "Its host key is not known. Log in once with ssh, and check the key."
    last = said.splitlines()[-1].rstrip(".") if said else "no answer"
    if survey.get("unreachable"):
        return (
            f"SSH cannot reach it: {last.removeprefix('Failed to connect to the host via ssh: ')}."
        )
    return f"Ansible cannot run there: {last}. It needs Python 3.9 or later."


def _check_platform(host: Host, survey: Any, master: Any) -> Iterator[str]:
    architecture = survey["architecture"]
    if architecture not in ARCHITECTURES:
        yield f"Its processor is {architecture}. Use {' or '.join(ARCHITECTURES)}."
    elif architecture != master.get("architecture", architecture):
        yield f"It is {architecture}, and the master {master['architecture']}. Use one kind."
    if _version(survey["glibc"]) < _version(OLDEST_GLIBC):
        yield f"It has {survey['glibc'] or 'no glibc'}. Use glibc {OLDEST_GLIBC} or later."
    if not survey["systemd"]:
        yield "systemd does not run there, and the daemons are started by it."
    if not survey["sudo"]:
        yield "sudo is missing or asks for a password. Let the SSH user use it with NOPASSWD."
    for program in survey["missing"]:
        if program != "nft":
            yield f"It has no {program} command. Install it."
        elif host.firewall:
            yield "It has no nft command, which closes the cluster's ports. Install nftables."


def _check_memory(planned: int, total: int, least: int) -> Iterator[str]:
    if planned > total:
        yield f"Its node_memory is {in_words(planned)}, and it has {in_words(total)}. Lower that."
    elif planned < least:
        yield f"It has {in_words(planned)} of memory for the cluster, and needs {in_words(least)}."


def _check_names(host: Host, survey: Any) -> Iterator[str]:
    if not survey["ip"]:
        given = host.get("node_address") or "The address that SSH came to"
        yield f"{given} is not its IPv4 address on a network. Set node_address to one that is."
    elif (listed := survey["listed_name"]) and not (
        listed == survey["name"] and is_host_name(listed)
    ):
        yield (
            f"/etc/hosts calls {survey['ip']} {listed}, which is no valid host name or resolves "
            "to another address. Correct that line."
        )
    if not survey["knows_itself"]:
        yield f"Its own name, {survey['hostname']}, does not resolve. Add it to /etc/hosts."


def _check_ports(host: Host, survey: Any, cluster: str) -> Iterator[str]:
    first = host.first_port
    installed = survey["folders"][host.text("cluster_prefix")]["cluster"] == cluster
    taken = {port for port, ours in survey["listening"] if not (ours and installed)}
    if busy := sorted(port for port in taken | {survey["ssh_port"]} if 0 <= port - first < RANGE):
        yield (
            f"Port {busy[0]} is in use, and the cluster needs {first} to {first + RANGE - 1}. "
            "Set another cluster_first_port."
        )


def _check_folders(host: Host, survey: Any, cluster: str) -> Iterator[str]:
    """A wipe removes these folders whole, so each must be the cluster's alone."""
    prefix = host.text("cluster_prefix")
    for path in (prefix, *host.disks):
        folder, variable = (
            survey["folders"][path],
            "cluster_prefix" if path == prefix else "node_data",
        )
        needed = host.size("cluster_free_disk") or 0
        if path == prefix:
            needed = 0 if folder["cluster"] else _RUNTIME_DISK
        if folder["cluster"] not in (None, cluster):
            yield f"{path} belongs to the cluster {folder['cluster']}. Set another {variable}."
        elif folder["occupied"] and not folder["cluster"]:
            yield f"{path} is in use, or is a link or a mount point. Give {variable} a new folder."
        elif folder["free"] is None:
            yield f"The folder above {path} does not exist. Make it, or set another {variable}."
        elif folder["free"] < needed:
            yield (
                f"The disk of {path} has {in_words(folder['free'])} free, and needs "
                f"{in_words(needed)}. Make room, or set another {variable}."
            )
    kit, _, owner = (survey["user_comment"] or "").partition(" ")
    if kit == "apriori-kit" and owner != cluster:
        yield f"The service user belongs to the cluster {owner}. Set another cluster_user."


def _version(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]
