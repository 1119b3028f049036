"""The peers' loader: lines of whole numbers, parsed on every core.

It beats Arrow's string functions and is close to a compiled loop, which would cost a peer's
script more to import than it saves.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain, pairwise
from pathlib import Path

import numpy as np

_PIECE_BYTES = 2**19

Split = tuple[np.ndarray, np.ndarray]  # where its baskets end, and their items
READERS: dict[str, Callable[[str], list[Split]]] = {}  # for other files, by their extension


def read_csr(path: str) -> tuple[np.ndarray, np.ndarray]:
    """The offsets of the baskets, and their items."""
    return _join(_read_pieces(path))


class FrequentBaskets:
    """A file's baskets without their infrequent items, which would only cost a peer time."""

    def __init__(self, path: str, min_count: int) -> None:
        self._pieces = _read_pieces(path)
        size = 1 + max(items.max(initial=0) for _, items in self._pieces)
        counts = sum(np.bincount(items, minlength=size) for _, items in self._pieces)
        self.size = sum(len(ends) for ends, _ in self._pieces)
        self.items = np.flatnonzero(counts >= min_count).astype(np.int32)
        self._codes = np.full(size, -1, np.int32)
        self._codes[self.items] = np.arange(len(self.items))
        # One object an item. pyfim borrows them, so they must outlive its call.
        self._objects = self.items.astype(object)

    def csr(self) -> tuple[np.ndarray, np.ndarray]:
        """The offsets of the baskets, and their items as places in `items`."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return _join(list(pool.map(self._recode, self._drain())))

    def lists(self) -> Iterator[list[int]]:
        """The baskets that are not empty, made as they are asked for."""
        return filter(None, chain.from_iterable(map(self._lists_of, self._drain())))

    def _drain(self) -> Iterator[Split]:
        while self._pieces:
            yield self._pieces.pop()

    def _recode(self, split: Split) -> Split:
        codes = self._codes.take(split[1])
        kept = np.flatnonzero(codes >= 0)
        return kept.searchsorted(split[0]), codes.take(kept)

    def _lists_of(self, split: Split) -> Iterator[list[int]]:
        ends, codes = self._recode(split)
        offsets, items = [0, *ends.tolist()], self._objects.take(codes).tolist()
        return map(items.__getitem__, map(slice, offsets, offsets[1:], strict=False))


def _read_pieces(path: str) -> list[Split]:
    if reader := READERS.get(Path(path).suffix):
        return reader(path)
    size = Path(path).stat().st_size
    with Path(path).open("rb") as file, ThreadPoolExecutor(os.cpu_count()) as pool:
        cuts = [0]
        while cuts[-1] < size:
            file.seek(cuts[-1] + _PIECE_BYTES)
            file.readline()
            cuts.append(min(file.tell(), size))

        def read(span: tuple[int, int]) -> Split:
            return _parse(os.pread(file.fileno(), span[1] - span[0], span[0]))

        return list(pool.map(read, pairwise(cuts)))


def _join(splits: list[Split]) -> tuple[np.ndarray, np.ndarray]:
    starts = accumulate((len(items) for _, items in splits), initial=0)
    offsets = [ends + start for (ends, _), start in zip(splits, starts, strict=False)]
    items = np.concatenate([items for _, items in splits])
    return np.concatenate([[0], *offsets], dtype=np.int32), items


def _parse(data: bytes) -> Split:
    text = np.frombuffer(data if data.endswith(b"\n") else data + b"\n", np.uint8)
    digits = text - np.uint8(ord("0"))
    is_digit = digits < 10
    places = np.flatnonzero(is_digit[:-1] & ~is_digit[1:])
    ends = places.searchsorted(np.flatnonzero(text == ord("\n")))
    # All numbers are read at once, from their last digit back. The first runs into text[-1].
    items, unit = digits.take(places).astype(np.int32), 1
    unfinished = np.ones(len(places), bool)
    while True:
        places -= 1
        digit = digits.take(places)
        unfinished &= digit < 10
        if not unfinished.any():
            return ends.astype(np.int32), items
        unit *= 10
        items += digit * unfinished * np.int32(unit)
