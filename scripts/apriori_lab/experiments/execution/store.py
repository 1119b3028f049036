"""Stores results in RESULTS/SUITE/LABEL/: version.json, and a file for each trial under runs/.

Every file is written whole or not at all, and a trial always has the same file name. So killing
the program loses only the trial in progress, and never stores one twice.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from apriori_kit.errors import InputError, RunError
from apriori_kit.storage.files import replacing
from apriori_lab.experiments.execution.plan import PlannedFigure, PlannedSetup
from apriori_lab.experiments.execution.targets import Outcome
from apriori_lab.experiments.execution.trial_queue import FAILED, FINISHED, TIME_OUT
from apriori_lab.experiments.suite.model import Figure, Setup, Suite
from apriori_lab.places import fingerprint

FORMAT = 1
_VERSION_FILE = "version.json"
# These fields of a PlannedSetup have other names in the stored format.
_STORED_NAMES = {"actual": "run", "caveat": "doubt"}


@dataclass
class Version:
    """A suite's results under one set of conditions: the code, the target and the overrides."""

    folder: Path
    title: str
    conditions: dict[str, Any]  # The target's description is under the key "site".
    figures: list[PlannedFigure]
    outcomes_by_key: dict[str, dict[int, Outcome]]  # The inner key is the trial's number.

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = _read(folder / _VERSION_FILE)
        figures = [
            PlannedFigure(Figure(**planned["figure"]), [*map(_decode_setup, planned["trials"])])
            for planned in stored["figures"]
        ]
        version = cls(folder, stored["title"], stored["conditions"], figures, defaultdict(dict))
        for file in sorted(folder.glob("runs/*.json")):
            version.add(_read(file))
        return version

    @property
    def label(self) -> str:
        return self.folder.name

    def outcomes(self) -> list[Outcome]:
        """The outcomes of its figures' trials, without those of set-ups the suite has dropped."""
        keys = dict.fromkeys(setup.key for planned in self.figures for setup in planned.setups)
        return [outcome for key in keys for outcome in self.outcomes_by_key.get(key, {}).values()]

    def add(self, outcome: Outcome) -> None:
        self.outcomes_by_key[outcome["key"]][outcome["repeat"]] = outcome

    def needs(self, key: str, number: int, time_out: float) -> bool:
        """Whether a trial is still to run. A set-up that has hit a limit gets no more trials.

        A failed trial runs again, and so does one that timed out under a shorter time-out.
        """
        final = {
            outcome["repeat"]: outcome["ending"]
            for outcome in self.outcomes_by_key[key].values()
            if outcome["ending"] != FAILED
            and (outcome["ending"] != TIME_OUT or outcome["time_out"] >= time_out)
        }
        return number not in final and set(final.values()) <= {FINISHED}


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
        self,
        suite: Suite,
        label: str | None,
        conditions: dict[str, Any],
        figures: list[PlannedFigure],
    ) -> Version:
        """Returns the version to add trials to, with its earlier figures. It writes nothing."""
        conditions = json.loads(json.dumps(conditions))
        label = label or fingerprint(json.dumps(conditions, sort_keys=True))[:8]
        folder = self._folder_of(suite.name, label)
        if not (folder / _VERSION_FILE).exists():
            return Version(folder, suite.title, conditions, figures, defaultdict(dict))
        version = Version.load(folder)
        if changed := [
            "machine or cluster" if key == "site" else key
            for key, value in conditions.items()
            if value != version.conditions.get(key)
        ]:
            raise InputError(
                f"The results labelled {label} were made with another {' and '.join(changed)}.\n"
                "Choose a new LABEL. `apriori-lab report` can compare the two."
            )
        by_name = {planned.figure.name: planned for planned in [*version.figures, *figures]}
        version.title = suite.title
        version.figures = [by_name[name] for name in suite.figure_names if name in by_name]
        return version

    def save(self, version: Version) -> None:
        figures = [
            {"figure": asdict(planned.figure), "trials": [*map(_encode_setup, planned.setups)]}
            for planned in version.figures
        ]
        about = {"title": version.title, "conditions": version.conditions, "figures": figures}
        _write(version.folder / _VERSION_FILE, about)

    def add(self, outcome: Outcome) -> None:
        folder = self._folder_of(outcome["suite"], outcome["label"])
        _write(folder / "runs" / f"{outcome['key']}-{outcome['repeat']}.json", outcome)

    def open(self, suite: str, label: str | None) -> Version:
        """Loads the version with this label, or with no label the one that was run last."""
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


def _encode_setup(setup: PlannedSetup) -> dict[str, Any]:
    return {_STORED_NAMES.get(name, name): value for name, value in asdict(setup).items()}


def _decode_setup(stored: dict[str, Any]) -> PlannedSetup:
    values = {f.name: stored[_STORED_NAMES.get(f.name, f.name)] for f in fields(PlannedSetup)}
    return PlannedSetup(Setup(**values.pop("asked")), Setup(**values.pop("actual")), **values)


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
