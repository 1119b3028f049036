"""The store: results/SUITE/LABEL/ has version.json, and a file for each run under runs/.

Every file is written whole or not at all, and a run's name is the same on every try. So a kill
at any moment loses only the run in progress, and doubles none.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from apriori_kit.errors import InputError, RunError
from apriori_kit.storage.files import replacing
from apriori_lab.experiments.execution.plan import Planned, Trial
from apriori_lab.experiments.execution.targets import Outcome
from apriori_lab.experiments.execution.trial_queue import FINISHED, TIME_OUT
from apriori_lab.experiments.suite.model import Figure, Setup, Suite
from apriori_lab.places import fingerprint

FORMAT = 1
_VERSION_FILE = "version.json"


@dataclass
class Version:
    """A suite's results under one set of conditions: the code, the site, the scale and so on."""

    folder: Path
    title: str
    conditions: dict[str, Any]
    figures: list[Planned]
    runs: dict[str, dict[int, Outcome]]  # by the trial's key, and then by repeat

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = _read(folder / _VERSION_FILE)
        figures = [
            Planned(Figure(**planned["figure"]), [_trial(**trial) for trial in planned["trials"]])
            for planned in stored["figures"]
        ]
        version = cls(folder, stored["title"], stored["conditions"], figures, defaultdict(dict))
        for file in sorted(folder.glob("runs/*.json")):
            version.note(_read(file))
        return version

    @property
    def label(self) -> str:
        return self.folder.name

    def entries(self) -> list[Outcome]:
        """The runs of its figures. Those of set-ups that the suite has dropped stay on disk."""
        keys = dict.fromkeys(trial.key for planned in self.figures for trial in planned.trials)
        return [entry for key in keys for entry in self.runs.get(key, {}).values()]

    def note(self, entry: Outcome) -> None:
        self.runs[entry["key"]][entry["repeat"]] = entry

    def needs(self, key: str, repeat: int, time_out: float) -> bool:
        """What did not finish is not tried again, unless it is now given longer."""
        standing = {
            number: entry["ending"]
            for number, entry in self.runs[key].items()
            if entry["ending"] != TIME_OUT or entry["time_out"] >= time_out
        }
        return repeat not in standing and set(standing.values()) <= {FINISHED}


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def locked(self) -> Iterator[Self]:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / ".lock").acquire(blocking=False)
        except Timeout:
            raise RunError(
                f"Another suite is running into {self.folder}, and each would disturb the "
                "other's times. Wait for it to end."
            ) from None
        with lock:
            yield self

    def draft(
        self, suite: Suite, label: str | None, conditions: dict[str, Any], figures: list[Planned]
    ) -> Version:
        """The version to add to. It keeps the figures of earlier runs. Nothing is written yet."""
        conditions = json.loads(json.dumps(conditions))
        label = label or fingerprint(json.dumps(conditions, sort_keys=True))[:8]
        folder = self._folder_of(suite.name, label)
        if not (folder / _VERSION_FILE).exists():
            return Version(folder, suite.title, conditions, figures, defaultdict(dict))
        version = Version.load(folder)
        if changed := [key for key in conditions if conditions[key] != version.conditions.get(key)]:
            raise InputError(
                f"The results labelled {label} were made with another {' and '.join(changed)}.\n"
                "Choose a new LABEL. `apriori-lab report` can compare the two."
            )
        by_name = {planned.figure.name: planned for planned in [*version.figures, *figures]}
        version.title = suite.title
        version.figures = [by_name[name] for name in suite.contents if name in by_name]
        return version

    def save(self, version: Version) -> None:
        figures = [asdict(planned) for planned in version.figures]
        about = {"title": version.title, "conditions": version.conditions, "figures": figures}
        _write(version.folder / _VERSION_FILE, about)

    def add(self, entry: Outcome) -> None:
        folder = self._folder_of(entry["suite"], entry["label"])
        _write(folder / "runs" / f"{entry['key']}-{entry['repeat']}.json", entry)

    def open(self, suite: str, label: str | None) -> Version:
        """With no label, the version that was run last."""
        files = sorted(
            (self.folder / suite).glob(f"*/{_VERSION_FILE}"), key=lambda file: file.stat().st_mtime
        )
        labels = [file.parent.name for file in files]
        if not labels:
            raise InputError(
                f"{self.folder} has no results of the suite {suite}. "
                "`make run-experiments` makes them."
            )
        if label not in (None, *labels):
            raise InputError(f"The suite {suite} has no label {label}. Use {', '.join(labels)}.")
        return Version.load(self.folder / suite / (label or labels[-1]))

    def _folder_of(self, suite: str, label: str) -> Path:
        if not re.fullmatch(r"\w[\w.+-]{0,63}", label, re.ASCII):
            raise InputError(f"{label!r} cannot be a label. Use letters, digits, dots and hyphens.")
        return self.folder / suite / label


def _trial(asked: dict[str, Any], run: dict[str, Any], **rest: Any) -> Trial:
    return Trial(Setup(**asked), Setup(**run), **rest)


def _write(file: Path, content: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as stream:
        stream.write(json.dumps({"format": FORMAT} | content, indent=1).encode())


def _read(file: Path) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(file.read_bytes())
        found = content["format"]
    except ValueError, LookupError, TypeError:
        raise InputError(f"{file} is damaged. Delete it, and run the suite again.") from None
    if found != FORMAT:
        raise InputError(
            f"{file} has format {found}, and this apriori-lab reads format {FORMAT}.\n"
            "Use the release that wrote it, or another folder with --results."
        )
    return content
