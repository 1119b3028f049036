"""What `apriori_kit.research` accepts from a user's algorithm, and how it names mistakes."""

import inspect
import subprocess
import sys
import textwrap

import numpy as np
import pandas as pd
import pytest

import apriori_kit as ak
from apriori_kit import research
from apriori_kit.options.execution import COUNTERS
from apriori_kit.research import Batch, Level, Limits, add_up, generate
from support.oracle import as_dict, brute_force, letters

# The codes follow rising counts: e is 0, d is 1, c is 2, b is 3 and a is 4.
DATA = letters("abc*2 abd*2 ac a be")
LIMITS = Limits(memory=2**30, results=10**6, longest=99)
PRELUDE = """
import dataclasses
import numpy as np
from apriori_kit.research import *

def count_items(part, batches, side):
    return Block(part, batches, side).count_items().sent("counts", 2)

def total(part, batches, side):
    for level in add_up(map(Level.from_batch, batches)).values():
        yield from level.batches("total")

def run_job(run, **changes):
    job = Job("own", reads=BASKETS, map=count_items, reduce=total, reducers=2, side=run.side())
    return run.job(dataclasses.replace(job, **changes), fetch=["total"])["total"]

def in_block(run, count):
    return count_levels(run, "own", lambda block, _: count(block), Level.empty(1))
"""


@pytest.fixture
def mine(tmp_path):
    """Runs an algorithm whose function has this body."""

    def mine(body, data=DATA, **options):
        file = tmp_path / f"own{len([*tmp_path.iterdir()])}.py"
        file.write_text(f"{PRELUDE}\ndef own(run):\n{textwrap.indent(body, '    ')}")
        return ak.itemsets(data, min_count=2, algorithm=f"{file}:own", **{"maps": 2} | options)

    return mine


BAD_LEVELS = {
    "Level.of([[2, 3], [1, 4]])": r"not sorted: \[2, 3\] comes before \[1, 4\], at rows 0 and 1",
    "Level.of([[1, 2], [3, 4], [3, 4]])": r"\[3, 4\] is repeated in .*, at rows 1 and 2",
    "Level.of([[1, 2], [4, 3]])": r"do not rise within row 1 of .*: \[4, 3\]",
    "Level.of([[3, 3]])": "do not rise within row 0",
    "Level.of([[-1, 3]])": "codes in .* one is -1",
    "Level.of([[1, 2**32 + 3]])": "codes in .* one is 4294967299",
    "Level.of([[1, 2.5]])": "codes in .* one is 2.5",
    "Level([[1, 2]], [-2])": "counts in .* one is -2",
    "Level([[1, 2]], [np.nan])": "counts in .* one is nan",
}
USES = [
    "in_block(run, lambda block: [block.count(LEVEL)])",
    "in_block(run, lambda block: count_candidates(block, LEVEL))",
    "in_block(run, lambda block: [LEVEL])",
    "count_levels(run, 'own', count_candidates, LEVEL)",
    "yield frequent_items(run); yield LEVEL",
]
USES_WITHOUT_BASKETS = [
    "generate(LEVEL, run.limits)",
    "add_up([LEVEL])",
    "LEVEL.sent('counts', 2)",
    "LEVEL.batches('counts')",
    "LEVEL.find([[1, 2]])",
]


@pytest.mark.parametrize("use", USES + USES_WITHOUT_BASKETS)
def test_every_use_of_a_level_checks_it(mine, use):
    for level, cause in BAD_LEVELS.items():
        with pytest.raises(ak.InputError, match=cause):
            mine(use.replace("LEVEL", level))


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(
    ("level", "cause"),
    [
        ("Level([[1, 5]], [2])", "code 5 in .* out of range: .* codes 0 to 4"),
        ("np.array([[1, 2]])", r"must be a Level, and is an array of int64 with shape \(1, 2\)"),
    ],
)
def test_a_level_must_be_one_and_have_the_runs_codes(mine, use, level, cause):
    with pytest.raises(ak.InputError, match=cause):
        mine(use.replace("LEVEL", level))


