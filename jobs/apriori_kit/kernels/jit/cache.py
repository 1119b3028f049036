"""Keeps compiled kernels on disk, and fills that cache once for an install.

Each kernel is one file that starts with a checksum, and a damaged one is compiled again. Numba's
own cache has no checksums, so it would run damaged machine code.
"""

import functools
import hashlib
import logging
import os
import re
import shutil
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
from apriori_kit.kernels.jit.numba_internals import checks_bounds

log = logging.getLogger(__name__)

_PACKAGE = "apriori_kit.kernels"
_SOURCES = Path(__file__).parents[1]
_LONGEST_TO_COMPILE = f"{_PACKAGE}.search.loop"
_MOST_PROCESSES = 4
_CHECKSUM_BYTES = hashlib.sha256().digest_size


@functools.cache
def cache_folder() -> Path:
    """Returns the cache's folder, or a temporary one if that is not writable."""
    root = os.environ.get("APRIORI_KIT_CACHE") or platformdirs.user_cache_dir("apriori-kit")
    folder = Path(root, f"kernels-{numba.__version__}{'-checked' * checks_bounds()}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        log.warning("Cannot keep compiled kernels in %s. Set APRIORI_KIT_CACHE.", root)
        folder = Path(tempfile.mkdtemp(prefix="apriori-kit-"), folder.name)
        folder.mkdir()
    return folder


def file_for(kernel: Callable[..., Any], target: str) -> Path:
    """Returns a kernel's file, whose name depends on the CPU, on Python and on the sources."""
    made_from = f"{target} {sys.implementation.cache_tag} {_source_digest(kernel.__module__)}"
    return (
        cache_folder() / f"{kernel.__name__}-{hashlib.sha256(made_from.encode()).hexdigest()[:20]}"
    )


def read(file: Path) -> bytes | None:
    """Returns a compiled kernel, or None if its file is missing, unreadable or damaged."""
    try:
        content = file.read_bytes() if file.is_file() else b""
    except OSError:
        return None
    checksum, compiled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return compiled if checksum == _checksum(file, compiled) else None


def write(file: Path, compiled: bytes) -> None:
    """Replaces whatever is at `file`. A failure is ignored, since the kernel is in memory."""
    draft = file.with_suffix(f".{os.getpid()}.partial")
    with suppress(OSError):
        try:
            draft.write_bytes(_checksum(file, compiled) + compiled)
            if file.is_dir(follow_symlinks=False):
                shutil.rmtree(file)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def kernel_modules() -> list[str]:
    """Returns the names of the modules that define kernels, without importing them."""
    paths = (path for path in _SOURCES.rglob("*.py") if b"\n@kernel" in path.read_bytes())
    names = (path.relative_to(_SOURCES).with_suffix("").parts for path in paths)
    return sorted(".".join((_PACKAGE, *name)) for name in names)


@functools.cache
def compile_all() -> None:
    """Compiles every kernel that the cache lacks, in several processes.

    A failure here is ignored. Whatever is still missing is compiled where it is called, and an
    error in a kernel shows there.
    """
    log.warning("Compiling kernels for this machine. That happens once, and takes about 20 s.")
    modules = [name for name in kernel_modules() if name != _LONGEST_TO_COMPILE]
    others = max(1, min(usable_cores(), _MOST_PROCESSES) - 1)
    groups = [[_LONGEST_TO_COMPILE], *(modules[start::others] for start in range(others))]
    environment = os.environ | {
        "APRIORI_KIT_CACHE": str(cache_folder().parent),
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    with suppress(OSError), FileLock(cache_folder() / "lock"), ExitStack() as stack:
        commands = ([sys.executable, "-P", "-m", _PACKAGE, *group] for group in groups)
        processes = []
        for command in commands:
            process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        for process in processes:
            process.wait()


def _checksum(file: Path, compiled: bytes) -> bytes:
    """The checksum covers the file's name, so one kernel's code never runs in another's place."""
    return hashlib.sha256(file.name.encode() + compiled).digest()


@functools.cache
def _source_digest(module: str) -> str:
    """Hashes a module, and the kernel modules that it imports names from."""
    path = _SOURCES.joinpath(*module.removeprefix(f"{_PACKAGE}.").split("."))
    if path.is_dir():
        return ""
    source = path.with_suffix(".py").read_text(encoding="utf-8")
    imported = re.findall(rf"^from ({_PACKAGE}\.[\w.]+) import", source, re.MULTILINE)
    return hashlib.sha256("".join([source, *map(_source_digest, imported)]).encode()).hexdigest()
