import gzip
import json
import os
import pty
import re
import resource
import select
import shutil
import signal
import subprocess
import sys
import termios
from contextlib import suppress

import click
import pandas as pd
import pytest
from click.testing import CliRunner

import apriori_kit as ak
from apriori_kit.cli import commands, main
from support.running import COMMAND, run, run_here


@pytest.fixture
def baskets(tmp_path):
    path = tmp_path / "baskets.txt"
    path.write_text("a b c\na b\na\n")
    return path


@pytest.fixture
def large(tmp_path):
    """Its answer, of 67 million itemsets, takes many seconds to write."""
    path = tmp_path / "large.dat"
    path.write_text(" ".join(map(str, range(26))) + "\n")
    return path


def names(folder):
    return sorted(each.name for each in folder.iterdir())


def after_reading(said):
    """The messages after the line that says how the input was read."""
    first, _, rest = said.partition("\n")
    return rest if " was read as " in first else said


def test_results_go_to_standard_output_and_messages_to_standard_error(baskets, tmp_path):
    done = run("itemsets", baskets, "--min-count", 2, "--record", tmp_path / "record.json")
    assert (done.returncode, sorted(done.stdout.splitlines())) == (0, ["a (3)", "a b (2)", "b (2)"])
    assert "was read as a basket a row (split at white space; no header): 3 baskets" in done.stderr
    assert after_reading(done.stderr).startswith(
        "3 itemsets with a count of at least 2 in 3 baskets"
    )
    record = json.loads((tmp_path / "record.json").read_text())
    assert record["itemsets_by_length"] == {"1": 2, "2": 1}
    assert (record["settings"]["algorithm"], record["versions"]["apriori-kit"]) == (
        "depth-first",
        ak.__version__,
    )


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("itemsets missing.dat --min-count 1", 2, "missing.dat does not exist"),
        ("itemsets empty.dat --min-count 1", 2, "empty.dat is empty"),
        ("itemsets baskets.txt --min-support 2", 2, "--min-count 2"),
        ("itemsets baskets.txt --min-cuont 2", 2, "--min-count"),
        ("itemsets baskets.txt --min-count 1 --memory 1m", 2, "too little"),
        ("itemsets baskets.txt --min-count 1 --max-results 2", 1, "has 7 itemsets"),
        ("itemsets baskets.txt --min-count 1 -o out.docx", 2, "End it in .parquet"),
        ("itemsets baskets.txt --min-count 1 -o absent/out.csv", 2, "Cannot write absent/out.csv"),
        ("itemsets baskets.txt --min-count 1 -o baskets.txt", 2, "would be overwritten"),
        ("itemsets - --min-count 1", 2, "Standard input"),
        ("itemsets baskets.txt --min-count 1 -o -", 2, "Leave out --output"),
        ("rules --min-confidence 1", 2, "either INPUT or --from"),
        ("rules baskets.txt --min-count 1 --min-confidence 1 --kind closed", 2, "every subset"),
    ],
)
def test_a_failure_is_a_line_or_two_and_leaves_no_output(baskets, arguments, code, cause):
    (baskets.parent / "empty.dat").touch()
    command, *rest = arguments.split()
    done = run_here(
        main, command, "-o", "out.csv", "--record", "record.json", *rest, cwd=baskets.parent
    )
    assert (done.returncode, done.stdout) == (code, "")
    assert cause in done.stderr
    assert len(after_reading(done.stderr).splitlines()) <= 2
    assert set(names(baskets.parent)) - {"record.json"} == {"baskets.txt", "empty.dat"}


@pytest.mark.parametrize("command", ["itemsets", "rules", "advise", "describe", "generate"])
def test_help_has_an_example_and_loads_nothing_slow(command):
    done = run(command, "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert f"Example: apriori-kit {command}" in done.stdout
    assert [name for name in ("numpy", "pyarrow", "numba") if name in done.stderr] == []


@pytest.mark.parametrize("output", ["out.csv", "out.parquet", "out.html"])
def test_a_run_does_not_import_pandas(baskets, output):
    asked = ("--min-count", 1, "--min-confidence", 0, "-o", baskets.parent / output)
    done = run("rules", baskets, *asked, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    assert "pandas." not in done.stderr


class Terminal:
    def __init__(self, *arguments):
        self._screen, inner = pty.openpty()
        termios.tcsetwinsize(inner, (24, 100))
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)], stdout=inner, stderr=inner
        )
        os.close(inner)
        self.shown = ""

    def read_until(self, text):
        with suppress(OSError):  # which is how a terminal says that the program has ended
            while text not in self.shown and select.select([self._screen], [], [], 120)[0]:
                self.shown += os.read(self._screen, 4096).decode(errors="replace")
        assert text in self.shown

    def wait(self):
        code = self.process.wait()
        os.close(self._screen)
        return code


def test_a_terminal_gets_a_table(baskets):
    terminal = Terminal("rules", baskets, "--min-count", 2, "--min-confidence", 1)
    terminal.read_until("this machine")
    assert terminal.wait() == 0
    reading, *table = terminal.shown.splitlines()
    assert "was read as" in reading
    assert [line.split() for line in table[:2]] == [
        ["antecedent", "consequent", "count", "support", "confidence", "lift", "leverage"],
        ["b", "a", "2", "0.6667", "1.000", "1.000", "0.000"],
    ]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_stopped_while_it_writes_keeps_the_earlier_result(large, tmp_path, sent):
    output = tmp_path / "out.parquet"
    output.write_text("earlier")
    terminal = Terminal("itemsets", large, "--min-count", 1, "-o", output)
    terminal.read_until("% |")
    terminal.process.send_signal(sent)
    if sent == signal.SIGKILL:
        terminal.wait()
        assert output.read_text() == "earlier"
        assert run("itemsets", large, "--min-count", 2, "-o", output).returncode == 0
    else:
        terminal.read_until("Stopped. Nothing was written.")
        assert (terminal.wait(), output.read_text()) == (130, "earlier")
    assert names(tmp_path) == ["large.dat", "out.parquet"]


