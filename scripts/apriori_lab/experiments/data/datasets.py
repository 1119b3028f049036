"""Provides a generated, public or local data set as a file, shortened to the suite's scale."""

import gzip
import io
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pooch import file_hash

from apriori_kit.errors import InputError
from apriori_kit.storage.files import replacing
from apriori_kit.synthetic.shape import parse_name
from apriori_lab.cluster.operations.deploy import PACKAGE
from apriori_lab.experiments.data import public
from apriori_lab.places import cache_folder, fingerprint

APRIORI_KIT = [sys.executable, "-P", "-m", "apriori_kit"]


@dataclass(frozen=True)
class Data:
    file: Path
    sha256: str
    baskets: int
    baskets_unscaled: int


def locate(name: str, folder: Path) -> str:
    """Checks a data set's name and returns it. A user's file is returned as its full path."""
    if name in public.PUBLIC:
        return name
    if re.fullmatch(r"T\d\w*", name):
        parse_name(name)
        return name
    if not (file := folder / Path(name).expanduser()).is_file():
        raise InputError(
            f"There is no data set {name}. Use a name like T10D1000KN10K, "
            f"one of {', '.join(public.PUBLIC)}, or a file's path."
        )
    return str(file.resolve())


def obtain(name: str, *, seed: int, scale: float, folder: Path | None) -> Data:
    """Fetches or generates a data set. A scale below 1 keeps only its first baskets."""
    if name in public.PUBLIC or Path(name).is_absolute():
        file = public.obtain(name, folder) if name in public.PUBLIC else Path(name)
        with _open(file) as lines:
            unscaled = sum(1 for _ in lines)
        baskets = scaled(unscaled, scale)
        if baskets < unscaled:
            file = _first_lines(file, baskets)
    else:
        shape = parse_name(name)
        unscaled, baskets = shape.baskets, scaled(shape.baskets, scale)
        file = _generate(f"T{shape.mean_length}D{baskets}N{shape.items}", seed)
    return Data(file, file_hash(file), baskets, unscaled)


def scaled(number: int, scale: float) -> int:
    return max(1, round(number * scale))


def advice(data: Data, support: float, memory: int, code: str) -> tuple[str, str]:
    """The algorithm and engine that Algorithm 12 advises. This is cached, as it reads all data."""
    options = [f"--min-support={support}", f"--memory={memory}m", "--layout=baskets", "--json"]
    file = _cached(f"advice-{fingerprint(data.sha256, code, *options)}", ".json")
    if not file.exists():
        output = _ask_apriori_kit("advise", str(data.file), *options)
        with replacing(file) as stream:
            stream.write(output.encode())
    verdict = json.loads(file.read_bytes())["paper"]
    return verdict["algorithm"], verdict["engine"]


def _ask_apriori_kit(*arguments: str) -> str:
    done = subprocess.run([*APRIORI_KIT, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise InputError(done.stderr.strip())
    return done.stdout


def _generate(name: str, seed: int) -> Path:
    generator = fingerprint(PACKAGE / "synthetic", (PACKAGE / "kernels/synthetic.py").read_bytes())
    file = _cached(f"{name}-{seed}-{generator}")
    if not file.exists():
        _ask_apriori_kit("generate", name, f"--seed={seed}", f"--output={file}")
    return file


def _first_lines(whole: Path, lines: int) -> Path:
    file = _cached(f"{file_hash(whole)[:16]}-{lines}", Path(whole.name.removesuffix(".gz")).suffix)
    if not file.exists():
        with _open(whole) as source, replacing(file) as target:
            target.writelines(islice(source, lines))
    return file


def _open(file: Path) -> io.BufferedIOBase:
    return gzip.open(file) if file.suffix == ".gz" else file.open("rb")


def _cached(stem: str, suffix: str = ".dat") -> Path:
    folder = cache_folder().absolute() / "data"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{stem}{suffix}"
