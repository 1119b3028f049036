"""firewall ACTION FOLDER TABLE: on a machine, as root, keeps the cluster's ports closed.

run USER COMMAND...  runs the daemons' supervisor as USER, only while the rules are in force.
check                prints whether the rules are in force, as JSON.

FOLDER/firewall.rules has the rules, and they are loaded into two tables. Either closes the ports.
TABLE outlives this program. TABLE_owned belongs to a child process, so nothing else can flush it,
but it needs Linux 5.13. Where both are gone, the daemons are killed until the rules are back.

This file runs as a script without site-packages, because the service user can write to those.
"""

import ctypes
import json
import os
import pwd
import re
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

NETLINK_NETFILTER, NFTABLES_EVENTS = 12, 1 << 6
PR_SET_CHILD_SUBREAPER = 36
SECONDS_TO_LOAD = 3
SEARCH_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def nft(*arguments: str, script: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(["nft", *arguments], input=script, capture_output=True, text=True)


def list_table(table: str) -> str:
    """A table's rules, or "" if it does not exist. The changing elements of sets are left out."""
    return re.sub(r"\s*elements = \{[^}]*\}", "", nft("list", "table", "inet", table).stdout)


class Firewall:
    def __init__(self, folder: Path, table: str) -> None:
        self.folder = folder
        self._rules_file, self._record = folder / "firewall.rules", folder / "firewall.loaded"
        self._table, self._owned_table = table, f"{table}_owned"
        self._rules = ""
        self._listings: dict[str, str] = {}  # How each table looked when it was loaded.
        self._owner: subprocess.Popen[str] | None = None

    def intact_tables(self) -> set[str]:
        return {table for table, loaded in self._listings.items() if list_table(table) == loaded}

    def is_in_force(self) -> bool:
        """Whether a table has the rules that `run` last loaded, and those are the current ones."""
        with suppress(FileNotFoundError):
            self._rules, self._listings = json.loads(self._record.read_text())
        return self._rules == self._rules_file.read_text() and bool(self.intact_tables())

    def repair(self, intact: set[str]) -> None:
        """Loads the tables that are not intact, or both if the rules have changed."""
        if (rules := self._rules_file.read_text()) != self._rules:
            self._rules, intact = rules, set()
        elif intact == self._listings.keys():
            return
        if self._table not in intact:
            self._load_table()
        if self._owned_table not in intact:
            self._load_owned_table()
        draft = self._record.with_suffix(".partial")
        draft.write_text(json.dumps([self._rules, self._listings]))
        draft.replace(self._record)

    def _load_table(self) -> None:
        """One transaction replaces the table, so the ports stay closed meanwhile."""
        table = f"table inet {self._table}"
        loaded = nft("-f", "-", script=f"{table}\ndelete {table}\n{table} {{\n{self._rules}\n}}\n")
        if loaded.returncode:
            sys.exit(f"nft cannot load {self._rules_file}: {loaded.stderr.strip()}")
        # If the table is flushed before it is listed, the next check must fail.
        self._listings[self._table] = list_table(self._table) or "lost"

    def _load_owned_table(self) -> None:
        if self._owner:
            self._owner.communicate()
        self._owner = None
        self._listings.pop(self._owned_table, None)
        start = f"add table inet {self._owned_table} {{ flags owner;"
        if nft("--check", f"{start} }}").returncode:
            return  # The kernel or nft is too old.
        # The table lasts as long as this nft, which reads one-line commands until its input ends.
        self._owner = subprocess.Popen(
            ["nft", "--interactive"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
        )
        rules = "; ".join(self._rules.splitlines())
        print(f"{start} {rules}; }}", file=self._owner.stdin, flush=True)
        deadline = time.monotonic() + SECONDS_TO_LOAD
        while not (listing := list_table(self._owned_table)) and time.monotonic() < deadline:
            time.sleep(0.02)
        if listing:
            self._listings[self._owned_table] = listing

    def has_lost_owner(self) -> bool:
        """The kernel reports no change when it drops a table whose owner has ended."""
        return self._owner is not None and self._owner.poll() is not None

    @property
    def owner_pid(self) -> int | None:
        return self._owner.pid if self._owner else None


def descendants() -> set[int]:
    """The processes that this one started, directly or not, and that have not ended."""
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent, *_ = stat.read_bytes().rpartition(b")")[2].split()
            if state != b"Z":
                children.setdefault(int(parent), []).append(int(stat.parent.name))
    found = [os.getpid()]
    for process in found:
        found += children.get(process, [])
    return set(found[1:])


def jvms_under(folder: Path) -> set[int]:
    """The JVMs of this installation. A Spark driver or history server starts outside the unit."""
    found, installation = set(), folder.resolve()
    for link in Path("/proc").glob("[0-9]*/exe"):
        with suppress(OSError):
            if (program := link.readlink()).name == "java" and program.is_relative_to(installation):
                found.add(int(link.parent.name))
    return found


def kill_daemons(firewall: Firewall) -> None:
    while processes := (descendants() - {firewall.owner_pid}) | jvms_under(firewall.folder):
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)


def reap_orphans(supervisor: subprocess.Popen[bytes]) -> None:
    while (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)) is not None:
        if ended.si_pid == supervisor.pid:
            return
        os.waitpid(ended.si_pid, 0)


