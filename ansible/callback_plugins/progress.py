"""Ansible's output for `apriori-lab up`: a line for each step, and the cause of a failure."""

import time
from typing import Any

from ansible.plugins.callback import CallbackBase

DOCUMENTATION = """
name: progress
type: stdout
short_description: A line for each step
description: Prints each task's name with the time so far, and why a task waits or fails.
"""


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "stdout"
    CALLBACK_NAME = "progress"

    def __init__(self) -> None:
        super().__init__()
        self._start = time.monotonic()
        self._last = ""
        self._changed: dict[str, None] = {}

    def _say(self, text: str) -> None:
        if text != self._last:
            self._display.display(f"{time.monotonic() - self._start:4.0f} s  {text}", stderr=True)
        self._last = text

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        # A task with a condition may have nothing to do, and is named only once it has done it.
        if not task.when:
            self._say(task.name)

    def v2_runner_on_ok(self, result: Any) -> None:
        if result.is_changed():
            self._changed[result.task.name] = None
        if result.task.when:
            self._say(result.task.name)

    def v2_runner_retry(self, result: Any) -> None:
        self._say(f"  {_cause(result)}")

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        where = "" if result.task.run_once else f"{result.task.name} failed on {result.host.name}: "
        self._display.display(where + _cause(result), stderr=True)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        # The planner reports the machines that the survey missed.
        if result.task.action != "survey":
            self._display.display(f"Cannot reach {result.host.name}: {_cause(result)}", stderr=True)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        if not any([*stats.failures.values(), *stats.dark.values()]):
            changes = "; ".join(self._changed)
            self._say(f"Changed by: {changes}" if changes else "Nothing was changed")


def _cause(result: Any) -> str:
    outcome = next((r for r in result.result.get("results", []) if r.get("failed")), result.result)
    text = outcome.get("stderr") or outcome.get("stdout") or outcome.get("msg") or "no answer"
    lines = str(text).strip().splitlines()
    return "\n".join(lines if result.task.run_once else lines[-10:])
