"""Reads whole lines from a text file: its first lines, or those of a split."""

import sys
from collections.abc import Iterator
from dataclasses import replace

lazy import webencodings

from apriori_kit.errors import InputError
from apriori_kit.inputs.files.splits import Split, reading_errors
from apriori_kit.kernels.loading.dictionary import SLACK
from apriori_kit.options.naming import option
from apriori_kit.options.sizes import MIB, format_size

LONGEST_LINE = 64 * MIB
_READ_BYTES = 1 * MIB
_HEAD_BYTES = 1 << 16
_TAIL_BYTES = 1 << 12
_LONGEST_HEAD = 8 * MIB
_HEAD_LINES = 8
# Text may have one zero byte in this many, as some tills write. A zero is read as white space.
_BYTES_A_STRAY_ZERO = 1000
_SIGNATURES = {
    b"\x1f\x8b": "It is gzipped: give it a name that ends in .gz.",
    b"\xfd7zXZ": "It is compressed: give it a name that ends in .xz.",
    b"PAR1": "It is Parquet: give it a name that ends in .parquet.",
    b"PK\x03\x04": "Unpack it if it is a zip archive, or end its name in .xlsx if a workbook.",
    b"\xd0\xcf\x11\xe0": "If it is a workbook, give it a name that ends in .xls.",
}


def read_head(split: Split) -> tuple[Split, bytes]:
    """Returns the file with the encoding that its byte-order mark gives, and its first lines.

    The lines are whole and in UTF-8. There are enough to tell how the file is written.
    """
    if split.encoding == "utf-8":
        with reading_errors(split.name), split.open() as stream:
            split = replace(split, encoding=webencodings.decode(stream.read(4), "utf-8")[1].name)
    return split, _first_lines(split)


def read_tail(split: Split, head: bytes) -> tuple[int, bytes]:
    """The file's last bytes and their offset. A large compressed file gives none."""
    if len(head) < _HEAD_BYTES // 2 or len(head) == split.size:
        return 0, head
    if not split.is_splittable:
        return 0, b""
    start = max(split.stop - _TAIL_BYTES, 0)
    with reading_errors(split.name), split.open(start) as stream:
        return start, stream.read(_TAIL_BYTES)


def _first_lines(split: Split) -> bytes:
    with reading_errors(split.name), split.open() as stream:
        head = more = bytes(stream.read(_HEAD_BYTES))
        if head.count(0) > 1 + len(head) // _BYTES_A_STRAY_ZERO or head.startswith(b"\x1f\x8b"):
            known = (way for start, way in _SIGNATURES.items() if head.startswith(start))
            way_out = next(known, f"If it is UTF-16, add {option(encoding='utf-16')}.")
            cause = f"{split.name} is not {split.encoding} text: it has zero bytes."
            raise InputError(f"{cause} {way_out}")
        # More is read while SPMF's @ITEM lines go on, or while a wide table has shown few lines.
        while b"@ITEM=" in more or (
            len(head) < _LONGEST_HEAD and max(map(head.count, b"\r\n")) < _HEAD_LINES
        ):
            if not (more := stream.read(len(head))):
                return head
            head += more
        if not stream.read(1):
            return head
    return head[: max(map(head.rfind, b"\r\n")) + 1 or _HEAD_BYTES]


def read_lines(split: Split, size: int = _READ_BYTES) -> Iterator[tuple[bytearray, int, int]]:
    """Yields (buffer, start, end), where that range holds whole lines. The buffer is reused."""
    # Reading starts one byte early, and all up to the first line break is the previous split's.
    skips_line = split.start > split.format.header_bytes
    position = split.start - 1 if skips_line else split.format.header_bytes
    stop = split.stop if split.is_splittable else sys.maxsize
    stop = min(stop, split.format.totals_byte or stop)
    buffer, held, has_more = bytearray(size + SLACK), 0, True
    with reading_errors(split.name), split.open(position) as stream:
        while has_more and position < stop:
            if held + SLACK == len(buffer):
                buffer = _grown(buffer, split)
            read = stream.readinto(memoryview(buffer)[held : len(buffer) - SLACK])
            if not read:
                buffer[held], read, has_more = ord("\n"), 1, False
            held += read
            feed = buffer.rfind(b"\n", 0, held)
            end = max(feed, buffer.rfind(b"\r", feed + 1, held)) + 1
            if position + end > stop:
                end = _after_line(buffer, stop - position - 1)
            if end:
                yield buffer, _after_line(buffer, 0) if skips_line else 0, end
                buffer[: held - end] = buffer[end:held]
                position, held, skips_line = position + end, held - end, False


def read_texts(split: Split, size: int = _READ_BYTES) -> Iterator[bytes]:
    for buffer, start, end in read_lines(split, size):
        yield bytes(memoryview(buffer)[start:end])


def _after_line(buffer: bytearray, start: int) -> int:
    feed = buffer.find(b"\n", start)
    early_return = buffer.find(b"\r", start, feed if feed >= 0 else len(buffer))
    return (early_return if early_return >= 0 else feed) + 1


def _grown(buffer: bytearray, split: Split) -> bytearray:
    if len(buffer) > LONGEST_LINE:
        raise InputError(
            f"{split.name} has a line of over {format_size(LONGEST_LINE)}, the limit. "
            "Put each basket, or each row, on a line of its own."
        )
    return buffer + bytes(len(buffer))
