"""Compiles our kernels in a process of their own."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Compilation(NamedTuple):
    seconds: float
    message: str


def compile_kernels(cache: str | None = None) -> Compilation:
    start = time.perf_counter()
    process = subprocess.run(
        [sys.executable, "-m", "apriori_kit.kernels"],
        env={**os.environ, "APRIORI_KIT_CACHE": cache} if cache else None,
        capture_output=True,
        text=True,
    )
    if process.returncode:
        raise SystemExit(f"The kernels did not compile:\n{process.stderr}")
    return Compilation(time.perf_counter() - start, " ".join(process.stderr.split()))
