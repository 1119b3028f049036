"""Downloads the public data sets, checks them, and keeps them in the cache."""

import gzip
import hashlib
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import pooch

from apriori_kit.errors import RunError
from apriori_kit.storage.files import replacing
from apriori_lab.places import cache_folder

_FIMI = "https://fimi.uantwerpen.be/data"
# This mirror of the FIMI repository serves gzip data even under a name that ends in `.dat`.
_FIMI_AT_RPI = "https://www.cs.rpi.edu/~zaki/Workshops/FIMI/data"
_SPMF = "https://www.philippe-fournier-viger.com/spmf/publicdatasets"
_GITHUB = "https://raw.githubusercontent.com"
_GAZELLE = "Blue Martini Software, KDD Cup 2000; Zheng, Kohavi and Mason, 2001; SPMF's copy"
_SPMF_SEPARATORS = (b"-1", b"-2")


class UnavailableError(RunError):
    """No valid copy of a data set could be found. The set-ups that use it are skipped."""


@dataclass(frozen=True)
class Source:
    url: str
    gzipped: bool = False


@dataclass(frozen=True)
class PublicSet:
    sources: list[Source]  # They are tried in this order.
    baskets: int
    # This is the SHA-256 of the normalised baskets, or of the file as its publisher wrote it.
    sha256: str
    credit: str


PUBLIC = {
    "retail": PublicSet(
        [Source(f"{_FIMI}/retail.dat"), Source(f"{_FIMI_AT_RPI}/retail.dat", gzipped=True)],
        88_162,
        "8eebf67a21e008e2c6a0ebe0d8ca44bb7abfd6b22386112ea0a92b4a47067092",
        "Tom Brijs et al., KDD 1999; FIMI repository (Goethals and Zaki)",
    ),
    "kosarak": PublicSet(
        [Source(f"{_FIMI}/kosarak.dat"), Source(f"{_FIMI_AT_RPI}/kosarak.dat.gz", gzipped=True)],
        990_002,
        "b7855ba155567d52390aa2a9eb09bb91ca27b5c737d358010501038f42d13dcf",
        "Ferenc Bodon; FIMI repository (Goethals and Zaki)",
    ),
    "T10I4D100K": PublicSet(
        [Source(f"{_FIMI}/T10I4D100K.dat"), Source(f"{_FIMI_AT_RPI}/T10I4D100K.dat", gzipped=True)],
        100_000,
        "9efa76cece5dc2b677970dc41ced21830b8d12c4525646cbc4947abb03ce517d",
        "IBM Almaden Quest generator; FIMI repository (Goethals and Zaki)",
    ),
    "BMS-WebView-1": PublicSet(
        [
            Source(f"{_SPMF}/BMS1_spmf.txt"),
            Source(
                f"{_GITHUB}/chimenegit/ProblemeDeCouverture"
                "/6f7e021fc1bc016202bf48872c2201d1eaae2184/BMSVIEW1%20(1).txt"
            ),
        ],
        59_601,
        "c66faab070539a06f4f8b6cad6bb4b1b525e8bca5f3dc9ce3b14e9aa5c8b24d5",
        _GAZELLE,
    ),
    "BMS-WebView-2": PublicSet(
        [
            Source(f"{_SPMF}/BMS2.txt"),
            Source(
                f"{_GITHUB}/VandinLab/VCRadSPM"
                "/d899b08df7a5237d95275365edbfc250b2da3520/data/BMS2.txt"
            ),
        ],
        77_512,
        "4cd78d2d07a0ae3ee4b471b19260c1a2d5252301657d7e9dd33335e4c10f39df",
        _GAZELLE,
    ),
}


def obtain(name: str, folder: Path | None) -> Path:
    """Returns a checked copy in the cache. If the user names a `folder`, nothing is downloaded."""
    cached = cache_folder() / "data" / f"{name}.dat"
    if not cached.exists():
        baskets = _from_sources(name) if folder is None else _from_folder(name, folder)
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as stream:
            stream.write(baskets)
    return cached


def _from_folder(name: str, folder: Path) -> bytes:
    file, url = folder / f"{name}.dat", PUBLIC[name].sources[0].url
    way_out = f"Fetch it from {url}, or leave out DATA."
    if not file.is_file():
        raise UnavailableError(f"{file} is absent. {way_out}")
    try:
        return _normalise_and_check(name, file.read_bytes())
    except UnavailableError as error:
        raise UnavailableError(f"{file} {error}, so it is not {name}. {way_out}") from None


def _from_sources(name: str) -> bytes:
    faults = []
    for source in PUBLIC[name].sources:
        try:
            return _normalise_and_check(name, _download(source))
        except UnavailableError as error:
            faults.append(f"{source.url} {error}")
    raise UnavailableError(
        f"Cannot fetch {name}: {'; '.join(faults)}. "
        f"Put it in a folder as {name}.dat, and name the folder with DATA=."
    )


def _download(source: Source) -> bytes:
    pooch.get_logger().setLevel("WARNING")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            content = Path(pooch.retrieve(source.url, None, "download", scratch)).read_bytes()
        except OSError as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            raise UnavailableError(
                f"answered {status}" if status else "cannot be reached"
            ) from error
    try:
        return gzip.decompress(content) if source.gzipped else content
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnavailableError("is not a whole gzip file") from error


def _normalise_and_check(name: str, content: bytes) -> bytes:
    """Returns the baskets with single spaces and LF line ends, and without SPMF's separators."""
    known = PUBLIC[name]
    baskets = [
        b" ".join(item for item in items if item not in _SPMF_SEPARATORS) + b"\n"
        for items in map(bytes.split, content.splitlines())
        if items
    ]
    if len(baskets) != known.baskets:
        raise UnavailableError(f"has {len(baskets):,} baskets, not {known.baskets:,}")
    normalised = b"".join(baskets)
    if known.sha256 not in (hashlib.sha256(text).hexdigest() for text in (normalised, content)):
        raise UnavailableError("has the wrong checksum")
    return normalised
