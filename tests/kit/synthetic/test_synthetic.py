import gzip
import hashlib
import itertools
import math
import random
import statistics
import threading
from collections import Counter

import pytest

from apriori_kit.concurrency import progress
from apriori_kit.errors import InputError
from apriori_kit.synthetic import generate
from apriori_kit.synthetic.patterns import draw_patterns
from apriori_kit.synthetic.shape import Shape, parse_name


@pytest.fixture
def make(tmp_path):
    def make(name, seed=1, file="baskets.dat", **options):
        generate(name, seed=seed, output=tmp_path / file, **options)
        return (tmp_path / file).read_bytes()

    return make


@pytest.fixture(scope="module")
def series():
    """Five sets of patterns, over so many items that two rarely share one by chance."""
    return [draw_patterns(100_000, seed) for seed in range(5)]


def baskets_of(text):
    return [[int(item) for item in line.split(b" ")] for line in text.splitlines()]


def poisson(mean, rng):
    arrivals = itertools.accumulate(rng.expovariate(1) for _ in itertools.count())
    return sum(1 for _ in itertools.takewhile(lambda time: time < mean, arrivals))


def baskets_by_definition(patterns, mean_length, size, rng):
    ends = list(itertools.accumulate(pattern.weight for pattern in patterns))
    for _ in range(size):
        target, basket = 1 + poisson(mean_length - 1, rng), set()
        while len(basket) < target:
            [pattern] = rng.choices(patterns, cum_weights=ends)
            kept = len(pattern.items)
            while kept and rng.random() < pattern.corruption:
                kept -= 1
            if kept and basket and len(basket) + kept > target and rng.random() < 0.5:
                break
            basket.update(rng.sample(pattern.items, kept))
        yield sorted(basket)


def assert_same_distribution(ours, theirs):
    """A chi-squared test of two samples of one size, at five standard deviations."""
    ours, theirs = Counter(ours), Counter(theirs)
    cells = [cell for cell, count in (ours + theirs).items() if count >= 20]
    statistic = sum((ours[c] - theirs[c]) ** 2 / (ours[c] + theirs[c]) for c in cells)
    assert len(cells) > 3
    assert statistic < len(cells) + 5 * math.sqrt(2 * len(cells))


def test_a_seed_gives_the_same_bytes_for_ever(make):
    assert hashlib.sha256(make("T5D2000N50")).hexdigest()[:16] == "5f995583437d0823"


def test_seeds_give_different_sets(make):
    assert len({make("T5D100N50", seed) for seed in (0, 1, 2, 2**64 + 1)}) == 4


@pytest.mark.parametrize("file", ["baskets.dat", "baskets.dat.gz"])
def test_threads_do_not_change_the_bytes(make, file):
    assert len({make("T10D100KN1K", file=file, threads=threads) for threads in (1, 2, 5)}) == 1


def test_chunks_do_not_change_the_bytes(make, monkeypatch):
    whole = make("T10D1000N1K")
    monkeypatch.setattr("apriori_kit.synthetic.baskets._ITEMS_PER_CHUNK", 70)
    monkeypatch.setattr("apriori_kit.concurrency.parallel._TASKS_AT_ONCE", 3)
    assert make("T10D1000N1K") == whole


def test_a_smaller_set_is_the_start_of_a_larger(make):
    assert make("T10D60KN1K").startswith(make("T10D30KN1K"))


def test_gzip_holds_the_same_lines(make):
    assert gzip.decompress(make("T10D60KN1K", file="baskets.GZ")) == make("T10D60KN1K")


@pytest.mark.parametrize(
    "name", ["T1D50N1", "T2D50N2", "T5D500N5", "T1D500N100", "T10D500N2M", "T3200D5N10K"]
)
def test_lines_are_sorted_sets_of_items(make, name):
    shape, text = parse_name(name), make(name)
    baskets = baskets_of(text)
    assert len(baskets) == shape.baskets
    assert text.decode() == "".join(" ".join(map(str, sorted(set(b)))) + "\n" for b in baskets)
    assert all(basket[0] >= 0 and basket[-1] < shape.items for basket in baskets)


