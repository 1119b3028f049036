"""Opening and replacing files on this machine."""

import errno
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import PureWindowsPath

import pytest
from pyarrow import fs

import apriori_kit as ak
from apriori_kit.storage import failures, files
from apriori_kit.storage.versions import version_of, wait_for_next_tick
from support.saving import written


@pytest.mark.parametrize("path", ["C://data/a.csv", r"C:\a.csv", "old/http://a.csv", "at:/a.csv"])
def test_a_path_is_not_taken_for_a_uri(path):
    assert files.is_local(path)
    assert isinstance(files.resolve(path)[0], fs.LocalFileSystem)


def test_a_windows_path_gets_its_draft_in_its_own_folder(tmp_path, monkeypatch):
    class WindowsPath(PureWindowsPath):
        expanduser = absolute = resolve = lambda self: self

        def glob(self, pattern):
            return []

    folder = written(tmp_path, "C:/my.data/out.csv", "old").parent
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(files, "Path", WindowsPath)
    with files.replacing(r"C:\my.data\out.csv") as stream:
        stream.write(b"new")
        assert len([*folder.glob(".out.csv.*.partial")]) == 1
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"out.csv": "new"}


def test_a_file_uri_is_written_through_its_link(tmp_path):
    target = written(tmp_path, "my target.csv", "old")
    (tmp_path / "my link.csv").symlink_to(target)
    with files.replacing(f"file:{tmp_path}/my link.csv") as stream:
        stream.write(b"new")
    assert target.read_text() == "new"


def test_saved_itemsets_in_a_named_pipe_are_refused(tmp_path):
    os.mkfifo(pipe := tmp_path / "saved.parquet")
    arguments = ["rules", "--from", pipe, "--min-confidence", "0.5"]
    done = subprocess.run(
        [sys.executable, "-m", "apriori_kit", *arguments], capture_output=True, timeout=60
    )
    assert (done.returncode, b"is not a plain file" in done.stderr) == (2, True)
    with pytest.raises(ak.InputError, match="is not a plain file"):
        ak.load(pipe)


def test_a_file_that_changes_while_it_is_open_is_refused(tmp_path):
    path = written(tmp_path, "saved.parquet", "old")
    with pytest.raises(ak.InputError, match="changed while it was read"), files.open_plain(path):
        path.write_text("newer")


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EIO, errno.EROFS, None])
def test_any_failed_spill_names_tmpdir(code):
    folder = tempfile.gettempdir()
    with pytest.raises(ak.RunError, match=f"spill to {folder}: .*TMPDIR"), failures.spilling():
        raise OSError(code, "failed")


def test_another_machines_copy_counts_until_it_changes(tmp_path):
    disk, path = fs.LocalFileSystem(), str(written(tmp_path, "a.dat", "1 2\n"))
    own = version_of(disk, disk.get_file_info(path))
    drivers = replace(own, stamp="other times", host="the driver")
    wait_for_next_tick([own])
    wait_for_next_tick([replace(own, changed_ns=own.seen_ns)])
    assert drivers.is_current(disk, path)
    assert not replace(drivers, host=own.host).is_current(disk, path)
    assert not replace(drivers, modified_second=own.modified_second + 60).is_current(disk, path)
    written(tmp_path, "a.dat", "3 4\n")
    assert not drivers.is_current(disk, path)
