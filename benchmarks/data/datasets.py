"""Where the data is: public files in a folder, and synthetic ones made once in the user's cache."""

import inspect
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs

from apriori_kit import synthetic
from apriori_kit.kernels import synthetic as synthetic_kernels
from apriori_lab.places import fingerprint
from benchmarks.data import survey


@dataclass(frozen=True)
class Public:
    name: str

    def __str__(self) -> str:
        return self.name

    def path(self) -> Path:
        folder = os.environ.get("DATA") or Path(__file__).resolve().parents[3] / "shared" / "data"
        return Path(folder, f"{self.name}.dat").expanduser().absolute()


@dataclass(frozen=True)
class Synthetic:
    """A set of the generator's, or `survey`."""

    name: str
    seed: int = 1

    def __str__(self) -> str:
        return self.name if self.seed == 1 else f"{self.name} (seed {self.seed})"

    def path(self) -> Path:
        path = cache_folder() / f"{self.name}-{self.seed}.dat"
        if not path.exists():
            if self.name == "survey":
                survey.write_survey(path, self.seed)
            else:
                synthetic.generate(self.name, seed=self.seed, output=path)
        return path


@cache
def cache_folder() -> Path:
    """Named by the code that makes the sets, so that none is stale."""
    sources = map(inspect.getsource, (synthetic_kernels, survey))
    digest = fingerprint(Path(synthetic.__file__).parent, *sources)
    folder = platformdirs.user_cache_path("apriori-kit") / f"benchmarks-{digest[:8]}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder
