"""The public data sets: their homes, their credits and their checksums."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pooch

from apriori_kit.errors import RunError
from apriori_kit.storage.files import replacing
from apriori_lab.places import cache_folder

_FIMI = "https://fimi.uantwerpen.be/data"
_SPMF = "https://www.philippe-fournier-viger.com/spmf"
_GAZELLE = "Blue Martini Software, KDD Cup 2000; Zheng, Kohavi and Mason, 2001; SPMF's copy"
_SPMF_MARKS = (b"-1", b"-2")


class UnavailableError(RunError):
    """A set that cannot be had. Its runs are skipped."""


@dataclass(frozen=True)
class PublicSet:
    url: str
    baskets: int
    # Of the baskets with single spaces, since copies differ in format and in line ends.
    sha256: str | None
    credit: str


PUBLIC = {
    "retail": PublicSet(
        f"{_FIMI}/retail.dat",
        88_162,
        "8eebf67a21e008e2c6a0ebe0d8ca44bb7abfd6b22386112ea0a92b4a47067092",
        "Tom Brijs et al., KDD 1999; FIMI repository (Goethals and Zaki)",
    ),
    "kosarak": PublicSet(
        f"{_FIMI}/kosarak.dat", 990_002, None, "Ferenc Bodon; FIMI repository (Goethals and Zaki)"
    ),
    "T10I4D100K": PublicSet(
        f"{_FIMI}/T10I4D100K.dat",
        100_000,
        "9efa76cece5dc2b677970dc41ced21830b8d12c4525646cbc4947abb03ce517d",
        "IBM Almaden Quest generator; FIMI repository (Goethals and Zaki)",
    ),
    "BMS-WebView-1": PublicSet(
        f"{_SPMF}/publicdatasets/BMS1_spmf.txt",
        59_601,
        "c66faab070539a06f4f8b6cad6bb4b1b525e8bca5f3dc9ce3b14e9aa5c8b24d5",
        _GAZELLE,
    ),
    "BMS-WebView-2": PublicSet(
        f"{_SPMF}/datasets/BMS2.txt",
        77_512,
        "4cd78d2d07a0ae3ee4b471b19260c1a2d5252301657d7e9dd33335e4c10f39df",
        _GAZELLE,
    ),
}


def obtain(name: str, folder: Path | None) -> Path:
    """A checked copy in the cache. With a `folder` of the user's, nothing is downloaded."""
    known, cached = PUBLIC[name], cache_folder() / "data" / f"{name}.dat"
    if cached.exists():
        return cached
    way_out = f"Put it in a folder as {name}.dat, and name the folder with DATA=."
    if folder is None:
        content, origin = _download(known.url, way_out), known.url
    elif (file := folder / f"{name}.dat").is_file():
        content, origin = file.read_bytes(), str(file)
    else:
        raise UnavailableError(f"{file} is absent. Fetch it from {known.url}, or leave out DATA.")
    baskets = [
        b" ".join(item for item in items if item not in _SPMF_MARKS) + b"\n"
        for items in map(bytes.split, content.splitlines())
        if items
    ]
    text = b"".join(baskets)
    if len(baskets) != known.baskets:
        fault = f"has {len(baskets):,} baskets, not {known.baskets:,}"
    elif known.sha256 not in (None, hashlib.sha256(text).hexdigest()):
        fault = "has the wrong checksum"
    else:
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as stream:
            stream.write(text)
        return cached
    raise UnavailableError(f"{origin} {fault}, so it is not {name}. {way_out}")


def _download(url: str, way_out: str) -> bytes:
    pooch.get_logger().setLevel("WARNING")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return Path(pooch.retrieve(url, known_hash=None, path=scratch)).read_bytes()
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"it answered {status}" if status else "it cannot be reached"
            raise UnavailableError(f"Cannot fetch {url}: {cause}. {way_out}") from error
