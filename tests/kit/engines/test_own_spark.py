"""Runs that start Spark themselves, each in a process of its own."""

import ipaddress
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import apriori_kit as ak
from support.running import COMMAND

_HUNG = 300  # seconds


@pytest.fixture
def place(java, tmp_path):
    """Popen's keywords for a process that works, and keeps temporary files, in an empty folder."""
    folder = tmp_path / "a folder"
    folder.mkdir()
    inherited = {name: value for name, value in os.environ.items() if "SPARK" not in name}
    return {"cwd": folder, "env": inherited | {"TMPDIR": str(folder)}, "text": True}


def watch(process, look, *, until=lambda: False):
    """Keeps calling `look` on the process and its descendants. Returns every process it saw."""
    seen, deadline = set(), time.monotonic() + _HUNG
    while process.poll() is None and not until():
        assert time.monotonic() < deadline, "it hung"
        with suppress(psutil.Error, OSError):
            own = psutil.Process(process.pid)
            for each in [own, *own.children(recursive=True)]:
                seen.add(each)
                with suppress(psutil.Error, OSError):  # a zombie must not hide those after it
                    look(each)
        time.sleep(0.1)
    return seen


def assert_nothing_is_left(processes, place):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(is_alive, processes)):
        assert time.monotonic() < deadline, [*filter(is_alive, processes)]
        time.sleep(0.1)
    assert list(place["cwd"].iterdir()) == []


def run_on_loopback(call, place):
    """Runs a command and checks its listening ports. Returns its processes and its two outputs."""
    addresses = set()

    def note_ports(process):
        listening = (c for c in process.net_connections() if c.status == psutil.CONN_LISTEN)
        addresses.update(ipaddress.ip_address(c.laddr.ip) for c in listening)

    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **place) as process:
        family = watch(process, note_ports)
        printed, said = process.communicate()
    assert addresses, said
    assert all(address.is_loopback for address in addresses), addresses
    return family, printed, said


def test_an_embedded_run_is_silent_stays_on_loopback_and_leaves_nothing(place, tmp_path):
    (tmp_path / "b.dat").write_text("1 2\n1 2\n1\n")
    ak.itemsets(tmp_path / "b.dat", min_count=2)  # so that no kernel is left to compile
    call = [*COMMAND, "itemsets", "../b.dat", "--min-count", "2", "--engine", "spark"]
    family, printed, said = run_on_loopback(call, place)
    assert sorted(printed.splitlines()) == ["1 (3)", "1 2 (2)", "2 (2)"], said
    assert said.endswith("on embedded Spark.\n")
    assert said.count("\n") == 2  # The first line says how the input was read.
    assert_nothing_is_left(family, place)


def test_a_configured_local_master_stays_on_loopback(place, tmp_path):
    (tmp_path / "b.dat").write_text("1\n")
    (tmp_path / "spark-defaults.conf").write_text("spark.master local[1]\n")
    place["env"]["SPARK_CONF_DIR"] = str(tmp_path)
    call = [*COMMAND, "itemsets", "../b.dat", "--min-count", "1", "--engine", "spark"]
    _, printed, said = run_on_loopback(call, place)
    assert printed == "1 (1)\n", said


@pytest.mark.parametrize("moment", ["org.apache.spark.deploy.SparkSubmit", "pyspark.daemon"])
def test_ctrl_c_leaves_nothing(place, tmp_path, moment):
    (tmp_path / "b.dat").write_text("1 2\n1 2\n1\n")
    call = [*COMMAND, "itemsets", "../b.dat", "--min-count", "2", "--engine", "spark"]
    words = set()
    with subprocess.Popen([*call, "-o", "out.csv"], stderr=subprocess.PIPE, **place) as process:
        family = watch(process, lambda p: words.update(p.cmdline()), until=lambda: moment in words)
        assert moment in words
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=_HUNG)[1]
    said = [line for line in said.strip().splitlines() if line and " was read as " not in line]
    assert (process.returncode, said) == (130, ["Stopped. Nothing was written."])
    assert_nothing_is_left(family, place)


