import pytest

from apriori_kit.errors import InputError
from apriori_lab.cluster.planning.planner import list_hosts
from apriori_lab.cluster.planning.variables import Host


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("node_mem", "node_memory"),
        ("NODE_MEMORY", "node_memory"),
        ("nodes_memory", "node_memory"),
        ("clustr_user", "cluster_user"),
        ("cluster_port", "cluster_first_port"),
        ("hdfs-site", "hdfs_site"),
        ("spark_default", "spark_defaults"),
    ],
)
def test_a_misspelt_variable_is_refused_with_a_suggestion(name, meant):
    with pytest.raises(InputError, match=rf"sets {name} for w, .*\nDid you mean {meant}\?"):
        Host("w", {name: 1}).refuse_unknown_variables()


def test_other_tools_variables_are_left_alone():
    others = ["ansible_user", "ec2_tags", "ntp_server", "hbase_site", "cluster", "node_cores"]
    groups = {"master": {"m": {}}, "workers": {"w": dict.fromkeys(others, 1)}}
    assert [host.name for host in list_hosts(groups)] == ["m", "w"]
