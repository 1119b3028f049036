"""Builds the distribution and installs it outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
UV = Path(sys.executable).with_name("uv")


def uv(*arguments):
    subprocess.run(
        [UV, *arguments, "--quiet"], check=True, env={"UV_NATIVE_TLS": "1", **os.environ}
    )


def install(folder, *requirements, version="3.11"):
    """The folder of the installed commands."""
    python = shutil.which(f"python{version}")
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip(f"there is no python{version} on the PATH")
    uv("venv", folder, "--python", python)
    uv("pip", "install", "--python", folder, "--link-mode", "copy", *requirements)
    return folder / "bin"
