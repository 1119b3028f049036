"""Where the kit's own files, its downloads and its clusters' state are kept."""

import hashlib
import os
from pathlib import Path

import platformdirs
import platformdirs.unix

_PACKAGE = Path(__file__).parent
# A wheel carries the checkout's ansible/, docker/ and the like under assets/.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parents[1]


def cache_folder() -> Path:
    return Path(os.environ.get("APRIORI_KIT_CACHE") or platformdirs.user_cache_dir("apriori-kit"))


def state_folder() -> Path:
    # macOS gets the Unix folder too, because SSH's options break on "Application Support".
    chosen = os.environ.get("APRIORI_LAB_STATE")
    return (
        Path(chosen).absolute() if chosen else platformdirs.unix.Unix("apriori-kit").user_state_path
    )


def files_under(root: Path) -> list[Path]:
    """The files in a folder, in a fixed order, without Python's caches."""
    return sorted(p for p in root.rglob("*") if p.is_file() and "__pycache__" not in p.parts)


def fingerprint(*sources: Path | str | bytes) -> str:
    """A short name for the content of some folders and texts."""
    digest = hashlib.sha256()
    for source in sources:
        if isinstance(source, Path):
            for file in files_under(source):
                digest.update(f"{file.relative_to(source)}\0".encode() + file.read_bytes())
        else:
            digest.update((source.encode() if isinstance(source, str) else source) + b"\0")
    return digest.hexdigest()[:16]