def disk_of(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_full_disk(large, tmp_path, name):
    (tmp_path / name).write_text("earlier")
    asked = ("--min-count", 1, "-o", name)
    done = run("itemsets", large, *asked, cwd=tmp_path, preexec_fn=disk_of(2**20))
    said = after_reading(done.stderr)
    assert (done.returncode, said) == (1, f"Cannot write {name}: file too large.\n")
    assert (names(tmp_path), (tmp_path / name).read_text()) == (["large.dat", name], "earlier")


@pytest.mark.parametrize("rows", [500, 5000])
def test_a_full_disk_for_temporary_files(tmp_path, rows):
    pd.DataFrame({"colour": ["red"] * rows}).to_excel(tmp_path / "a.xlsx", index=False)
    asked = ("--layout", "attributes", "--top", 1)
    done = run("itemsets", tmp_path / "a.xlsx", *asked, preexec_fn=disk_of(1000))
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert done.stderr.endswith("file too large. Set TMPDIR to another disk.\n")


@pytest.mark.skipif(os.geteuid() == 0 and not shutil.which("setpriv"), reason="root may write")
def test_a_folder_that_may_not_be_written(baskets, tmp_path):
    (output := tmp_path / "out.csv").write_text("earlier")
    tmp_path.chmod(0o555)
    like_anybody = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    command = [*like_anybody, *COMMAND, "itemsets", baskets, "--top", "1", "-o", output]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, f"Cannot write {output}: permission denied.\n")
    assert output.read_text() == "earlier"


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("text", "times", "code", "cause"),
    [
        pytest.param("1 " * 2**19, 4096, 2, "a line of over 64 MiB", id="a line of 4 GiB"),
        pytest.param(" ".join(map(str, range(500))), 1, 1, "--max-results", id="2^500 itemsets"),
    ],
)
def test_what_is_past_a_limit_is_refused_under_a_memory_cap(tmp_path, text, times, code, cause):
    (tmp_path / "huge.dat.gz").write_bytes(gzip.compress(text.encode()) * times)
    done = run(
        *("itemsets", tmp_path / "huge.dat.gz", "--min-count", 1, "--threads", 2),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
    )
    assert (done.returncode, cause in done.stderr) == (code, True), done.stderr


def test_a_closed_pipe_ends_the_run_quietly(large, tmp_path):
    command = [*COMMAND, "itemsets", large, "--min-count", "1", "--record", tmp_path / "r.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().endswith(b"(1)\n")
        process.stdout.close()
        assert after_reading(process.stderr.read().decode()) == ""
    assert names(tmp_path) == ["large.dat"]


def test_two_runs_at_once_leave_one_whole_result(large, tmp_path):
    output = tmp_path / "out.parquet"
    command = [*COMMAND, "itemsets", large, "--min-count", "1", "-o", output, "--max-length"]
    runs = [subprocess.Popen([*command, longest]) for longest in ("6", "7")]
    assert [each.wait() for each in runs] == [0, 0]
    loaded = ak.load(output)
    assert len(loaded) == {6: 313_911, 7: 971_711}[len(loaded.record["itemsets_by_length"])]
    assert names(tmp_path) == ["large.dat", "out.parquet"]


def test_memory_does_not_grow_with_a_result_that_is_written(large):
    def peak(longest):
        code = (
            "import sys, apriori_kit as ak\n"
            f"asked = dict(min_count=1, max_length={longest}, threads=2)\n"
            "ak.itemsets(sys.argv[1], output='o.parquet', **asked)\n"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        return int(subprocess.check_output([sys.executable, "-c", code, large], cwd=large.parent))

    if sys.platform != "linux":
        pytest.skip("reads the peak from /proc")
    assert peak(11) < 1.4 * peak(8)  # 19 million itemsets, against 2.5 million


def test_too_many_itemsets_for_rules_gets_ways_out_that_rules_accepts(large):
    done = run("rules", large, "--min-count", 1, "--min-confidence", 1, "--memory", "32m")
    assert after_reading(done.stderr).startswith("The rules would come from 67,108,863 itemsets")
    assert done.stderr.endswith("Ask for less with --max-length or a higher support.\n")


def test_help_is_grouped_and_has_a_sentence_for_every_flag():
    shown = CliRunner().invoke(commands, ["rules", "--help"]).output
    headings = re.findall(r"^(\w.*):$", shown, re.MULTILINE)
    assert headings == ["Input", "What to find", "How to run", "Output"]
    flags = [p for command in commands.commands.values() for p in command.params]
    helps = {flag.name: flag.help for flag in flags if isinstance(flag, click.Option)}
    assert [name for name, text in helps.items() if not re.fullmatch(r"[A-Z].{20,}\.", text)] == []


def test_a_file_that_ends_early_is_not_taken_for_ctrl_c(baskets, tmp_path):
    (tmp_path / "own.py").write_text("def mine(run): raise EOFError('cut short')")
    done = run("itemsets", baskets, "--min-count", 1, "--algorithm", f"{tmp_path}/own.py:mine")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "EOFError: cut short")
