"""The command, and the code of the manual's pages, run as a user would."""

import io
import logging
import os
import re
import subprocess
import sys
from contextlib import ExitStack, chdir
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "apriori_kit"]


def run(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def run_block(code, language, folder):
    interpreter = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}[language]
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [*interpreter, code], cwd=folder, env=os.environ | path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_here(main, *arguments, cwd, env=None):
    """Calls a command's `main` in this process, which spares the second that a start takes.

    The process is put back as it was. `env` replaces the whole environment.
    """
    streams = [io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(3)]
    with ExitStack() as stack:
        stack.enter_context(chdir(cwd))
        stack.enter_context(mock.patch.dict(os.environ, env or {}, clear=env is not None))
        stack.enter_context(mock.patch.object(logging.getLogger("apriori_kit"), "handlers", []))
        stack.callback(logging.getLogger("apriori_kit").setLevel, logging.NOTSET)
        for name in ("signal.signal", "gc.freeze", "gc.set_threshold"):
            stack.enter_context(mock.patch(name))
        system = dict(zip(("stdin", "stdout", "stderr"), streams, strict=True))
        stack.enter_context(mock.patch.multiple(sys, argv=["", *map(str, arguments)], **system))
        code = 0
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
        if isinstance(code, str):  # Python prints such a code, and exits with 1.
            print(code, file=sys.stderr)
            code = 1
    _, stdout, stderr = (stream.buffer.getvalue().decode() for stream in streams)
    return subprocess.CompletedProcess(arguments, code, stdout, stderr)