MISTAKES = {
    "return 3": "must yield a Level for each length, and gave 3",
    "yield Level.empty(2)": "Level 1 of .* must have length 1, and has length 2",
    "yield Level.of(frequent_items(run).items)": r"\[1\] has count 0, so it is infrequent",
    "yield Level([[0]], [2])": r"\[0\] has count 2, and fewer baskets than that contain it",
    "yield Level([[4]], [6]); yield Level([[3, 4]], [4])": "subsets is missing from level 1",
    "yield frequent_items(run); yield Level([[1, 4]], [3])": "more than one of its subsets has",
    "level = Level.of([[1], [2]]); level.items[0] = 3; generate(level, run.limits)": "not sorted",
    "run.last_job": "has run no job yet",
    "frequent_items(None)": "`run` must be a Run, and is None",
    "generate(Level.empty(1), run)": "must be a Limits.*Pass run.limits",
    "count_levels(run, 'own', 3, Level.empty(1))": "count of job 'own' must be a function",
    "in_block(run, lambda block: block.count_items())": "count of job 'own' must yield levels",
    "in_block(run, lambda block: block.count_pairs(Level.of([[1, 2]])))": "must have length 1",
    "in_block(run, lambda block: block.count_pairs(Level.of([[2], [1]])))": "not sorted",
    "in_block(run, lambda block: count_pairs(block, Level.of([[1], [9]])))": "code 9",
    "in_block(run, lambda block: count_pairs(Level.empty(1), block))": "must be a Block",
    "in_block(run, lambda block: note_level(-1))": "note_level must be a whole number",
    "run.job(None, fetch=[])": "must be a Job",
    "run_job(run, reads='total')": "reads=BASKETS",
    "run_job(run, map=None)": "map of job 'own' must be a function",
    "run_job(run, reduce=1)": "reduce of job 'own' must be a function",
    "run_job(run, reducers=0)": "reducers of job 'own' must be a whole number from 1",
    "run_job(run, side={'level': np.zeros(3)})": r"needs the side data of run.side\(\)",
    "run_job(run, side=run.side)": "must be a dict of arrays",
    "run_job(run, side=run.side() | {'spans': np.zeros(3)})": "changes 'spans'",
    "run_job(run, map=lambda *_: [(2, Batch.of('x', n=[1]))])": "from 0 to 1, and is 2",
    "run_job(run, map=lambda *_: [(-1, Batch.of('x', n=[1]))])": "from 0 to 1, and is -1",
    "run_job(run, map=lambda *_: [(0.5, Batch.of('x', n=[1]))])": "from 0 to 1, and is 0.5",
    "run_job(run, map=lambda *_: [Batch.of('x', n=[1])])": "must yield pairs of a reducer",
    "run_job(run, map=lambda *_: [(0, Level.empty(1))])": "sends must be a Batch",
    "run_job(run, map=lambda *_: None)": "must yield pairs .* and gave None",
    "run_job(run, reduce=lambda *_: [Level.empty(1)])": "yields must be a Batch",
    "run_job(run, map=lambda part, *rest: count_items(0, *rest))": "made a Block with part 0",
    "run_job(run, map=lambda *all: [*count_items(*all), *count_items(*all)])": "read already",
    "run_job(run, reduce=lambda *all: [Block(*all)])": "'counts' that does not hold its part's",
}


@pytest.mark.parametrize("body", MISTAKES)
def test_a_mistake_in_an_own_algorithm_is_named(mine, body):
    with pytest.raises(ak.InputError, match=MISTAKES[body]):
        mine(body)


@pytest.mark.parametrize(
    ("source", "cause"), [(None, "does not exist"), ("def other(run): ...", "no function 'mine'")]
)
def test_a_missing_algorithm_is_named(tmp_path, source, cause):
    if source:
        (tmp_path / "own.py").write_text(source)
    with pytest.raises(ak.InputError, match=cause):
        ak.itemsets([["a"]], min_count=1, algorithm=f"{tmp_path}/own.py:mine")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: Level.of([1, 2]), r"must be a matrix .* shape \(2,\)"),
        (lambda: Level.of(np.zeros((2, 0))), "must be a matrix"),
        (lambda: Level.of([[1], [1, 2]]), "rows of one length"),
        (lambda: Level.of([["tea"]]), "array of numbers"),
        (lambda: Level.of(Level.empty(1)), "is a value of type Level"),
        (lambda: Level([[1], [2]], [5]), "one count for each of its 2 itemsets"),
        (lambda: Level.empty(0), "at least 1"),
        (lambda: Level.from_batch(Batch.of("x", n=[1])), r"batch 'x' has \['n'\]"),
        (lambda: Level.of([[1], [2]]).where([True]), "a flag for each of the 2"),
        (lambda: Level.of([[1, 2]]).find([[1]]), "itemsets of length 1"),
        (lambda: Level.of([[1, 2]]).find([[2, 1]]), "do not rise"),
        (lambda: Level.of([[1]]).sent("x", 0), "number of reducers"),
        (lambda: Level.of([[1]]).sent("x", 2, 2), "key_length .* from 0 to 1"),
        (lambda: Level.of([[1]]).batches("report"), "reserved"),
        (lambda: add_up(Level.empty(1)), "must yield levels"),
        (lambda: add_up([Batch.of("x", n=[1])]), "Level.from_batch"),
        (lambda: Batch.of("x", a=[1], b=[1, 2]), "differ in length"),
        (lambda: Batch.of("x", a=np.zeros((1, 1, 1))), "vector or a matrix"),
        (lambda: Batch.of(3, a=[1]), "name must be a str"),
    ],
)
def test_a_wrong_argument_is_named(mistake, cause):
    with pytest.raises(ak.InputError, match=cause):
        mistake()


