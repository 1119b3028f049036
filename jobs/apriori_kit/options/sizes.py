"""Amounts of memory: reading them, printing them, and how much this machine has."""

import functools
import re
from pathlib import Path

lazy import psutil

from apriori_kit.errors import InputError

MIB = 1 << 20
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def parse_size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *([kmgt])(?:i?b)?", text.strip().lower())
    if not match:
        raise InputError(f"{text!r} is not an amount of memory. Write it as 512m or 8g.")
    return int(float(match[1]) * 1024 ** ("kmgt".index(match[2]) + 1))


def format_size(size: float) -> str:
    return f"{size / 1024 / MIB:,.1f} GiB" if size >= 1024 * MIB else f"{size / MIB:,.0f} MiB"


@functools.cache
def machine_memory() -> int:
    """The machine's memory, or the container's limit where that is lower."""
    limits = [path.read_text().strip() for path in map(Path, _CGROUP_LIMITS) if path.is_file()]
    return min([psutil.virtual_memory().total, *map(int, filter(str.isdigit, limits))])
