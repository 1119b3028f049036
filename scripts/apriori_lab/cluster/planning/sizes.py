"""Amounts of memory in MiB, which is how Hadoop and the planner count."""

from apriori_kit.options.sizes import MIB, format_size, parse_size

GIB = 1024


def parse_mib(text: object) -> int:
    return parse_size(str(text)) // MIB


def in_words(mib: int) -> str:
    return format_size(mib * MIB).replace(".0 ", " ")


def as_setting(mib: int) -> str:
    return f"{mib}m" if mib % GIB else f"{mib // GIB}g"
