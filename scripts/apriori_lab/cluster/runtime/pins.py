"""The runtime's versions, and the exact files that they stand for."""

import functools
import json
from pathlib import Path
from typing import Any

import yaml

from apriori_lab.places import ASSETS, fingerprint

FOLDER = ASSETS / "requirements" / "runtime"
PINS = FOLDER / "pins.json"
PYTHON_PACKAGES = FOLDER / "python.txt"
# Linux's name for each kind of processor, and conda's.
ARCHITECTURES = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
OLDEST_GLIBC = "2.28"


def versions() -> Any:
    return yaml.safe_load((FOLDER / "versions.yml").read_text())


def pins() -> Any:
    return json.loads(PINS.read_text())


@functools.cache
def runtime_id(architecture: str) -> str:
    """Changes with the pins, and with the code that puts the runtime together."""
    return fingerprint(FOLDER, Path(__file__).parent, architecture)