@pytest.mark.parametrize("mean_length", [5, 10, 30, 100])
def test_the_mean_length_is_near_t(make, mean_length):
    text = make(f"T{mean_length}D10KN10K")
    assert (text.count(b" ") + 10_000) / 10_000 == pytest.approx(mean_length, abs=1)


def test_baskets_follow_the_definition(make):
    ours = baskets_of(make("T6D40KN5K", seed=3))
    theirs = list(baskets_by_definition(draw_patterns(5000, 3), 6, 40_000, random.Random(0)))
    assert_same_distribution(map(len, ours), map(len, theirs))
    for length in (1, 2):
        # One itemset from each basket keeps the draws independent.
        rng = random.Random(length)
        samples = (
            [tuple(sorted(rng.sample(b, length))) for b in baskets if len(b) >= length]
            for baskets in (ours, theirs)
        )
        assert_same_distribution(*samples)


def test_pattern_lengths_are_one_more_than_poisson(series):
    rng = random.Random(0)
    lengths = [len(set(pattern.items)) for patterns in series for pattern in patterns]
    assert_same_distribution(lengths, [1 + poisson(3, rng) for _ in range(10_000)])


def test_pattern_weights_are_exponential(series):
    rng = random.Random(0)
    weights = [int(4 * pattern.weight) for patterns in series for pattern in patterns]
    assert_same_distribution(weights, [int(4 * rng.expovariate(1)) for _ in weights])


def test_corruption_is_a_clipped_normal(series):
    rng = random.Random(0)
    levels = [int(10 * pattern.corruption) for patterns in series for pattern in patterns]
    expected = [int(10 * min(max(rng.gauss(0.5, math.sqrt(0.1)), 0), 1)) for _ in levels]
    assert_same_distribution(levels, expected)


def test_patterns_inherit_from_the_one_before(series):
    rng = random.Random(0)
    pairs = [(a.items, b.items) for patterns in series for a, b in itertools.pairwise(patterns)]
    expected = [min(round(len(b) * 0.5 * rng.expovariate(1)), len(a), len(b)) for a, b in pairs]
    assert_same_distribution([len({*a} & {*b}) for a, b in pairs], expected)


def test_items_are_drawn_by_exponential_weights():
    """Their counts then vary as much as their mean. Equal weights would give a third of that."""
    pairs = itertools.pairwise(draw_patterns(400, 1))
    fresh = Counter(item for a, b in pairs for item in {*b.items} - {*a.items})
    counts = [fresh[item] for item in range(400)]
    assert statistics.stdev(counts) / statistics.mean(counts) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("name", ["T10D1000KN10K", "t10d1mn10k", "T10D1000000N10000"])
def test_names_take_any_case_and_unit(name):
    assert parse_name(name) == Shape(mean_length=10, baskets=1_000_000, items=10_000)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("T10I4D100K", {}, "like T10D1000KN10K"),
        ("T10D1.5MN10K", {}, "not the name"),
        ("T0D10N10", {}, "mean length, must be from 1"),
        ("T11D10N10", {}, "to the number of items, 10"),
        ("T5D0N10", {}, "number of baskets"),
        ("T5D99999999999999999999N10", {}, "number of baskets"),
        ("T5D10N0", {}, "N, the number of items"),
        ("T5D10N11M", {}, "10,000,000"),
        ("T9000D10N10K", {}, "use only"),
        ("T5D10N10", {"seed": -1}, "seed"),
        ("T5D10N10", {"seed": 1.5}, "seed"),
        ("T5D10N10", {"seed": True}, "seed"),
        ("T5D10N10", {"threads": 0}, "threads"),
        ("T5D10N10", {"file": "absent/baskets.dat"}, "Cannot write"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(make, tmp_path, name, options, cause):
    with pytest.raises(InputError, match=cause):
        make(name, **options)
    assert not list(tmp_path.iterdir())


def test_an_interrupt_keeps_the_old_file_and_leaves_no_thread(make, tmp_path):
    def interrupt(share):
        raise KeyboardInterrupt

    old, threads = make("T5D10N10"), threading.active_count()
    with progress.listening(interrupt), pytest.raises(KeyboardInterrupt):
        make("T10D1000000MN10K", threads=2)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [old]
    assert threading.active_count() == threads
