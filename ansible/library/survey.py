"""An Ansible module that looks at a machine, and changes nothing. It runs on Python 3.9."""

from __future__ import annotations

import os
import platform
import pwd
import shutil
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: survey
short_description: Report what decides whether a machine can join a cluster
description: Runs as the SSH user, so that a machine without sudo still reports the rest.
options:
  address: {description: Its address in the cluster, or else the one SSH came to., type: str}
  folders: {description: The folders that the cluster would take., type: list, elements: str}
  marker: {description: The file that names the cluster to which a folder belongs., type: str}
  user: {description: The service user., type: str}
"""

EXAMPLES = """
- name: Look at the machines
  survey: {folders: [/opt/apriori], marker: .cluster, user: apriori}
"""

LISTENING = "0A"
SEARCHED = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def own_address(name: str) -> str | None:
    with suppress(OSError), socket.socket() as probe:
        ip = socket.gethostbyname(name)
        probe.bind((ip, 0))
        return None if ip.startswith(("127.", "0.")) else ip
    return None


def names(ip: str | None) -> dict[str, Any]:
    """`name` is what the address resolves to, if that resolves back to it."""
    found: dict[str, Any] = {"hostname": socket.gethostname(), "knows_itself": False, "name": None}
    with suppress(OSError):
        found["knows_itself"] = bool(socket.gethostbyname(found["hostname"]))
    with suppress(OSError):
        name = socket.gethostbyaddr(ip)[0] if ip else None
        found["name"] = name if name and socket.gethostbyname(name) == ip else None
    lines = (line.partition("#")[0].split() for line in Path("/etc/hosts").read_text().splitlines())
    found["listed_name"] = next((line[1] for line in lines if line[1:] and line[0] == ip), None)
    return found


def listening(uid: int | None) -> list[tuple[int, bool]]:
    """Each open port, and whether it is the service user's."""
    tables = [path for path in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if path.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return [(int(r[1].split(":")[1], 16), int(r[7]) == uid) for r in rows if r[3] == LISTENING]


def folder(module: AnsibleModule, path: Path, sudo: list[str]) -> dict[str, Any]:
    owner = module.run_command([*sudo, "cat", str(path / module.params["marker"])])[1].strip()
    there = os.path.lexists(path)
    filled = there and any(module.run_command([*sudo, "ls", "-A", str(path)])[:2])
    free = None
    with suppress(OSError):
        free = shutil.disk_usage(path if there else path.parent).free >> 20
    occupied = filled or os.path.ismount(path) or (there and path.is_symlink())
    return {"cluster": owner or None, "occupied": occupied, "free": free}


def memory() -> int:
    """The machine's memory in MiB, or its limit if the machine is a container."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", file).read_text()))
    return min(limits) >> 20


def main() -> None:
    text = {"type": "str"}
    folders = {"type": "list", "elements": "str"}
    module = AnsibleModule({"address": text, "folders": folders, "marker": text, "user": text})
    *_, ssh_address, ssh_port = f"- 0 {os.environ.get('SSH_CONNECTION', '')}".split()
    ip = own_address(module.params["address"] or ssh_address)
    user = None
    with suppress(KeyError):
        user = pwd.getpwnam(module.params["user"])
    can_sudo = shutil.which("sudo") and module.run_command(["sudo", "-n", "true"])[0] == 0
    sudo = ["sudo", "-n"] if can_sudo else []
    glibc = ""
    with suppress(OSError, ValueError):
        glibc = os.confstr("CS_GNU_LIBC_VERSION") or ""
    module.exit_json(
        architecture=platform.machine(),
        glibc=glibc,
        systemd=Path("/run/systemd/system").is_dir(),
        sudo=bool(sudo),
        missing=[
            n for n in ("bash", "nft", "tar", "useradd") if not shutil.which(n, path=SEARCHED)
        ],
        memory=memory(),
        cores=len(os.sched_getaffinity(0)),
        ip=ip,
        ssh_port=int(ssh_port),
        listening=listening(user.pw_uid if user else None),
        folders={path: folder(module, Path(path), sudo) for path in module.params["folders"]},
        user_comment=user.pw_gecos if user else None,
        **names(ip),
    )


if __name__ == "__main__":
    main()
