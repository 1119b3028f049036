"""Assigns every port of a cluster from one range, which a firewall can close."""

RANGE = 500
# Each of these has one port, counted from the start of the range.
_DAEMONS = (
    "namenode_web",
    "resourcemanager_web",
    "historyserver_web",
    "spark_history_web",
    "namenode",
    "resourcemanager",
    "resourcemanager_scheduler",
    "resourcemanager_tracker",
    "resourcemanager_admin",
    "historyserver",
    "historyserver_admin",
    "datanode",
    "datanode_ipc",
    "datanode_web",
    "nodemanager",
    "nodemanager_localizer",
    "nodemanager_web",
    "shuffle",
)
# Each application takes the first free port of a span, which ends where the next begins.
_SPANS = {
    "application_master": 20,
    "spark_ui": 100,
    "spark_driver": 200,
    "spark_blocks": 300,
    "spark_connect": 400,
}


def assign_ports(first: int) -> dict[str, int]:
    offsets = {name: offset for offset, name in enumerate(_DAEMONS)} | _SPANS
    offsets |= {"first": 0, "last": RANGE - 1}
    return {name: first + offset for name, offset in offsets.items()}