def wait_for_change(events: socket.socket) -> bool:
    """True as soon as any of the machine's nftables rules change, and False after a second."""
    if changed := bool(select.select([events], [], [], 1)[0]):
        with suppress(OSError):  # This ends when no event is left.
            while events.recv(2**16):
                pass
    return changed


def run(firewall: Firewall, user: str, *command: str) -> int:
    # A task whose parent has ended stays a descendant of this process, so it can be killed too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    events = socket.socket(
        socket.AF_NETLINK, socket.SOCK_RAW | socket.SOCK_NONBLOCK, NETLINK_NETFILTER
    )
    events.bind((0, NFTABLES_EVENTS))
    account = pwd.getpwnam(user)
    supervisor: subprocess.Popen[bytes] | None = None
    is_stopping = False

    def stop(*_: object) -> None:
        nonlocal is_stopping
        is_stopping = True

    signal.signal(signal.SIGTERM, stop)
    try:
        intact: set[str] = set()
        while True:
            if supervisor and not intact:
                kill_daemons(firewall)
                supervisor.wait()
                supervisor = None
                print("The firewall's rules were removed, so the daemons were killed.", flush=True)
            firewall.repair(intact)
            if supervisor:
                if is_stopping:
                    supervisor.terminate()
                reap_orphans(supervisor)
                if supervisor.poll() is not None:
                    return 0 if is_stopping else 1
            elif is_stopping:
                return 0
            elif intact:
                supervisor = subprocess.Popen(
                    command,
                    user=account.pw_uid,
                    group=account.pw_gid,
                    extra_groups=os.getgrouplist(user, account.pw_gid),
                    env=os.environ | {"HOME": account.pw_dir, "USER": user, "LOGNAME": user},
                )
            if wait_for_change(events) or firewall.has_lost_owner():
                intact = firewall.intact_tables()
    finally:
        kill_daemons(firewall)


def check(firewall: Firewall) -> int:
    """Waits a little for the rules, since `run` may be about to load new ones."""
    deadline = time.monotonic() + SECONDS_TO_LOAD
    while not (in_force := firewall.is_in_force()) and time.monotonic() < deadline:
        time.sleep(0.2)
    print(json.dumps(in_force))
    return 0


if __name__ == "__main__":
    os.environ["PATH"] = SEARCH_PATH
    action, folder, table, *arguments = sys.argv[1:]
    chosen = Firewall(Path(folder), table)
    sys.exit(run(chosen, *arguments) if action == "run" else check(chosen))
