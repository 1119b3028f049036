"""An input that changes while it is loaded stops the run."""

import os
import shutil

import pytest

from apriori_kit import InputError
from apriori_kit.engines import tasks
from apriori_kit.engines.contract import Job
from apriori_kit.engines.local.engine import LocalEngine
from apriori_kit.inputs import sources
from support.saving import (
    FLAGS,
    around_loading,
    as_table,
    counted,
    mined,
    refusal,
    save,
    some_baskets,
    written,
)


def replace_file(path):
    written(path.parent, ".next", path.read_bytes().replace(b"tea", b"jam")).replace(path)


def rewrite_keeping_size_and_time(path):
    status = path.stat()
    with path.open("r+b") as file:
        file.write(path.read_bytes().replace(b"tea", b"jam"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def replace_with_pipe(path):
    path.unlink()
    os.mkfifo(path)


CHANGES = {
    "replaced": replace_file,
    "rewritten": rewrite_keeping_size_and_time,
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "appended to": lambda path: path.write_bytes(path.read_bytes() * 2),
    "removed": lambda path: path.unlink(),
    "made a pipe": replace_with_pipe,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    ("layout", "extension"),
    [
        ("baskets", "csv"),
        ("baskets", "jsonl.gz"),
        ("long", "csv"),
        ("one-hot", "parquet"),
        ("attributes", "xlsx"),
    ],
)
def test_a_file_that_changes(tmp_path, layout, extension, change):
    path = save(as_table(layout, some_baskets(size=20))[0], tmp_path / f"a.{extension}")
    with around_loading(before=lambda: CHANGES[change](path)):
        assert f"{path} changed during the run" in refusal(path, maps=2, **FLAGS[layout])


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(
    "change",
    [
        lambda folder: written(folder, "c.dat", "3\n"),
        lambda folder: written(folder, "empty.dat", "3\n"),
        lambda folder: written(folder, "_temporary/0", ""),
        lambda folder: (folder / "b.dat").unlink(),
    ],
    ids=["a part is added", "an empty part is filled", "a job starts", "a part is removed"],
)
def test_a_folder_that_changes(tmp_path, change, when):
    for name, text in {"a.dat": "1 2\n", "b.dat": "2\n", "empty.dat": ""}.items():
        written(tmp_path, name, text)
    with around_loading(**{when: lambda: change(tmp_path)}):
        assert "changed during the run" in refusal(tmp_path)


def test_a_file_that_is_copied_for_the_tasks(tmp_path, monkeypatch):
    """On YARN, an engine copies a local file to HDFS."""
    path = written(tmp_path, "a.dat", "tea milk\n")
    monkeypatch.setattr(LocalEngine, "share", lambda _, file: shutil.copy(file, f"{file}.copy"))
    assert mined(path) == counted([["tea", "milk"]])
    with around_loading(before=lambda: replace_file(path)):
        assert "changed during the run" in refusal(path)


def test_a_part_whose_recomputation_failed_is_not_taken_for_an_empty_one():
    def fail(part, batches, side):
        raise InputError("Cannot read a.dat.")

    recomputed = [batch for _, batch in tasks.remote_map_task(Job("load", "", fail), 0, [])]
    count = Job("count", "baskets", lambda part, batches, side: [(part, b) for b in batches])
    with pytest.raises(InputError, match="Cannot read"):
        list(tasks.map_task(count, 0, recomputed))


def test_a_change_after_loading_does_not_waste_the_run(tmp_path, monkeypatch):
    path, load = written(tmp_path, "a.dat", "1 2\n"), sources.load
    monkeypatch.setattr(sources, "load", lambda *arguments: (load(*arguments), path.unlink())[0])
    assert mined(path) == counted([[1, 2]])


def test_a_file_that_is_passed_over_may_change(tmp_path):
    written(tmp_path, "a.dat", "1 2\n")
    with around_loading(before=lambda: written(tmp_path, "_SUCCESS", "")):
        assert mined(tmp_path) == counted([[1, 2]])