@pytest.mark.parametrize("engine", ["hadoop", pytest.param("spark", marks=pytest.mark.java)])
def test_a_mistake_in_a_remote_task_reaches_the_driver(mine, engine, request):
    if engine == "spark":
        request.getfixturevalue("java")
    body = "run_job(run, map=lambda *all: [Block(*all).count(Level.of([[1, 5]]))], reduce=None)"
    with pytest.raises(ak.InputError, match="code 5 in the candidates is out of range"):
        mine(body, engine=engine, maps=1, reduces=1)


@pytest.mark.parametrize(
    "convert",
    [
        lambda array: array.astype(np.int64),
        lambda array: array.astype(np.uint8),
        lambda array: array.astype(np.float32),
        lambda array: array.astype(">u4"),
        np.asfortranarray,
        lambda array: np.repeat(array, 2, axis=0)[::2],
        np.ndarray.tolist,
    ],
)
def test_any_array_of_whole_numbers_will_do(convert):
    pairs, counts = np.array([[1, 2], [1, 3], [2, 3]], np.uint32), np.array([4, 5, 6], np.uint32)
    level = Level(convert(pairs), convert(counts))
    assert generate(level, LIMITS).items.tolist() == [[1, 2, 3]]
    assert level.find(convert(np.array([[2, 3], [0, 1], [1, 2]]))).tolist() == [2, -1, 0]
    assert level.at_least(5).items.tolist() == [[1, 3], [2, 3]]
    sent = [Level.from_batch(batch) for _, batch in level.sent("counts", np.int64(3))]
    total = add_up([level, *sent])[2]
    assert (total.items.tolist(), total.counts.tolist()) == (pairs.tolist(), [8, 10, 12])


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint16, np.int64, np.float32, ">i4"])
def test_a_column_of_any_numeric_type_keeps_its_values(dtype):
    values = np.array([[1, 0], [1, 1], [0, 1]]).astype(dtype)
    batch = Batch.of("x", matrix=values, vector=values[:, 1])
    assert (batch["matrix"].tolist(), batch["vector"].tolist()) == (values.tolist(), [0, 1, 1])


LEVEL_BY_LEVEL = """
level = frequent_items(run)
yield level
level = count_levels(run, "pairs", count_pairs, level).level(2)
while level:
    yield Level(level.items.astype(float), level.counts.tolist())
    candidates = Level.of(np.asfortranarray(generate(level, run.limits).items, np.int64))
    level = count_levels(run, "more", count_candidates, candidates).level(level.length + 1)
"""


@pytest.mark.parametrize("counter", COUNTERS)
@pytest.mark.parametrize("kind", ["all", "closed"])
def test_a_right_algorithm_gives_the_right_answer(mine, counter, kind):
    found = mine(LEVEL_BY_LEVEL, counter=counter, kind=kind)
    assert as_dict(found) == brute_force(DATA, 2, kind)
    assert [job["candidates"] for job in found.record["jobs"]] == [5, 6, 2, 0]


OWN_JOB = """
def send(part, batches, side):
    block = Block(part, batches, side)
    note_level(np.int64(7))
    return [[np.uint8(reducer), batch] for reducer, batch in block.count_items().sent("counts", 2)]

yield add_up(map(Level.from_batch, run_job(run, map=send)))[1].at_least(run.min_count)
assert run.last_job.candidates == 7
"""


@pytest.mark.parametrize("layout", ["lists", "long", "one-hot", "file"])
def test_a_block_takes_the_baskets_of_any_input(mine, tmp_path, layout):
    long = pd.DataFrame([(n, i) for n, b in enumerate(DATA) for i in b], columns=["order", "item"])
    (tmp_path / "baskets.dat").write_text("".join(f"{' '.join(basket)}\n" for basket in DATA))
    data, options = {
        "lists": (DATA, {}),
        "long": (long, {"basket": "order", "item": "item"}),
        "one-hot": (pd.crosstab(long["order"], long["item"]).astype(bool), {}),
        "file": (tmp_path / "baskets.dat", {"maps": None}),
    }[layout]
    assert as_dict(mine(OWN_JOB, data, **options)) == brute_force(DATA, 2, max_length=1)


def test_the_built_in_algorithms_do_not_load_the_checks():
    program = """
import sys
from apriori_kit.algorithms.registry import ALGORITHMS
assert "numpy" not in sys.modules
assert all(callable(algorithm.load()) for algorithm in ALGORITHMS.values())
assert "apriori_kit.algorithms.own" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_every_public_name_has_a_docstring_and_typed_arguments():
    public = [getattr(research, name) for name in research.__all__ if name != "BASKETS"]
    for owner in (research.Batch, research.Block, research.Counted, Level, research.Run):
        public += [getattr(owner, name) for name in vars(owner) if not name.startswith("_")]
    assert [each for each in public if not each.__doc__] == []
    for function in filter(inspect.isroutine, public):
        parameters = inspect.signature(function).parameters.values()
        assert {p.name for p in parameters if p.annotation is p.empty} <= {"self"}, function
