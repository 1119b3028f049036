"""The NodeManager's health check, under a stand-in whose heartbeat thread can be made to end."""

import signal
import subprocess
import sys

import pytest

from apriori_lab.places import ASSETS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="nodes run Linux")

CHECK = ASSETS / "ansible" / "roles" / "configuration" / "files" / "check-heartbeat"
STAND_IN = """
import pathlib, subprocess, sys, threading
thread = threading.Thread(target=threading.Event().wait, daemon=True)
thread.start()
for name in sys.argv[3:]:
    pathlib.Path(f"/proc/self/task/{thread.native_id}/comm").write_text(name)
    subprocess.run(["sh", *sys.argv[1:3]])
"""
BEATING, SILENT = "Node Status Updater", "java"


def ending(seen, *states):
    return subprocess.run([sys.executable, "-c", STAND_IN, CHECK, seen, *states]).returncode


def test_only_a_nodemanager_that_had_a_heartbeat_and_lost_it_is_ended(tmp_path):
    seen = tmp_path / "heartbeat"
    assert ending(seen, SILENT, SILENT, BEATING, BEATING) == 0
    assert ending(seen, SILENT, SILENT) == 0  # its successor, which is still starting
    assert ending(seen, BEATING, SILENT) == -signal.SIGTERM
