"""Temporary files that tasks read in place of a file that they cannot read directly."""

import sys
import tempfile
import weakref
from dataclasses import replace

from apriori_kit.errors import InputError
from apriori_kit.inputs.files.splits import Split, reading_errors
from apriori_kit.options.sizes import MIB
from apriori_kit.storage.failures import discard, spilling


class Copy:
    """A temporary file, which is deleted when this object is no longer referenced."""

    def __init__(self) -> None:
        with spilling():
            self.file = tempfile.NamedTemporaryFile(prefix="apriori-kit-")  # noqa: SIM115
        weakref.finalize(self, discard, self.file)

    def write(self, content: bytes) -> None:
        with spilling():
            self.file.write(content)

    def in_place_of(self, file: Split) -> Split:
        with spilling():
            self.file.flush()
        plain = replace(file, version=None, compression=None, encoding="utf-8")
        return replace(plain, location=self.file.name, stop=self.file.tell(), copy=self)


def seekable(binary: Split) -> Split:
    """The binary file itself, or an uncompressed copy if it is compressed."""
    file = replace(binary, encoding="utf-8")
    if not file.compression:
        return file
    copy = Copy()
    with reading_errors(file.name), file.open() as stream:
        while chunk := stream.read(MIB):
            copy.write(chunk)
    return copy.in_place_of(file)


def standard_input() -> tuple[Split, bytes]:
    """A copy of standard input, which tasks can cut into splits, and its first bytes."""
    name, copy = "Standard input", Copy()
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError(
            "Nothing is piped into standard input. Pipe the baskets in, or give a file."
        )
    with reading_errors(name):
        start = chunk = sys.stdin.buffer.read(MIB)
        while chunk:
            copy.write(chunk)
            chunk = sys.stdin.buffer.read(MIB)
    if not start:
        raise InputError(f"{name} is empty: it has no baskets.")
    return copy.in_place_of(Split(name, "", None, "", None, "utf-8", 0, 0)), start
