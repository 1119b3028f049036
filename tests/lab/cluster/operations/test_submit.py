from pathlib import Path
from types import SimpleNamespace

import click
import pyarrow as pa
import pytest
from deltalake import write_deltalake

import apriori_kit as ak
from apriori_lab.cluster.operations.submit import Workspace, parse_call, spell_call
from support.oracle import as_dict, named


def test_a_call_is_passed_on_as_it_was_read():
    given = parse_call("itemsets", ["--separator", "-", "-o", "a b.csv", "in.dat", "--maps=4"])
    assert given == {"INPUT": "in.dat", "--separator": "-", "--output": "a b.csv", "--maps": 4}
    assert parse_call("itemsets", spell_call(given)) == given


def test_repeated_options_and_switches_are_spelled_out():
    given = {"--basket": ("day", "till"), "--prune-redundant": True, "--min-count": 1}
    assert spell_call({"--header": False}) == ["--no-header"]
    words = ["--basket=day", "--basket=till", "--prune-redundant", "--min-count=1"]
    assert spell_call(given) == words


def test_a_wrong_option_is_refused_here():
    with pytest.raises(click.UsageError, match="--min-cuont"):
        parse_call("itemsets", ["in.dat", "--min-cuont", "2"])


@pytest.fixture
def uploaded(tmp_path):
    """Uploads to a folder that stands for the master, and returns the copy's path."""

    def upload(source, meanwhile=lambda: None):
        def write(target, content):
            Path(target).parent.mkdir(parents=True, exist_ok=True)
            Path(target).write_bytes(content.read())
            meanwhile()

        folder = tmp_path / "master"
        return folder / Workspace(SimpleNamespace(write=write), str(folder), [], "").upload(source)

    return upload


def test_a_delta_partition_arrives_without_its_overwritten_rows(tmp_path, uploaded):
    for item in "on":
        rows = pa.table({"day": [1], "items": [[item]]})
        write_deltalake(tmp_path / "table", rows, partition_by="day", mode="overwrite")
    assert as_dict(ak.itemsets(uploaded(tmp_path / "table" / "day=1"), min_count=1)) == named(n=1)


def test_a_linked_partition_arrives_too(tmp_path, uploaded):
    for folder, item in (("table/day=1", "a"), ("elsewhere", "b")):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "part.dat").write_text(f"{item}\n")
    (tmp_path / "table" / "day=2").symlink_to(tmp_path / "elsewhere")
    assert as_dict(ak.itemsets(uploaded(tmp_path / "table"), min_count=1)) == named(a=1, b=1)


def test_an_unfinished_folder_is_refused(tmp_path, uploaded):
    (tmp_path / "out" / "_temporary").mkdir(parents=True)
    (tmp_path / "out" / "part.dat").write_text("a\n")
    with pytest.raises(ak.InputError, match="still being written"):
        uploaded(tmp_path / "out")


def test_an_input_that_changes_during_the_upload_is_refused(tmp_path, uploaded):
    (source := tmp_path / "a.dat").write_text("a\n")
    with pytest.raises(ak.InputError, match="changed during the run"):
        uploaded(source, meanwhile=lambda: source.write_text("b\n"))
