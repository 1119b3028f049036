"""Tests the program that runs a queue of trials, with shell commands that end in each way."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from apriori_kit.errors import ErrorKind
from apriori_lab.experiments.execution import trial_queue
from apriori_lab.experiments.execution.targets import encode_queue
from support.experimenting import wait_for

FINISH = """echo '{"seconds": 1}' > record.json"""


def fail_with(kind, message="No."):
    record = json.dumps({"error": {"kind": kind, "message": message}})
    return f"echo '{record}' > record.json; echo '{message}'; exit 1"


def trial(script, name="one", *, key=None, time_out=300):
    return {
        **{"name": name, "key": key or name, "identity": {}, "time_out": time_out},
        **{"command": ["sh", "-c", script], "environment": {}},
    }


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "queue").mkdir()
    return tmp_path / "queue"


def call(action, folder, trials=None, **options):
    if trials:
        (folder / "queue.json").write_bytes(encode_queue(trials, **options))
    command = [sys.executable, "-I", "-S", trial_queue.__file__, action, folder]
    return subprocess.run(command, capture_output=True, text=True)


def endings(folder):
    outcomes = trial_queue.collect(folder)["outcomes"]
    return {name.removesuffix(".outcome"): each["ending"] for name, each in outcomes.items()}


def is_gone(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_what_cannot_finish_is_not_repeated_and_a_failure_ends_the_queue(folder):
    killed, refused = "kill -9 $$", fail_with(ErrorKind.OUT_OF_MEMORY)
    trials = [
        trial(killed, "killed"),
        trial(FINISH, "again", key="killed"),
        trial(refused, "refused"),
    ]
    trials += [trial(FINISH, "fine"), trial("exit 1", "broken"), trial(FINISH, "after")]
    call("run", folder, trials)
    assert endings(folder) == {
        **{"killed": "out of memory", "refused": "out of memory"},
        **{"fine": "finished", "broken": "failed"},
    }


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        (fail_with(ErrorKind.OUT_OF_MEMORY), "out of memory"),
        (fail_with(ErrorKind.TOO_MANY_RESULTS, "--max-results is 9"), "too many results"),
        (fail_with(ErrorKind.BAD_INPUT, "out of memory.dat is empty"), "failed"),
        (fail_with(ErrorKind.FAILED), "failed"),
        ("echo MemoryError; exit 1", "failed"),
        (f"{FINISH}; exit 1", "failed"),
        ("exit 0", "failed"),
    ],
)
def test_the_kind_of_error_decides_the_ending_and_its_words_do_not(folder, script, ending):
    outcome = trial_queue.run_trial(trial(script), folder / "scratch", None)
    assert (outcome["ending"], outcome["record"]) == (ending, None)


def test_a_time_out_leaves_no_process_or_file(folder, tmp_path):
    script = f"touch $TMPDIR/spill; sleep 600 & echo $! > {tmp_path}/child; wait"
    call("run", folder, [trial(script, time_out=1)])
    assert endings(folder) == {"one": "time-out"}
    wait_for(lambda: is_gone(tmp_path / "child"))
    assert not list(folder.rglob("spill"))


def test_a_killed_drivers_applications_are_killed_and_no_others(folder, tmp_path, monkeypatch):
    class ResourceManager(BaseHTTPRequestHandler):
        def do_GET(self):
            tags = {"ours": trial_queue.YARN_TAG, "a colleague's": "", "tagged": "nightly"}
            self.send_response(200)
            self.end_headers()
            found = [
                {"id": k, "name": "apriori-kit", "applicationTags": v} for k, v in tags.items()
            ]
            self.wfile.write(json.dumps({"apps": {"app": found}}).encode())

    (tmp_path / "yarn").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/asked\n')
    (tmp_path / "yarn").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    with HTTPServer(("127.0.0.1", 0), ResourceManager) as web:
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        trials = [trial(FINISH, "fine"), trial("kill -9 $$")]
        call("run", folder, trials, yarn=f"http://127.0.0.1:{web.server_port}")
        web.shutdown()
    assert (tmp_path / "asked").read_text() == "application -kill ours\n"


def test_a_trial_during_which_the_code_was_replaced_does_not_count(folder, tmp_path):
    deploy_marker = tmp_path / "version.ready"
    deploy_marker.touch()
    call("run", folder, [trial(f"rm {deploy_marker}; {FINISH}")], deploy_marker=str(deploy_marker))
    assert endings(folder) == {"one": "failed"}


def test_a_detached_queue_goes_on_alone_until_it_is_stopped(folder, tmp_path):
    slow = trial(
        f"echo $$ > {tmp_path}/draft; mv {tmp_path}/draft {tmp_path}/job; exec sleep 600", "slow"
    )
    assert call("detach", folder, [trial(FINISH), slow, trial(FINISH, "last")]).returncode == 0
    try:
        wait_for((tmp_path / "job").exists)
        assert trial_queue.collect(folder)["busy"]
        assert "Other experiments are running" in call("run", folder).stderr
    finally:
        call("stop", folder)
    assert not trial_queue.collect(folder)["busy"]
    assert endings(folder) == {"one": "finished"}
    assert is_gone(tmp_path / "job")
