"""A damaged cache of kernels is compiled again and mended."""

import importlib
import os
import shutil
import sys

import numpy as np
import pytest

import apriori_kit as ak
from apriori_kit.kernels.jit import cache
from apriori_kit.kernels.jit.compiler import Kernel
from apriori_kit.kernels.jit.numba_internals import target_of
from apriori_kit.kernels.store import count_occurrences, tally
from support.oracle import as_dict, named
from support.running import run


def file_of(kernel):
    return cache.file_for(kernel._function, target_of(kernel.load()))


def flip_a_bit(file, _):
    content = bytearray(file.read_bytes())
    content[content.index(b"\x7fELF" if sys.platform == "linux" else b"tally") + 100] ^= 1
    file.write_bytes(content)


def put_a_folder(file, _):
    file.unlink()
    (file / "inner").mkdir(parents=True)


def put_a_pipe(file, _):
    file.unlink()
    os.mkfifo(file)


DAMAGES = {
    "missing": lambda file, _: file.unlink(),
    "empty": lambda file, _: file.write_bytes(b""),
    "truncated": lambda file, _: file.write_bytes(file.read_bytes()[:-50]),
    "bit-flipped": flip_a_bit,
    "swapped": lambda file, other: shutil.copy(other, file),
    "a folder": put_a_folder,
    "a pipe": put_a_pipe,
}


@pytest.fixture
def compilations(monkeypatch, tmp_path):
    """Moves the cache to a copy that holds two kernels. Lists the calls of `compile_all`."""
    for kernel in (tally, count_occurrences):
        shutil.copy(file_of(kernel), tmp_path)
    calls = []
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(cache, "compile_all", lambda: calls.append("compiled"))
    return calls


def counts_from_a_fresh_load():
    counts = np.zeros(3, np.int64)
    Kernel(tally._function)(np.array([2, 0, 2], np.uint32), counts)
    return counts.tolist()


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_kernel_is_compiled_once_and_stored_again(compilations, tmp_path, damage):
    assert (counts_from_a_fresh_load(), compilations) == ([1, 0, 2], [])
    DAMAGES[damage](file_of(tally), file_of(count_occurrences))
    assert (counts_from_a_fresh_load(), compilations) == ([1, 0, 2], ["compiled"])
    assert (counts_from_a_fresh_load(), compilations) == ([1, 0, 2], ["compiled"])
    assert {*tmp_path.iterdir()} == {file_of(tally), file_of(count_occurrences)}


def test_a_kernel_runs_even_if_it_cannot_be_stored(compilations, tmp_path):
    shutil.rmtree(tmp_path)
    assert counts_from_a_fresh_load() == [1, 0, 2]


def test_a_lock_that_cannot_be_taken_leaves_the_compiling_to_the_caller(monkeypatch, tmp_path):
    (tmp_path / "lock").mkdir()
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(cache, "compile_all", cache.compile_all.__wrapped__)
    assert counts_from_a_fresh_load() == [1, 0, 2]
    assert cache.read(file_of(tally)) is not None


def test_the_command_answers_and_mends_the_cache_without_a_warning(tmp_path):
    copy = tmp_path / cache.cache_folder().name
    damaged = copy / file_of(tally).name
    copy.mkdir()
    # Only the current kernels are copied, since the cache may also hold those of other versions.
    for module in cache.kernel_modules():
        for value in vars(importlib.import_module(module)).values():
            if isinstance(value, Kernel):
                shutil.copy(file_of(value), copy)
    flip_a_bit(damaged, None)
    (tmp_path / "baskets.dat").write_text("a b\na\n")
    strict = {"APRIORI_KIT_CACHE": str(tmp_path), "PYTHONWARNINGS": "error"}
    arguments = tmp_path / "baskets.dat", "--min-count", 2, "-o", tmp_path / "found.parquet"
    done = run("itemsets", *arguments, env=os.environ | strict)
    assert done.returncode == 0, done.stderr
    assert "Compiling kernels" in done.stderr
    assert [word for word in ("Stopped", "Traceback", "Warning") if word in done.stderr] == []
    assert as_dict(ak.load(tmp_path / "found.parquet")) == named(a=2)
    assert cache.read(damaged) is not None
