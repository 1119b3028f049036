"""The installs that need Docker: the lab from a wheel, and the README on a bare machine."""

import csv
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from apriori_kit.errors import AprioriError
from apriori_lab.cluster.connection.docker import docker, engine_address, find_engine
from support.installing import ROOT, install

pytestmark = [pytest.mark.cluster, pytest.mark.slow]

SUITE = """
title: One job on each engine
repeats: 1
figures:
  F1:
    title: Time
    runs:
      - { dataset: T10D2KN1K, support: 1%, algorithm: depth-first, engine: [spark, hadoop] }
"""


@pytest.fixture(autouse=True)
def _needs_docker():
    try:
        find_engine()
    except AprioriError as error:
        pytest.skip(f"needs Docker. {str(error).splitlines()[0]}")


def succeeds(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_lab_works_from_any_folder(tmp_path, wheel):
    lab, folder = install(tmp_path / "venv", f"{wheel}[lab]") / "apriori-lab", tmp_path / "my work"
    folder.mkdir()
    (folder / "mine.yml").write_text(SUITE)
    own = {"APRIORI_LAB_STATE": str(tmp_path / "state"), "CLUSTER": f"test-{secrets.token_hex(3)}"}
    there = {"cwd": folder, "env": os.environ | own}
    try:
        succeeds(lab, "up", **there)
        said = succeeds(lab, "run", "--suite", "mine.yml", **there)
    finally:
        succeeds(lab, "down", "--wipe", "--yes", **there)
    report = folder / said.partition("The report is ")[2].strip()
    with report.with_name("runs.csv").open() as runs:
        assert [run["ran_on"] for run in csv.DictReader(runs)] == ["YARN", "YARN"]


@contextmanager
def newcomer():
    """Runs a script as a user who is not root, in a container that may use our Docker engine."""
    socket = Path(engine_address().removeprefix("unix://"))
    if not socket.is_socket():
        pytest.skip("needs a Docker engine on this machine")
    base = os.environ.get("BASE_IMAGE", "debian:bookworm-slim")
    build = ("build", "--quiet", "--network=host", f"--build-arg=BASE_IMAGE={base}")
    image = docker(*build, str(Path(__file__).with_name("newcomer"))).strip()
    options = [f"--volume={socket}:/var/run/docker.sock", f"--group-add={socket.stat().st_gid}"]
    options += [f"--env=BASE_IMAGE={base}", f"--env=CLUSTER=test-{secrets.token_hex(3)}"]
    python = Path(sys.base_prefix).resolve()
    if python in (Path("/usr"), Path("/usr/local")):
        pytest.skip("needs a Python in a folder of its own, to lend to the container")
    options += [f"--volume={python}:/opt/python:ro", "--env=PATH=/opt/python/bin:/usr/bin:/bin"]
    if trusted := os.environ.get("SSL_CERT_FILE"):  # a proxy may sign the downloads
        options += [f"--volume={trusted}:/etc/ssl/certs/ca-certificates.crt:ro"]
        names = ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE")
        options += [f"--env={name}=/etc/ssl/certs/ca-certificates.crt" for name in names]
    keep = ("run", "--detach", "--init", "--network=host", *options, image, "sleep", "infinity")
    container = docker(*keep).strip()
    try:
        with subprocess.Popen(["git", "archive", "HEAD"], cwd=ROOT, stdout=subprocess.PIPE) as tar:
            succeeds("docker", "exec", "--interactive", container, "tar", "x", stdin=tar.stdout)
        yield lambda script, user="newcomer": succeeds(
            "docker", "exec", f"--user={user}", container, "sh", "-ec", script
        )
    finally:
        docker("rm", "--force", container)


def test_the_readme_works_on_a_bare_machine():
    with newcomer() as run:
        assert run("command -v java gcc git || true") == ""
        try:
            said = run("make cluster-up && make run-experiments")
            assert "YARN" in run("cat results/quick/*/runs.csv")
        finally:
            run(".venv/bin/apriori-lab down --wipe --yes")
        assert said.split()[-1].endswith("report.html")


def test_a_read_only_install_mines():
    with newcomer() as run:
        run("python3 -m venv /opt/kit; /opt/kit/bin/pip install --quiet .", user="root")
        run("cd /opt/kit/lib/python3.15/site-packages/apriori_kit/kernels; test ! -w .")
        said = run("echo tea > one.dat; /opt/kit/bin/apriori-kit itemsets one.dat --min-count 1")
        assert said == "tea (1)\n"
