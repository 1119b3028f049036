"""No series of `up`, `scale`, Ctrl-C and killed containers loses a block."""

import os
import random
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest

from support.harness import docker, wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

SEED = int(os.environ.get("SERIES_SEED", "14"))
STEPS = 10
FAULTS = ["none", "ctrl-c", "kill -9", "dead before", "dead during"]
# The lines that `scale` and `up` print as they start their steps.
SHRINKING = ["Moving HDFS's", "Stopping those", "Checking that HDFS", "Erasing"]
PROVISIONING = ["Create a network", "Measure Docker's", "Write the config", "Start the daemons"]


class Files:
    """Files in HDFS, with their checksums. Most have one copy, so any lost block shows."""

    def __init__(self, cluster):
        self._cluster, self._checksums = cluster, {}

    def add(self, copies=1):
        name = f"file-{len(self._checksums)}"
        self._checksums[name] = self._cluster.store(name, copies, mebibytes=8)

    def check(self):
        read = 'cd "$(mktemp -d)"; hdfs dfs -get /file-* .; for f; do sha256sum < $f; rm $f; done'
        found = self._cluster.shell("sh", "-ec", read, "sh", *self._checksums)
        assert found == "".join(self._checksums.values())


@pytest.fixture(scope="module")
def files(lab):
    lab.run("up", "--memory", "3g")
    made = Files(lab)
    made.add(copies=2)
    made.add()
    return made


def interrupt(lab, arguments, *, at, delay=0.0, how=signal.SIGINT):
    """Signals a command's process group, as a terminal does, soon after it has printed `at`."""
    with lab.start(*arguments, start_new_session=True) as process:
        assert any(at in line for line in process.stderr)
        with suppress(subprocess.TimeoutExpired):
            process.wait(delay)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, how)
        said = process.stderr.read()
    assert "Traceback" not in said
    return process.returncode


def count_volumes(lab):
    return len(docker("volume", "ls", "--quiet", f"--filter=name={lab.name}").split())


def test_the_series_that_once_lost_blocks(lab, files):
    addresses = lab.addresses()
    assert interrupt(lab, ["up", "--nodes", 5, "--memory", "2g"], at="Remove the containers")
    for step in (["up"], ["scale", 5], ["scale", 2]):
        lab.run(*step)
        now = lab.addresses()
        assert all(now[node] == addresses[node] for node in now.keys() & addresses.keys())
        files.check()
        files.add()
    assert count_volumes(lab) == 2


def test_a_worker_that_hdfs_still_needs_is_brought_back(lab, files, tmp_path, monkeypatch):
    """The worker that stays loses its blocks after HDFS has called the other decommissioned."""
    lab.run("scale", 3)
    lab.shell("hdfs", "dfs", "-setrep", "-w", "2", "/")
    real = shutil.which("docker")
    lose = "supervisorctl stop datanode; find datanode -name blk_* -delete; start-daemons"
    on_worker = f"{real} exec {lab.container('worker-01')} /opt/apriori/bin/apriori-env sh -c"
    (tmp_path / "docker").write_text(
        f'#!/bin/sh\n[ "$1" != stop ] || {on_worker} "{lose}" >&2\nexec {real} "$@"\n'
    )
    (tmp_path / "docker").chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setitem(lab.environment, "PATH", f"{tmp_path}:{os.environ['PATH']}")
        said = lab.run("scale", 2, code=1).stderr
    assert "HDFS cannot find every block" in said
    assert "nothing was erased" in said
    assert "worker-02" in wait_for(lambda: (s := lab.status())["healthy"] and s["nodes"])
    files.check()


def test_a_dead_worker_with_the_only_copy_is_not_erased(lab, files):
    lab.run("scale", 3)
    files.add()
    files.add()
    docker("kill", lab.container("worker-02"))
    assert "nothing was erased" in lab.run("scale", 2, code=1).stderr
    lab.run("up")
    files.check()


@pytest.mark.parametrize(
    ("step", "how"),
    [
        *((step, signal.SIGINT) for step in SHRINKING[:3]),
        *((step, signal.SIGKILL) for step in SHRINKING[2:]),
    ],
)
def test_a_shrink_may_be_interrupted_at_each_step(lab, files, step, how):
    if len(lab.manifest["nodes"]) != 3:
        lab.run("scale", 3)
    files.add()
    assert interrupt(lab, ["scale", 2], at=step, delay=2 * (step != "Erasing"), how=how)
    lab.run("up")
    files.check()
    assert count_volumes(lab) == len(lab.manifest["nodes"])


def test_a_random_series(lab, files):
    choose = random.Random(SEED)
    for fault in choose.sample(FAULTS * (STEPS // len(FAULTS)), STEPS):
        nodes = list(lab.manifest["nodes"])
        size = choose.choice([n for n in range(2, 6) if n != len(nodes)])
        resize = ["up", "--memory", choose.choice(["2g", "1536m"])]
        command = choose.choice([["scale", size], ["scale", size], resize])
        is_shrink = command[0] == "scale" and size < len(nodes)
        at, delay = choose.choice(SHRINKING if is_shrink else PROVISIONING), choose.uniform(0, 3)
        victim = lab.container(choose.choice(nodes))
        print(f"{len(nodes)} nodes: {command}, fault: {fault}, {at!r} + {delay:.1f} s, {victim}")

        if fault == "none":
            lab.run(*command)
        elif fault == "dead before":
            docker("kill", victim)
            lab.run(*command, code=None)
        elif fault == "dead during":
            with lab.start(*command) as process:
                assert any(at in line for line in process.stderr)
                subprocess.run(["docker", "kill", victim], capture_output=True)
                process.communicate()
        else:
            how = signal.SIGINT if fault == "ctrl-c" else signal.SIGKILL
            interrupt(lab, command, at=at, delay=delay, how=how)
        if fault != "none":
            lab.run("up")
        files.check()
        files.add(copies=choose.choice([1, 1, 2]))
