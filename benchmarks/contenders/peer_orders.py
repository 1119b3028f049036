"""A peer's rules from a long CSV file. The setting is its loader, the peer, and its own setting."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

from benchmarks.contenders import Task, module_of
from benchmarks.data import loader, orders
from benchmarks.timing.answers import Answer

Result = tuple[ModuleType, Any]


def prepare(task: Task) -> Callable[[], Result]:
    reader, tool, setting = task.setting.split(maxsplit=2)
    loader.READERS[".csv"] = orders.LOADERS[reader]
    peer = module_of(f"{tool} rules")
    run = peer.prepare(task._replace(setting=setting))
    return lambda: (peer, run())


def answer(result: Result) -> Answer:
    peer, rules = result
    found: Answer = peer.answer(rules)
    return found
