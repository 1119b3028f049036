"""check_make_variables.py WORD...: refuses a variable on make's command line that nothing reads.

Each word is a target, or a variable's name followed by `=`. It runs on Python 3.9 or later.
"""

import difflib
import sys
from collections.abc import Sequence

CLUSTER_TARGETS = ("cluster-up", "cluster-status", "cluster-down", "run-experiments")
EXPERIMENT_VARIABLES = (
    *("SUITE", "RESULTS", "FIGURES", "SCALE"),
    *("ENGINE", "REPEATS", "TIME_OUT", "LABEL", "CPUS"),
)
# The targets that read each of the kit's variables.
TARGETS = {
    "CLUSTER": CLUSTER_TARGETS,
    "BASE_IMAGE": ("cluster-up", "test", "bench-cluster"),
    "DATA": ("run-experiments", "bench", "bench-cluster", "check", "test"),
    "REQUIRE_CLUSTER": ("test",),
    **dict.fromkeys(("NODES", "MEMORY", "INVENTORY"), ("cluster-up",)),
    **dict.fromkeys(EXPERIMENT_VARIABLES, ("run-experiments",)),
}
# The Makefile, or a program that any target may run, reads these.
GENERAL = (
    *("PYTHON", "BIN", "SHELL", "PATH", "HOME", "TMPDIR", "LANG", "CI", "JAVA_HOME"),
    *("APRIORI_KIT_CACHE", "APRIORI_LAB_STATE", "REQUESTS_CA_BUNDLE"),
)
GENERAL_PREFIXES = (
    *("ANSIBLE_", "AWS_", "DOCKER_", "HADOOP_", "LC_", "NUMBA_", "PIP_"),
    *("PYSPARK_", "PYTEST_", "PYTHON", "SPARK_", "SSH_", "SSL_", "UV_", "XDG_"),
)


def is_general(name: str) -> bool:
    is_proxy = name.upper().endswith("_PROXY")
    return name in GENERAL or name.startswith(GENERAL_PREFIXES) or is_proxy


def refusal(name: str, targets: Sequence[str]) -> str:
    """Why a variable would have no effect on the targets, or "" if it has one."""
    if name in TARGETS:
        if set(targets) & set(TARGETS[name]):
            return ""
        given, reader = " ".join(targets), TARGETS[name][0]
        return f"`make {given}` does not read {name}. Give it to `make {reader}`."
    if is_general(name):
        return ""
    close = difflib.get_close_matches(name.upper(), [*TARGETS, *GENERAL], 1)
    if close:
        return f"make was given {name}, and there is no such variable. Did you mean {close[0]}?"
    known = ", ".join(each for each in TARGETS if set(targets) & set(TARGETS[each]))
    return (
        f"make was given {name}, and there is no such variable. Choose from {known or 'PYTHON'}.\n"
        f"To pass it to another program, set it in the environment: {name}=... make ..."
    )


if __name__ == "__main__":
    goals = [word for word in sys.argv[1:] if not word.endswith("=")]
    names = sorted(word[:-1] for word in sys.argv[1:] if word.endswith("="))
    refusals = [text for text in (refusal(name, goals) for name in names) if text]
    if refusals:
        print("\n".join(refusals), file=sys.stderr)
        sys.exit(2)
