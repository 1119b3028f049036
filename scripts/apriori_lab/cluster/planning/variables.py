"""A host's inventory variables, with their defaults, checked before they are used."""

import difflib
import functools
import re
from dataclasses import dataclass
from typing import Any

import yaml

from apriori_kit.errors import InputError
from apriori_lab.cluster.planning.ports import RANGE
from apriori_lab.cluster.planning.sizes import parse_mib
from apriori_lab.places import ASSETS

HOST_NAME = r"[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?"
# Values must have these forms, because they go into host names, commands and configuration.
_PATH = (r"(/[A-Za-z0-9][\w.-]*)+", "an absolute path of letters, digits, dots and hyphens")
_NUMBER = (r"[1-9]\d*", "a whole number above zero")
_FORMS = {
    "cluster_kind": ("containers|machines", "containers or machines"),
    "cluster_prefix": _PATH,
    "cluster_user": (r"(?!root$)[a-z][a-z0-9-]{0,30}", "a lower-case user name other than root"),
    "cluster_first_port": _NUMBER,
    "cluster_firewall": ("(?i:true|false|yes|no)", "true or false"),
    "cluster_patience": (_NUMBER[0], "a whole number of seconds"),
    "base_image": (r"[a-z0-9][\w./:@-]*", "the name of a Debian or Ubuntu image"),
    "node_data": _PATH,
    "node_cores": _NUMBER,
}
# Each of these is a dictionary of settings that win over the kit's own.
_SETTINGS = (
    "core_site",
    "hdfs_site",
    "yarn_site",
    "mapred_site",
    "capacity_scheduler",
    "spark_defaults",
)
_OWN_PREFIXES = ("cluster_", "node_")
# Without one of those prefixes, a name must be this close to one of ours to count as misspelt.
_MISSPELT_RATIO = 0.88
_LOWEST_PORT, _FIRST_EPHEMERAL_PORT = 1024, 32768


@functools.cache
def _defaults() -> Any:
    file = ASSETS / "ansible" / "roles" / "plan" / "defaults" / "main.yml"
    return yaml.safe_load(file.read_text())["plan_defaults"]


@dataclass(frozen=True)
class Host:
    name: str
    variables: dict[str, Any]

    def refuse_unknown_variables(self) -> None:
        """A misspelt variable would otherwise leave the default in force."""
        known = [*_defaults(), *_SETTINGS]
        # The playbook passes only the values of known variables, and lists all names apart.
        for name in self.variables.get("variable_names", self.variables):
            plain = name.lower().replace("-", "_")
            is_ours = plain.startswith(_OWN_PREFIXES)
            close = difflib.get_close_matches(plain, known, 1, 0 if is_ours else _MISSPELT_RATIO)
            if close and name not in known:
                raise InputError(
                    f"The inventory sets {name} for {self.name}, and there is no such variable.\n"
                    f"Did you mean {close[0]}? docs/machines.md lists them all."
                )

    def get(self, key: str) -> Any:
        value = self.variables.get(key)
        return _defaults().get(key) if value is None else value

    def text(self, key: str) -> str:
        return _checked(key, self.get(key))

    def size(self, key: str) -> int | None:
        return None if self.get(key) is None else parse_mib(self.get(key))

    def cores(self, otherwise: int) -> int:
        return otherwise if self.get("node_cores") is None else int(self.text("node_cores"))

    @property
    def firewall(self) -> bool:
        return self.text("cluster_firewall").lower() in ("true", "yes")

    @property
    def first_port(self) -> int:
        first, highest = int(self.text("cluster_first_port")), _FIRST_EPHEMERAL_PORT - RANGE
        if not _LOWEST_PORT <= first <= highest:
            raise InputError(
                f"cluster_first_port {first} is out of range. Use {_LOWEST_PORT} to {highest}."
            )
        return first

    @property
    def disks(self) -> list[str]:
        given = self.get("node_data")
        listed = given if isinstance(given, list) and given else [given]
        folders = [_checked("node_data", folder) for folder in listed]
        ours = [f"{folder}/" for folder in (self.text("cluster_prefix"), *folders)]
        if sum(inner.startswith(outer) for inner in ours for outer in ours) > len(ours):
            raise InputError(
                f"One of cluster_prefix and node_data lies inside another for {self.name}. "
                "Give each a folder of its own."
            )
        return folders


def is_host_name(name: str) -> bool:
    return re.fullmatch(HOST_NAME, name) is not None


def _checked(key: str, value: object) -> str:
    form, description = _FORMS[key]
    if not re.fullmatch(form, str(value), re.ASCII):
        raise InputError(f"{value!r} is not a valid {key}. Use {description}.")
    return str(value)
