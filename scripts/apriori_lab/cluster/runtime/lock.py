"""`python -m apriori_lab.cluster.runtime.lock` resolves versions.yml into pins.json."""

import json

from jgo.maven import Dependency
from pooch import file_hash

from apriori_lab.cluster.runtime import conda, hadoop
from apriori_lab.cluster.runtime.pins import PINS, versions

_ONLY_FOR_TESTS = ("junit", "org.hamcrest")


def pin_conda(program: str, platform: str) -> list[str]:
    return sorted(
        f"{r.name.normalized}[version='=={r.version}',build={r.build},"
        f"sha256={(r.sha256 or b'').hex()}]"
        for r in conda.solve(program, [conda.newest(program)], platform)
    )


def pin_jars(version: str, modules: list[str]) -> dict[str, str]:
    wanted = [Dependency(hadoop.artifact(f"org.apache.hadoop:{m}:{version}")) for m in modules]
    direct, indirect = hadoop.maven().resolver.resolve(wanted)
    coordinates = {
        f"{jar.groupId}:{jar.artifactId}:{jar.version}"
        for jar in direct + indirect
        if jar.scope in (None, "compile", "runtime") and jar.groupId not in _ONLY_FOR_TESTS
    }
    coordinates.add(f"org.apache.hadoop:hadoop-hdfs:{version}:tests")
    return {name: file_hash(hadoop.artifact(name).resolve()) for name in sorted(coordinates)}


if __name__ == "__main__":
    chosen = versions()
    pins = {
        "conda": {
            platform: {program: pin_conda(program, platform) for program in conda.PROGRAMS}
            for platform in chosen["pinned_platforms"]
        },
        "jars": pin_jars(chosen["hadoop"], chosen["hadoop_modules"]),
    }
    PINS.write_text(json.dumps(pins, indent=2) + "\n")
