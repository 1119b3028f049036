"""Feeds the parsers random bytes, with bounds checks on. The test runs this file as a script."""

import csv
import io
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from apriori_kit import InputError
from apriori_kit.kernels.jit import cache
from support import saving

TOKENS = [b"a", b"7", b"0", b"1", b"twelve bytes", "é".encode(), b",", b",", b" ", b"\n", b"\n"]
ODD_TOKENS = [
    b'"',
    b'""',
    b";",
    b"\t",
    b"\r",
    b"\r\n",
    b"\xff",
    b"\0",
    b"-1",
    b"-2",
    b"[",
    b"@ITEM=",
]
CALLS = [
    ("a.dat", b"", {}),
    ("a.csv", b"", {}),
    ("a.csv", b"", {"layout": "baskets", "separator": ","}),
    ("a.csv", b"k,i\n", {"basket": "k", "item": "i"}),
    ("a.csv", b"", {"basket": "1", "item": "2"}),
    ("a.csv", b"", {"layout": "one-hot"}),
    ("a.csv", b"k,i\n", {"layout": "attributes"}),
    ("a.csv", b"", {"layout": "baskets", "basket": "1"}),
    ("a.arff", b"@relation a\n@attribute a {0,1}\n@attribute b {a,7}\n@data\n", {}),
    ("a.jsonl", b"", {}),
]


def loaded(path, **flags):
    return sorted(sorted(map(str, basket)) for basket in saving.loaded(path, **flags))


def fuzz(folder, rounds):
    chance = random.Random(1)
    for _ in range(rounds):
        maps = chance.randint(1, 4)
        name, header, flags = chance.choice(CALLS)
        noise = chance.choices(TOKENS * 3 + ODD_TOKENS, k=chance.choice([3, 10, 60]))
        (folder / name).write_bytes(header + b"".join(noise))
        try:
            assert all(len(set(b)) == len(b) for b in loaded(folder / name, maps=maps, **flags))
        except InputError:
            pass
        except BaseException:
            print(name, flags, maps, header + b"".join(noise))
            raise
        check_round_trip(folder / "b.csv", chance, maps)


def check_round_trip(path, chance, maps):
    """What the csv module writes is read back, also when the dictionary has to grow."""
    size = chance.choice([3] * 50 + [3000])

    def word():
        return "".join(chance.choices('ab7é," ', k=chance.choice([0, 1, 7, 8, 9, 40])))

    rows = [["x", *(word() for _ in range(chance.randint(0, 5)))] for _ in range(size)]
    expected = sorted(sorted({cell.strip() for cell in row} - {""}) for row in rows)
    long = [("k", "i"), *((at, cell) for at, row in enumerate(rows) for cell in row)]
    for lines, flags in ((rows, {"layout": "baskets"}), (long, {"basket": "k", "item": "i"})):
        text = io.StringIO()
        csv.writer(text).writerows(lines)
        path.write_bytes(text.getvalue().encode())
        assert loaded(path, maps=maps, separator=",", **flags) == expected, text.getvalue()


def test_no_bytes_crash_a_parser_or_take_it_out_of_bounds():
    variables = {"NUMBA_BOUNDSCHECK": "1", "PYTHONPATH": str(Path(saving.__file__).parents[1])}
    subprocess.run([sys.executable, __file__, "200"], env=os.environ | variables, check=True)


if __name__ == "__main__":
    cache.compile_all = lambda: None  # Each loading kernel then compiles at its first call.
    with tempfile.TemporaryDirectory() as scratch:
        fuzz(Path(scratch), int(sys.argv[1]))
