"""Containers that play lab machines: no runtime, no name server, and SSH only through a bastion.

SSH goes over one network and the cluster over another, on which there is also a stranger.
"""

import json
import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import yaml

from apriori_lab.places import ASSETS
from support.harness import docker, wait_for

MEMBERS = {"head": "4g", "node_a": "2g", "node-b": "3g", "node-c": "2g"}
# This member's nft refuses tables with an owner, as it does on Linux before 5.13.
OLD_MACHINE = "node-b"


class Machines:
    def __init__(self, lab):
        self.lab = lab
        self.ssh_config, self.known_hosts = lab.folder / "ssh_config", lab.folder / "known_hosts"
        self.networks = {kind: f"{lab.name}-{kind}" for kind in ("ssh", "cluster")}

    def container(self, name):
        return f"{self.lab.name}-{name}"

    def address(self, name, network="cluster"):
        [found] = json.loads(docker("inspect", self.container(name)))
        return found["NetworkSettings"]["Networks"][self.networks[network]]["IPAddress"]

    def run(self, name, script, user="root"):
        return docker("exec", f"--user={user}", self.container(name), "sh", "-c", script)

    def reaches(self, name, address, port, user="root"):
        probe = f"import socket; s = socket.socket(); s.settimeout(3); print(s.connect_ex(('{address}', {port})))"  # noqa: E501
        return self.run(name, f'python3 -c "{probe}"', user) == "0"

    def host_key(self, name):
        return wait_for(lambda: self.run(name, "cat /etc/ssh/keys/host.pub 2>/dev/null || :"))

    def inventory(self, **changes):
        hosts = {
            name: {"ansible_host": self.address(name, "ssh"), "node_address": self.address(name)}
            for name in MEMBERS
        }
        hosts["node-b"] |= {"node_cores": 1, "node_data": ["/srv/hadoop", "/mnt/hadoop"]}
        hosts |= {name: hosts.get(name, {}) | more for name, more in changes.items()}
        variables = {
            "ansible_user": "admin",
            "ansible_ssh_private_key_file": str(self.lab.folder / "key"),
            "ansible_ssh_common_args": f"-F {self.ssh_config} -o ProxyJump=bastion",
            "cluster_prefix": "/usr/local/hadoop-kit",
            "cluster_user": "miner",
            "node_data": "/srv/hadoop",
        }
        groups = {"master": {"hosts": {"head": hosts.pop("head")}}, "workers": {"hosts": hosts}}
        file = self.lab.folder / "lab.yml"
        file.write_text(yaml.safe_dump({"all": {"vars": variables}} | groups, sort_keys=False))
        return file


def build_image():
    base = [f"--build-arg=BASE_IMAGE={image}"] if (image := os.environ.get("BASE_IMAGE")) else []
    bare = docker("build", "--quiet", "--network=host", *base, ASSETS / "docker")
    hosts = Path(__file__).parents[1] / "lab" / "cluster" / "live" / "hosts"
    return docker("build", "--quiet", "--network=host", f"--build-arg=HOST_IMAGE={bare}", hosts)


@contextmanager
def bare_hosts(lab):
    machines, image, key = Machines(lab), build_image(), lab.folder / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with ExitStack() as stack:
        for network in machines.networks.values():
            docker("network", "create", "--internal", network)
            stack.callback(docker, "network", "rm", network)
        for name, memory in (MEMBERS | {"bastion": "256m", "stranger": "256m"}).items():
            container = machines.container(name)
            docker(
                *("create", "--init", f"--name={container}", "--hostname=debian"),
                *(f"--memory={memory}", "--cap-add=NET_ADMIN", "--ulimit=nofile=4096:4096"),
                *(f"--env=AUTHORIZED_KEY={key.with_suffix('.pub').read_text()}", "--dns=127.0.0.1"),
                *(f"--network={machines.networks['ssh']}", image),
            )
            stack.callback(docker, "rm", "--force", container)
            if name != "bastion":
                docker("network", "connect", machines.networks["cluster"], container)
            docker("start", container)
        machines.run(OLD_MACHINE, "ln -s /usr/local/bin/old-nft /usr/local/sbin/nft")
        known = {machines.address(name, "ssh"): name for name in [*MEMBERS, "stranger"]}
        machines.known_hosts.write_text(
            "".join(
                f"{host} {machines.host_key(name)}\n"
                for host, name in (known | {"bastion": "bastion"}).items()
            )
        )
        machines.ssh_config.write_text(
            f"UserKnownHostsFile {machines.known_hosts}\nBatchMode yes\n"
            f"Host bastion\nUser admin\nIdentityFile {key}\n"
            f"ProxyCommand docker exec -i {machines.container('bastion')} /usr/sbin/sshd -i\n"
        )
        yield machines
