"""The method: a warm-up that picks each peer's best settings, then turns, and equal answers."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from benchmarks.data.workloads import Workload
from benchmarks.field import Contender
from benchmarks.timing.runner import Runner

Entry = tuple[Contender, Workload]

_HOPELESS = 2.0  # a warm-up is stopped at this many times the same peer's best
_CLOSE = 1.15  # a peer's second-best setting is timed too if it is this close to the best peer
_NOISE_SECONDS = 0.1


class Referee:
    def __init__(self, *, repeats: int, time_out: float, ours_only: bool) -> None:
        self.repeats = repeats
        self.faults: list[str] = []
        self._time_out = time_out
        self._ours_only = ours_only
        self._races: dict[tuple[Entry, ...], list[Runner]] = {}
        self._answers: dict[Workload, tuple[Contender, tuple[int, int]]] = {}

    def race(self, workload: Workload, contenders: Iterable[Contender]) -> list[Runner]:
        return self.interleave([(contender, workload) for contender in contenders])

    def interleave(self, entries: Iterable[Entry]) -> list[Runner]:
        """A runner for each entry. Those that were dropped have only their warm-up."""
        entries = tuple(entry for entry in entries if entry[0].ours or not self._ours_only)
        if entries not in self._races:
            self._races[entries] = runners = [Runner(*entry) for entry in entries]
            self._run(runners)
            self._judge(runners)
        return self._races[entries]

    def check_once(self, workload: Workload, contender: Contender) -> None:
        """Has an answer checked by a tool that is not being timed."""
        if not self._ours_only:
            runner = Runner(contender, workload)
            try:
                runner.take_turn(self._time_out)
            finally:
                runner.stop()
            self._judge([runner])

    def fault(self, message: str) -> None:
        self.faults.append(message)
        print(message, file=sys.stderr)

    def _run(self, runners: list[Runner]) -> None:
        with ExitStack() as stack:
            for runner in runners:
                stack.callback(runner.stop)
                rivals = _by_warm_up(runners, runner.contender.tool)
                limit = self._time_out
                if rivals and not runner.contender.ours:
                    limit = min(limit, _HOPELESS * rivals[0].times[0] + _NOISE_SECONDS)
                runner.take_turn(limit)
                for other in runners:
                    if not _runs_on(other, runners):
                        other.stop()
            finalists = [runner for runner in runners if _runs_on(runner, runners)]
            for _ in range(self.repeats):
                for runner in finalists:
                    if runner.sound:
                        runner.take_turn(self._time_out)

    def _judge(self, runners: list[Runner]) -> None:
        for runner in runners:
            who, workload = runner.contender, runner.workload
            if runner.failure:
                self.fault(f"{who} failed on {workload}: {runner.failure}")
            for answer in runner.answers:
                first, expected = self._answers.setdefault(workload, (who, answer))
                if answer != expected:
                    self.fault(
                        f"The answers differ on {workload}: {first} has {expected[0]:,} itemsets "
                        f"(checksum {expected[1]:x}), and {who} {answer[0]:,} ({answer[1]:x})."
                    )


def fastest(runners: Sequence[Runner]) -> Runner | None:
    """The best that ran to the end, or else the one that was given longest."""
    finished = [runner for runner in runners if runner.sound and len(runner.times) > 1]
    if finished:
        return min(finished, key=lambda runner: runner.seconds)
    return max((r for r in runners if r.over), key=lambda runner: runner.seconds, default=None)


def _by_warm_up(runners: list[Runner], tool: str) -> list[Runner]:
    warm = [r for r in runners if r.contender.tool == tool and r.sound and r.times]
    return sorted(warm, key=lambda runner: runner.times[0])


def _runs_on(runner: Runner, runners: list[Runner]) -> bool:
    rivals = _by_warm_up(runners, runner.contender.tool)
    if runner.contender.ours or runner in rivals[:1]:
        return True
    if runner not in rivals[:2]:
        return False
    best = min(r.times[0] for r in runners if r.times and not r.contender.ours)
    return runner.times[0] <= _CLOSE * best
