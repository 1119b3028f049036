"""What the operator's machine remembers of a cluster."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from apriori_kit.errors import InputError, RunError
from apriori_kit.storage.files import replacing
from apriori_lab.places import state_folder


@dataclass(frozen=True)
class State:
    """A cluster's state folder, which holds its keys, its manifest and the last request to `up`."""

    name: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,18}[a-z0-9])?", self.name):
            raise InputError(
                f"{self.name!r} cannot name a cluster, because it goes into host names.\n"
                "Use up to 20 lower-case letters, digits and inner hyphens."
            )

    @property
    def folder(self) -> Path:
        return state_folder() / "clusters" / self.name

    def read(self, what: str) -> Any:
        try:
            return json.loads((self.folder / f"{what}.json").read_text())
        except FileNotFoundError:
            return None

    def write(self, what: str, value: object) -> None:
        with replacing(self._ensure_folder() / f"{what}.json") as file:
            file.write(json.dumps(value, indent=2).encode())

    def forget(self, what: str) -> None:
        (self.folder / f"{what}.json").unlink(missing_ok=True)

    def keep(self, file: Path) -> Path:
        return Path(shutil.copy(file, self._ensure_folder()))

    def erase(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Locks the cluster, so that only one of `up`, `scale` and `down` runs at a time."""
        try:
            lock = FileLock(state_folder() / "locks" / self.name).acquire(timeout=0)
        except Timeout:
            raise RunError(
                f"Another command is changing the cluster {self.name}. Wait for it to end."
            ) from None
        with lock:
            yield

    def _ensure_folder(self) -> Path:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.folder
