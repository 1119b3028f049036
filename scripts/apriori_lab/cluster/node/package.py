"""package ACTION FOLDER VERSION: keeps a node's copy of the mining library and its kernels.

Python imports the library from FOLDER/current, a link that always names one whole version.
"""

import compileall
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from apriori_lab.cluster.node.daemons import cluster, run

CPU_FIELDS = ("model name", "flags", "CPU part", "Features")
KERNEL_CACHE = "cache"


def describe(folder: Path, version: str) -> None:
    """Prints whether this node has the version, and a name for its model of CPU."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    cpu = "".join(sorted({line for line in lines if line.startswith(CPU_FIELDS)}))
    ready = (folder / "current" / f"{version}.ready").exists()
    print(json.dumps({"ready": ready, "cpu": hashlib.sha256(cpu.encode()).hexdigest()}))


def compile_kernels(folder: Path, version: str) -> None:
    """Reads the library from standard input, and writes its compiled kernels to standard output."""
    with tempfile.TemporaryDirectory(prefix="apriori-kit-") as draft:
        _extract_input(draft)
        cache = Path(draft, KERNEL_CACHE)
        compiled = subprocess.run(
            [sys.executable, "-P", "-m", "apriori_kit.kernels"],
            env=os.environ | {"PYTHONPATH": draft, "APRIORI_KIT_CACHE": str(cache)},
            stdout=subprocess.DEVNULL,
        )
        if compiled.returncode:
            sys.exit("The kernels did not compile.")
        with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
            tar.add(cache, KERNEL_CACHE)


def install(folder: Path, version: str) -> None:
    """Reads the library and its kernels from standard input, and makes them the current ones."""
    package = Path(tempfile.mkdtemp(prefix="package-", dir=folder))
    _extract_input(package)
    compileall.compile_dir(package, quiet=2)
    (package / f"{version}.ready").touch()
    link = package / "link"
    link.symlink_to(package.name)
    link.replace(folder / "current")
    for older in set(folder.glob("package-*")) - {package}:
        shutil.rmtree(older)


def admit(folder: Path, version: str) -> None:
    """On the master, lets YARN use only the workers that are known to have the master's version.

    Standard input lists the workers that have just confirmed it. Prints the excluded workers.
    """
    record = folder / "current" / "workers.json"
    confirmed = set(json.load(sys.stdin)) | set(
        json.loads(record.read_text()) if record.exists() else []
    )
    outdated = sorted(set(cluster()["workers"]) - confirmed)
    exclusions, pending = Path(cluster()["outdated"]), folder / "refresh.pending"
    before = exclusions.read_text().split()
    # If a call is interrupted before YARN has read the new list, the next call finds `pending`.
    if outdated != before or pending.exists():
        pending.touch()
        exclusions.write_text("".join(f"{worker}\n" for worker in outdated))
        run("yarn", "rmadmin", "-refreshNodes")
        pending.unlink()
    draft = record.with_suffix(".partial")
    draft.write_text(json.dumps(sorted(confirmed)))
    draft.replace(record)
    print(json.dumps({"outdated": outdated, "readmitted": sorted(set(before) - set(outdated))}))


def _extract_input(target: Path | str) -> None:
    """Standard input holds one tar file, or several in a row."""
    with tarfile.open(fileobj=io.BytesIO(sys.stdin.buffer.read()), ignore_zeros=True) as tar:
        tar.extractall(target)


if __name__ == "__main__":
    actions = {"describe": describe, "compile": compile_kernels, "install": install, "admit": admit}
    actions[sys.argv[1]](Path(sys.argv[2]), sys.argv[3])
