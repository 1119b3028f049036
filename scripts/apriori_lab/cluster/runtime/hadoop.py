"""A Hadoop installation, put together from its Maven artifacts."""

import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from jgo.maven import MavenContext
from pooch import file_hash

from apriori_kit.errors import RunError
from apriori_lab.cluster.runtime.pins import pins
from apriori_lab.places import cache_folder

# These jars are programs for `hadoop jar`, and stay off the class path.
_TOOLS = ("hadoop-streaming", "hadoop-mapreduce-examples")


def maven() -> Any:
    return MavenContext(repo_cache=cache_folder() / "maven", timeout=60)


def artifact(coordinate: str) -> Any:
    """The jar called group:name:version[:classifier]."""
    group, name, version, *classifier = coordinate.split(":")
    return maven().project(group, name).at_version(version).artifact(*classifier)


def fetch(coordinate: str, expected: str) -> Path:
    jar = artifact(coordinate)
    # An interrupted download leaves a part of the file in the cache.
    if jar.cached_path.exists() and file_hash(jar.cached_path) != expected:
        jar.cached_path.unlink()
    try:
        file = Path(jar.resolve())
    except (OSError, RuntimeError) as error:
        raise RunError(
            f"Could not fetch {coordinate} from Maven Central ({type(error).__name__}).\n"
            "Check the network, and set REQUESTS_CA_BUNDLE if a proxy signs its traffic."
        ) from error
    if file_hash(file) != expected:
        raise RunError(f"The download of {coordinate} does not have its pinned SHA-256. Try again.")
    return file


def install(home: Path) -> None:
    jars = pins()["jars"]
    with ThreadPoolExecutor(8) as pool:
        files = list(pool.map(fetch, jars, jars.values()))
    for file in files:
        with zipfile.ZipFile(file) as jar:
            if file.name.endswith("-tests.jar"):
                # The HDFS daemons' web pages are published only here.
                jar.extractall(
                    home / "web", [n for n in jar.namelist() if n.startswith("webapps/")]
                )
            else:
                _store(jar, home / ("tools" if file.name.startswith(_TOOLS) else "lib") / file.name)


def _store(jar: zipfile.ZipFile, target: Path) -> None:
    """Copies a jar without compression, so that each task's JVM starts sooner."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w") as copy:
        for name in dict.fromkeys(jar.namelist()):
            copy.writestr(zipfile.ZipInfo(name), jar.read(name))
