"""Fetches Java and Python from conda-forge."""

import asyncio
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import rattler
from filelock import FileLock

from apriori_kit.errors import RunError
from apriori_lab.cluster.runtime.pins import OLDEST_GLIBC, pins, versions
from apriori_lab.places import cache_folder, fingerprint

# The conda package of each program that versions.yml names.
PROGRAMS = {"hadoop_java": "openjdk", "spark_java": "openjdk", "python": "python"}
# Where Spark's Java has its JAVA_HOME, within the folder that it is installed in.
SPARK_JAVA_HOME = "lib/jvm"
# Java's other dependencies are for windows, fonts and sound, which Spark does not use.
_HEADLESS_JAVA = {"openjdk", "libcxx", "libgcc", "libstdcxx", "libzlib"}
_OLDEST_SYSTEMS = {
    "linux": {"__unix": "0", "__linux": "4.18", "__glibc": OLDEST_GLIBC},
    "osx": {"__unix": "0", "__osx": "12"},
}


def newest(program: str) -> str:
    return f"{PROGRAMS[program]} {versions()[program]}.*"


def solve(program: str, specs: Sequence[str], platform: str) -> list[rattler.RepoDataRecord]:
    """The packages that a program needs."""
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in _OLDEST_SYSTEMS[platform.split("-")[0]].items()
    ]
    records = asyncio.run(
        rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache_folder() / "conda" / "index"),
            platforms=[rattler.Subdir(platform), rattler.Subdir("noarch")],
            virtual_packages=system,
        )
    )
    return [r for r in records if program == "python" or r.name.normalized in _HEADLESS_JAVA]


def _specs(program: str, platform: str) -> list[str]:
    pinned = pins()["conda"].get(platform)
    return pinned[program] if pinned else [newest(program)]


def install(programs: Sequence[str], *, platform: str, into: Path, runs_at: Path) -> None:
    """Installs some of `PROGRAMS` in one folder. The client checks each package's SHA-256."""
    try:
        records = {
            record.name.normalized: record
            for program in programs
            for record in solve(program, _specs(program, platform), platform)
        }
        asyncio.run(
            rattler.install(
                list(records.values()),
                into,
                cache_dir=cache_folder() / "conda" / "packages",
                platform=rattler.Subdir(platform),
                alternative_target_prefix=runs_at,
                show_progress=False,
            )
        )
    except Exception as error:  # rattler's errors have no common base class.
        cause = str(error).strip().partition("\n")[0]
        raise RunError(
            f"Could not fetch {' and '.join(map(newest, programs))} for {platform} from "
            f"conda-forge: {cause}\n"
            "Check the network, and set SSL_CERT_FILE if a proxy signs its traffic."
        ) from error


def local_java() -> Path:
    """JAVA_HOME for embedded Spark: the nodes' Java for Spark, fetched once for this machine."""
    if os.name != "posix":
        raise RunError("apriori-lab runs on Linux and macOS. On Windows, use WSL.")
    platform = str(rattler.Subdir.current())
    home = cache_folder() / f"java-{fingerprint(platform, *_specs('spark_java', platform))}"
    home.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{home}.lock"):
        if not home.exists():
            with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
                draft = Path(scratch, "java")
                install(["spark_java"], platform=platform, into=draft, runs_at=home)
                draft.rename(home)
    return home / SPARK_JAVA_HOME
