"""Keeps compiled kernels on disk, and fills that cache once for an install.

Each kernel is one file that starts with a checksum. Numba's own cache has none, so it would run
damaged machine code.
"""

import functools
import hashlib
import logging
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
lazy from filelock import FileLock

from apriori_kit.concurrency.parallel import usable_cores

log = logging.getLogger(__name__)

_PACKAGE = "apriori_kit.kernels"
_SOURCES = Path(__file__).parents[1]
_LONGEST_TO_COMPILE = f"{_PACKAGE}.search.loop"
_MOST_PROCESSES = 4
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@functools.cache
def cache_folder() -> Path:
    """Falls back to a temporary folder, because Spark's tasks may have no home."""
    root = os.environ.get("APRIORI_KIT_CACHE") or platformdirs.user_cache_dir("apriori-kit")
    folder = Path(root, f"kernels-{numba.__version__}{'-checked' * bool(numba.config.BOUNDSCHECK)}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        log.warning("Cannot keep compiled kernels in %s. Set APRIORI_KIT_CACHE.", root)
        folder = Path(tempfile.mkdtemp(prefix="apriori-kit-"), folder.name)
        folder.mkdir()
    return folder


def file_for(kernel: Callable[..., Any], target: str) -> Path:
    """The name depends on the CPU, on Python, and on every source that the kernel is made from."""
    made_from = f"{target} {sys.implementation.cache_tag} {_source_digest(kernel.__module__)}"
    return (
        cache_folder() / f"{kernel.__name__}-{hashlib.sha256(made_from.encode()).hexdigest()[:20]}"
    )


def read(file: Path) -> bytes | None:
    """The compiled kernel, or None if its file is missing, unreadable or damaged."""
    try:
        content = file.read_bytes()
    except OSError:
        return None
    checksum, compiled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return compiled if checksum == _checksum(file, compiled) else None


def write(file: Path, compiled: bytes) -> None:
    """A failure is passed over, since the kernel is in memory and can be compiled again."""
    draft = file.with_suffix(f".{os.getpid()}.partial")
    with suppress(OSError):
        try:
            draft.write_bytes(_checksum(file, compiled) + compiled)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def kernel_modules() -> list[str]:
    paths = (path for path in _SOURCES.rglob("*.py") if b"\n@kernel" in path.read_bytes())
    names = (path.relative_to(_SOURCES).with_suffix("").parts for path in paths)
    return sorted(".".join((_PACKAGE, *name)) for name in names)


@functools.cache
def compile_all() -> None:
    """Compiles on several cores. A kernel that this leaves out is compiled where it is called."""
    log.warning("Compiling kernels for this machine. That happens once, and takes about 20 s.")
    modules = [name for name in kernel_modules() if name != _LONGEST_TO_COMPILE]
    others = max(1, min(usable_cores(), _MOST_PROCESSES) - 1)
    shares = [[_LONGEST_TO_COMPILE], *(modules[start::others] for start in range(others))]
    environment = os.environ | {
        "APRIORI_KIT_CACHE": str(cache_folder().parent),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    with FileLock(cache_folder() / "lock"), ExitStack() as stack:
        commands = ([sys.executable, "-P", "-m", _PACKAGE, *share] for share in shares)
        processes = [
            subprocess.Popen(c, env=environment, stderr=subprocess.DEVNULL) for c in commands
        ]
        for process in processes:
            stack.enter_context(process)
            stack.callback(process.kill)
        for process in processes:
            process.wait()


def _checksum(file: Path, compiled: bytes) -> bytes:
    """It covers the name too, so that one kernel's code is never run in the place of another's."""
    return hashlib.sha256(file.name.encode() + compiled).digest()


@functools.cache
def _source_digest(module: str) -> str:
    """A hash of the module, and of the kernel modules that it imports names from."""
    path = _SOURCES.joinpath(*module.removeprefix(f"{_PACKAGE}.").split("."))
    if path.is_dir():
        return ""
    source = path.with_suffix(".py").read_text(encoding="utf-8")
    imported = re.findall(rf"^from ({_PACKAGE}\.[\w.]+) import", source, re.MULTILINE)
    return hashlib.sha256("".join([source, *map(_source_digest, imported)]).encode()).hexdigest()
