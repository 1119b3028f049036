"""Draws synthetic baskets, and writes them to a file."""

import gzip
import numbers
import os
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from apriori_kit.concurrency import parallel, progress
from apriori_kit.errors import InputError
from apriori_kit.kernels.synthetic import draw_baskets
from apriori_kit.storage import files
from apriori_kit.synthetic import distributions
from apriori_kit.synthetic.patterns import draw_patterns
from apriori_kit.synthetic.shape import Shape, parse_name

_ITEMS_PER_CHUNK = 2**18


def generate(name: str, *, seed: int, output: files.Location, threads: int | None = None) -> None:
    """Writes a synthetic data set, with one basket on each line.

    `name` gives the shape, as in T10D1000KN10K. The same name and `seed` give the same bytes on any
    number of `threads`. An `output` whose name ends in .gz is compressed.
    """
    shape = parse_name(name)
    _check_whole("seed", seed, least=0)
    threads = parallel.usable_cores() if threads is None else threads
    _check_whole("number of threads", threads, least=1)
    source = _Source(shape, seed)
    zipped = os.fspath(output).lower().endswith(".gz")
    step = max(1, _ITEMS_PER_CHUNK // shape.mean_length)

    def make_chunk(first: int) -> Iterator[bytes | memoryview]:
        lines = source.draw(first, min(first + step, shape.baskets))
        # A gzip file may hold several members, so each thread compresses its own chunk.
        yield gzip.compress(lines, compresslevel=1, mtime=0) if zipped else lines

    firsts = range(0, shape.baskets, step)
    chunks = parallel.stream_batched(make_chunk, firsts, threads=threads, ahead=2)
    with files.replacing(output) as stream, closing(chunks):
        for chunk in chunks:
            stream.write(chunk)
            progress.advance()


class _Source:
    """Holds the patterns as the kernel's tables. Any thread can draw any range of baskets."""

    def __init__(self, shape: Shape, seed: int) -> None:
        patterns = [p for p in draw_patterns(shape.items, seed) if p.corruption < 1]
        members = [item for pattern in patterns for item in pattern.items]
        usable, codes = np.unique(members, return_inverse=True)
        if shape.mean_length > len(usable):
            raise InputError(
                f"Baskets cannot have a mean length of {shape.mean_length:,}: the patterns of "
                f"seed {seed} use only {len(usable):,} of the {shape.items:,} items. Lower T."
            )
        # A variant is a pattern and the number of its items, at least one, that corruption leaves.
        variants, weights, start = [], [], 0
        for pattern in patterns:
            end, weight = start + len(pattern.items), pattern.weight * (1 - pattern.corruption)
            for kept in range(end - start, 0, -1):
                variants.append((start, end, kept))
                weights.append(weight)
                weight *= pattern.corruption
            start = end
        lengths = distributions.poisson_weights(shape.mean_length - 1)
        labels = np.array([b"%d " % item for item in usable], "S8")
        self._key = distributions.key(seed, "baskets")
        self._words = len(usable) // 64 + 1
        self._longest = len(lengths) + max(len(pattern.items) for pattern in patterns)
        self._tables = (
            distributions.alias_table(lengths),
            distributions.alias_table(weights),
            np.array(variants, np.uint32),
            codes.astype(np.uint32),
            labels.view(np.uint64),
            np.char.str_len(labels).astype(np.uint8),
        )

    def draw(self, first: int, stop: int) -> memoryview:
        held = np.zeros(self._words, np.uint64)
        summary = np.zeros(self._words // 64 + 1, np.uint64)
        text = np.empty((stop - first) * self._longest * 8, np.uint8)
        size = draw_baskets(self._key, first, stop, *self._tables, held, summary, text)
        return text[:size].data


def _check_whole(what: str, value: object, *, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"The {what} must be a whole number, {least} or more, not {value!r}.")
