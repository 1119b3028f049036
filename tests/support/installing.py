"""Builds the distribution and installs it outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
UV = Path(sys.executable).with_name("uv")


def uv(*arguments):
    subprocess.run(
        [UV, *arguments, "--quiet"], check=True, env={"UV_SYSTEM_CERTS": "1", **os.environ}
    )


def install(folder, *requirements):
    """Installs into a new environment, and returns the folder of its commands."""
    uv("venv", folder, "--python", sys.executable)
    uv("pip", "install", "--python", folder, "--link-mode", "copy", *requirements)
    return folder / "bin"
