import pytest
from scipy import stats

from core.intervals import clustered_interval, t_quantile


@pytest.mark.parametrize("confidence", [0.95, 0.99])
def test_the_t_quantile_is_scipys(confidence):
    for degrees in [*range(1, 40), 1.3, 4.75, 99, 123.4, 299, 300, 301, 5_000, 10**6]:
        assert t_quantile(degrees, confidence) == pytest.approx(
            stats.t.ppf((1 + confidence) / 2, degrees), rel=1e-9
        )


def test_a_clean_sweep_of_ten_cases_is_not_certain():
    assert clustered_interval(1, 0, 10) == pytest.approx((0.661491, 1), abs=1e-6)


def test_one_case_has_no_interval():
    assert clustered_interval(0.5, 0.1, 1) is None