def test_a_java_that_does_not_start_is_named(place, tmp_path):
    (tmp_path / "b.dat").write_text("1\n")
    place["env"]["JAVA_HOME"] = str(tmp_path / "no-java")
    call = [*COMMAND, "itemsets", "../b.dat", "--min-count", "1", "--engine", "spark"]
    done = subprocess.run(call, capture_output=True, timeout=_HUNG, **place)
    assert done.returncode == 1
    assert "no-java/bin/java" in done.stderr
    assert done.stderr.count("\n") == 2
    assert_nothing_is_left([], place)


# This starts the user's own session after an embedded run. Its executors lack only our package.
LATER_SESSION = """
import json, os, signal, sys
import apriori_kit as ak
from pyspark.sql import SparkSession
from apriori_kit.spark import FPGrowth

found = ak.itemsets([["a"], ["a"]], min_count=2, engine="spark")
told = {"handler": signal.getsignal(signal.SIGINT) is signal.default_int_handler}
told["python"] = os.environ.get("PYSPARK_PYTHON")
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
told["adaptive"] = spark.conf.get("spark.sql.adaptive.enabled")
spark.sparkContext.pythonExec = sys.argv[1]
told["rows"] = found.to_spark().select("items", "count").collect()
try:
    FPGrowth().fit(spark.range(1).selectExpr("array(id) items"))
except ak.RunError as error:
    told["error"] = str(error)
print(json.dumps(told))
"""


def test_a_later_session_is_the_users_own_and_is_told_what_its_executors_lack(place, tmp_path):
    libraries = tmp_path / "libraries"
    libraries.mkdir()
    for library in Path(psutil.__file__).parents[1].iterdir():
        if not library.name.startswith("apriori"):
            (libraries / library.name).symlink_to(library)
    python = tmp_path / "python"
    start = f'PYTHONPATH="{libraries}" exec "{sys.executable}" -S'
    python.write_text(f'#!/bin/sh\n{start} "$@"\n')
    python.chmod(0o755)
    place["env"]["SPARK_LOCAL_IP"] = "127.0.0.1"
    call = [sys.executable, "-c", LATER_SESSION, python]
    done = subprocess.run(call, capture_output=True, timeout=_HUNG, **place)
    assert done.returncode == 0, done.stderr
    told = json.loads(done.stdout)
    assert "cannot import apriori_kit. Install apriori-kit[spark]" in told.pop("error")
    assert told == {"handler": True, "python": None, "adaptive": "true", "rows": [[["a"], 2]]}


# A task of this script needs an array of 8 GiB in the JVM.
FULL_HEAP = """
from contextlib import closing
from pyspark.sql import SparkSession
from apriori_kit.engines.contract import Job, Resources
from apriori_kit.engines.runner import Runner
from apriori_kit.engines.spark.engine import SparkEngine

with closing(SparkEngine(Resources(threads=1, memory=1 << 30))) as engine:
    huge = SparkSession.active().range(1).selectExpr("sequence(id, id + 1000000000) items")
    try:
        Runner(engine).run(Job("read", "in", lambda *_: []), engine.adopt(huge, "in", parts=1))
    except Exception as error:
        print(error.kind, error)
"""


def test_a_full_heap_is_reported_as_out_of_memory(place):
    call = [sys.executable, "-c", FULL_HEAP]
    done = subprocess.run(call, capture_output=True, timeout=_HUNG, **place)
    assert done.stdout.startswith("out-of-memory Spark ran out of memory: "), done
    assert (done.returncode, done.stderr) == (0, "")
    assert_nothing_is_left([], place)


@pytest.mark.slow
def test_baskets_beyond_the_heap_spill_to_disk(place, tmp_path):
    data, record = tmp_path / "b.dat", tmp_path / "record.json"
    subprocess.run([*COMMAND, "generate", "T30D5MN10K", "--seed", "1", "-o", data], check=True)
    call = [*COMMAND, "itemsets", data, "--min-support", "1%", "-o", tmp_path / "out.parquet"]
    call += ["--engine", "spark", "--memory", "1g", "--threads", "2", "--record", record]
    spilled = {}

    def note_cached_files(process):
        spilled.update({path: path.stat().st_size for path in place["cwd"].rglob("rdd_*")})

    with subprocess.Popen(call, **place) as process:
        watch(process, note_cached_files)
    assert process.returncode == 0
    assert sum(spilled.values()) > 100 << 20
    expected = ak.itemsets(data, min_support="1%").record
    assert expected["itemsets"]
    assert json.loads(record.read_text())["digest"] == expected["digest"]
