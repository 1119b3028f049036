import random

import pytest
from scipy import stats as reference

from apriori_lab.experiments.analysis.stats import combine, holm, mean


def test_an_interval_worked_by_hand():
    """Mean 12 and deviation 2. The table's t for two degrees of freedom is 4.303."""
    half_width = 4.303 * 2 / 3**0.5
    assert mean([10, 12, 14]).interval() == pytest.approx(
        (12 - half_width, 12 + half_width), abs=1e-3
    )


def test_students_sleep_data():
    """Cushny and Peebles's two drugs, as in Student (1908). R's `t.test` prints these figures."""
    first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    difference = combine([(1, first), (-1, second)])
    assert difference.value / difference.error == pytest.approx(-1.8608, abs=1e-4)
    assert difference.freedom == pytest.approx(17.776, abs=1e-3)
    assert difference.p_value() == pytest.approx(0.07939, abs=1e-5)
    assert difference.interval() == pytest.approx((-3.3654832, 0.2054832), abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_unequal_samples_agree_with_scipy(seed):
    rng = random.Random(seed)
    first, second = ([rng.gauss(m, m) for _ in range(rng.randint(2, 6))] for m in (1, 3))
    expected = reference.ttest_ind(first, second, equal_var=False).pvalue
    assert combine([(1, first), (-1, second)]).p_value() == pytest.approx(expected)


def test_a_difference_of_differences_worked_by_hand():
    """Each mean has variance 1 and one degree of freedom, so the sum has 4 of each."""
    estimate = combine([(1, [9, 11]), (-1, [3, 5]), (-1, [1, 3]), (1, [0, 2])])
    assert (estimate.value, estimate.error, estimate.freedom) == pytest.approx((5, 2, 4))
    assert estimate.p_value(5 - 2 * 2.776) == pytest.approx(0.05, abs=1e-4)


def test_holm_worked_by_hand():
    """In rising order they are multiplied by 4, 3, 2 and 1, and never fall."""
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.6]) == [1, 1]
    assert holm([]) == []


def test_one_trial_gives_no_interval_and_no_finding():
    estimate = combine([(1, [1.0]), (-1, [100.0, 100.1])])
    assert (estimate.interval(), estimate.p_value()) == (None, 1)


def test_equal_times_give_an_interval_of_no_width():
    assert mean([7, 7, 7]).interval() == (7, 7)
