"""Drives `apriori-lab` as a user would, on a cluster with its own name and state folder."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

import testinfra

_USERS_OWN = ("NODES", "MEMORY", "INVENTORY")


def docker(*arguments, **options):
    return subprocess.check_output(["docker", *map(str, arguments)], text=True, **options).strip()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.5)
    return outcome


def generate(name, file):
    command = [sys.executable, "-m", "apriori_kit", "generate", name, "--seed", "1", "-o", file]
    subprocess.run(command, check=True)
    return file


def mine_here(source, *options, folder):
    """The run record of the local engine."""
    record = folder / "local.json"
    command = [sys.executable, "-m", "apriori_kit", "itemsets", source, *options]
    subprocess.run([*command, "-o", folder / "local.parquet", "--record", record], check=True)
    return json.loads(record.read_text())


class Lab:
    def __init__(self, folder: Path):
        self.folder = folder
        self.python = sys.executable
        self.name = f"test-{secrets.token_hex(3)}"
        self.state = folder / "state" / "clusters" / self.name
        self.environment = {k: v for k, v in os.environ.items() if k not in _USERS_OWN} | {
            "APRIORI_LAB_STATE": str(folder / "state"),
            "CLUSTER": self.name,
        }

    def start(self, *arguments, **options):
        return subprocess.Popen(
            [self.python, "-m", "apriori_lab", *map(str, arguments)],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            # A shell's background job ignores Ctrl-C, and the command would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **options,
        )

    def run(self, *arguments, code=0):
        with self.start(*arguments) as process:
            stdout, stderr = process.communicate()
        assert code is None or process.returncode == code, stdout + stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def mine(self, source, *options, output="found.parquet"):
        """The run record of a job on the cluster."""
        record = self.folder / "record.json"
        self.run(
            "submit", "itemsets", source, *options, "-o", self.folder / output, "--record", record
        )
        return json.loads(record.read_text())

    def shell(self, *command, node=None):
        return self.run("shell", *(("--node", node) if node else ()), "--", *command).stdout

    def status(self):
        return json.loads(self.run("status", "--json", code=None).stdout)

    def store(self, name, copies=1, mebibytes=12):
        """Writes a file of random 1 MiB blocks to HDFS, and returns its checksum."""
        write = f"head -c {mebibytes}M /dev/urandom > {name} && sha256sum < {name}"
        options = f"-Ddfs.blocksize=1m -Ddfs.replication={copies}"
        return self.shell(
            "sh", "-c", f"{write} && hdfs dfs {options} -moveFromLocal {name} /{name}"
        )

    def read_back(self, name):
        """The checksum of a file in HDFS."""
        return self.shell("sh", "-c", f"hdfs dfs -cat /{name} | sha256sum")

    def addresses(self):
        """Each container's IP address, by its node."""
        ip = "--format={{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}"
        nodes = list(self.manifest["nodes"])
        found = docker("inspect", ip, *map(self.container, nodes)).split()
        return dict(zip(nodes, found, strict=True))

    def ask(self, daemon, path):
        """The JSON at a path of one of the master's web servers."""
        cluster = self.manifest
        url = f"http://{cluster['nodes'][cluster['master']]['address']}:{cluster['ports'][daemon]}"
        fetch = "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())"
        return json.loads(self.shell("python", "-c", fetch, f"{url}/{path}"))

    def count_applications(self):
        metrics = self.ask("resourcemanager_web", "ws/v1/cluster/metrics")
        return metrics["clusterMetrics"]["appsSubmitted"]

    def wait_for_success(self, application):
        path = f"ws/v1/cluster/apps/{application}"
        wait_for(lambda: self.ask("resourcemanager_web", path)["app"]["finalStatus"] == "SUCCEEDED")

    def workers_with_tasks(self, application):
        """The workers that ran an application's containers, apart from its application master."""
        log = self.run("logs", self.manifest["master"], "resourcemanager", "-n", 10**6).stdout
        container = application.replace("application", "container") + r"_\d+_(?!000001)\d+"
        ran = set(re.findall(f"({container}) Container Transitioned from ACQUIRED to RUNNING", log))
        placed = re.findall(f"Assigned container ({container}) .* on host ([\\w.-]+):", log)
        return {worker for name, worker in placed if name in ran}

    def daemons(self):
        """Each daemon's process, by its node and its name."""
        return {
            (node, name): pid
            for node in self.manifest["nodes"]
            for name, pid in re.findall(
                r"(\w+) +RUNNING +pid (\d+)", self.shell("supervisorctl", "status", node=node)
            )
        }

    def restarted_since(self, before):
        return {daemon for daemon, pid in self.daemons().items() if before.get(daemon) != pid}

    @property
    def manifest(self):
        return json.loads((self.state / "manifest.json").read_text())

    def container(self, node):
        return f"apriori-{self.name}-{node}"

    def host(self, node):
        config = str(self.state / "ssh_config")
        return testinfra.get_host(f"ssh://{self.container(node)}", ssh_config=config, sudo=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run("down", "--wipe", "--yes")
