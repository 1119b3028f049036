"""Make .venv from the pinned requirements, and any further files named.

Any Python 3 runs this script, so that an older one can say which is needed.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements" / "dev.txt"
PYTHON, UV = str(VENV / "bin" / "python"), str(VENV / "bin" / "uv")
SUITABLE = "import ensurepip, sys; sys.exit(sys.version_info < (3, 15))"


def run(*command: str) -> None:
    if subprocess.run(command, env={"UV_SYSTEM_CERTS": "1", **os.environ}).returncode:
        sys.exit("Setting up .venv failed, for the reason above. Run make again to go on.")


def find_python() -> str:
    for name in (sys.executable, "python3.15"):
        if is_suitable(name):
            return name
    sys.exit(
        "apriori-kit needs Python 3.15 with its venv module, and found none.\n"
        "Install it, and name it if it is not on the PATH: make PYTHON=/path/to/python3.15"
    )


def is_suitable(python: str) -> bool:
    found = shutil.which(python)
    return (
        bool(found) and not subprocess.run([python, "-c", SUITABLE], capture_output=True).returncode
    )


def create_venv() -> None:
    """Replaces a .venv that an older Python made."""
    run(find_python(), "-m", "venv", "--clear", str(VENV))
    pin = VENV / "uv.txt"
    pin.write_text(re.findall(r"^uv==.*\n(?: .*\n)+", LOCK.read_text(), re.MULTILINE)[0])
    run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", str(pin))


def install(lock: Path) -> None:
    wanted = hashlib.sha256(lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / f"{lock.parent.name}-{lock.stem}.installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {lock.relative_to(ROOT)} into .venv", file=sys.stderr)
    if not (Path(UV).exists() and is_suitable(PYTHON)):
        create_venv()
    pip = (UV, "pip", "install", "--quiet", "--python", PYTHON)
    run(*pip, "--require-hashes", "--compile-bytecode", "-r", str(lock))
    if lock == LOCK:
        run(*pip, "--no-deps", "--no-build-isolation", "--editable", str(ROOT))
    stamp.write_text(wanted)


if __name__ == "__main__":
    for lock in (LOCK, *(ROOT / name for name in sys.argv[1:])):
        install(lock)
    # An editable install has no bytecode, and some machines forbid Python to write it on import.
    run(PYTHON, "-m", "compileall", "-q", str(ROOT / "jobs"), str(ROOT / "scripts" / "apriori_lab"))
