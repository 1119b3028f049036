from dataclasses import replace

from apriori_lab.cluster.planning.containers import DockerEngine, describe_containers
from apriori_lab.cluster.planning.memory import Resources
from apriori_lab.cluster.planning.state import State
from apriori_lab.cluster.planning.variables import Host

ENGINE = DockerEngine("unix:///engine", "x86_64", Resources(64_000, 4))


def describe(names, earlier):
    hosts = [Host(name, {"node_memory": "2g"}) for name in names]
    return describe_containers(State("lab"), hosts, ENGINE, earlier)


def numbers(nodes):
    return {name: node.number for name, node in nodes.items()}


def test_a_container_keeps_its_number_when_others_come_and_go():
    first = describe("mabc", {})
    assert numbers(first) == {"m": 2, "a": 3, "b": 4, "c": 5}
    del first["a"]
    assert numbers(describe("mxycb", first)) == {"m": 2, "x": 3, "y": 6, "c": 5, "b": 4}


def test_containers_of_state_format_1_get_numbers():
    earlier = {name: replace(node, number=None) for name, node in describe("ma", {}).items()}
    assert numbers(describe("ma", earlier)) == {"m": 2, "a": 3}
