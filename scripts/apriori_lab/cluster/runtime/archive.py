"""Builds the runtime as one tar file, on the operator's machine, for the nodes' platform."""

import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from filelock import FileLock
from uv import find_uv_bin

from apriori_kit.errors import RunError
from apriori_kit.storage.files import replacing
from apriori_lab.cluster.runtime import conda, hadoop, pins
from apriori_lab.places import cache_folder

_UNUSED = re.compile(
    r"^\.(/spark-java(/lib/jvm)?)?/(include|man|conda-meta|jmods|(lib/)?src\.zip)$"
    r"|/(__pycache__|tests|idle_test)$|/pyarrow/include$"
)


def fetch_archive(architecture: str) -> Path:
    archive = cache_folder() / f"runtime-{architecture}-{pins.runtime_id(architecture)}.tar"
    archive.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(archive.with_name("runtime.lock")):
        if not archive.exists():
            for older in archive.parent.glob(f"runtime-{architecture}-*.tar"):
                older.unlink()
            with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
                tree = Path(scratch, "runtime")
                _assemble(tree, architecture)
                with (
                    replacing(archive) as file,
                    tarfile.open(fileobj=file, mode="w", format=tarfile.GNU_FORMAT) as tar,
                ):
                    tar.add(tree, ".", filter=_normalize)
    return archive


def _assemble(tree: Path, architecture: str) -> None:
    # The paths that conda writes into files are never read, so the tree runs under any prefix.
    platform, runs_at = pins.ARCHITECTURES[architecture], Path("/opt/apriori/runtime")
    conda.install(["hadoop_java", "python"], platform=platform, into=tree, runs_at=runs_at)
    conda.install(
        ["spark_java"], platform=platform, into=tree / "spark-java", runs_at=runs_at / "spark-java"
    )
    hadoop.install(tree / "hadoop")
    python, glibc = pins.versions()["python"], pins.OLDEST_GLIBC.replace(".", "_")
    packages = tree / "lib" / f"python{python}" / "site-packages"
    installed = subprocess.run(
        [
            *(find_uv_bin(), "pip", "install", "--quiet", "--no-config", "--require-hashes"),
            *("--python", sys.executable, "--python-version", python),
            *("--python-platform", f"{architecture}-manylinux_{glibc}"),
            *("--target", packages, "--requirement", pins.PYTHON_PACKAGES),
        ],
        env={"UV_SYSTEM_CERTS": "1", **os.environ},
        capture_output=True,
        text=True,
    )
    if installed.returncode:
        raise RunError(f"Could not fetch the nodes' Python packages: {installed.stderr.strip()}")
    # These links let the configuration name both folders without Python's version.
    (tree / "packages").symlink_to(packages.relative_to(tree))
    (tree / "spark").symlink_to("packages/pyspark")


def _normalize(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    if _UNUSED.search(member.name):
        return None
    member.uid = member.gid = 0
    member.uname = member.gname = "root"
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member
