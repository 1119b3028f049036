"""Our threads outlive a run, and must not get in the way of the program around it."""

import subprocess
import sys

import pytest

START = """
import os, signal, threading, apriori_kit as ak
def mine():
    print(len(ak.itemsets("baskets.dat", min_count=1, threads=2, maps=2)), flush=True)
"""
PROGRAMS = {
    "after the main thread has returned": """
mine()
threading.Thread(target=lambda: (threading.main_thread().join(), mine())).start()
""",
    "in a forked child": """
mine()
if os.fork():
    os.wait()
else:
    mine()
""",
    "after Ctrl-C as a thread starts": """
start = threading.Thread.start
threading.Thread.start = lambda thread: (start(thread), signal.raise_signal(signal.SIGINT))
try:
    mine()
except KeyboardInterrupt:
    threading.Thread.start = start
    mine()
    mine()
""",
}


@pytest.mark.parametrize("when", PROGRAMS)
def test_mining_works_and_the_program_ends(when, tmp_path):
    (tmp_path / "baskets.dat").write_text("a b\na\n" * 99)
    command = [sys.executable, "-c", START + PROGRAMS[when]]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=300)
    assert (done.returncode, done.stdout) == (0, "3\n3\n"), done.stderr
