from datetime import date, datetime, timedelta

import polars as pl
import pytest

from docsort.errors import DocsortError
from docsort.progress import collect_notices
from docsort.themes.periods import periods_of


def spread(days, n):
    return [datetime(2024, 1, 1) + timedelta(days) * at / n for at in range(n)]


@pytest.mark.parametrize(
    ("days", "n", "period"),
    [
        (1, 500, "hour"),
        (9, 15_000, "day"),
        (60, 400, "week"),
        (180, 400, "month"),
        (180, 5000, "week"),
        (365, 100, "month"),
        (1000, 400, "quarter"),
        (7000, 400, "year"),
    ],
)
def test_the_period_suits_the_span_and_the_number_of_documents(days, n, period):
    assert periods_of(pl.Series(spread(days, n))).period == period


def test_a_period_is_no_finer_than_the_dates():
    assert periods_of(pl.Series(["2025-01", "2025-02"] * 500)).labels == ["Jan 2025", "Feb 2025"]
    assert periods_of(pl.Series(["2025-01-07", "2025-01-08"] * 500)).period == "day"
    assert periods_of(pl.Series([2023, 2024])).labels == ["2023", "2024"]


def test_empty_periods_stay_and_missing_dates_come_last():
    periods = periods_of(pl.Series(["2025-09-30", None, "2025-01-31"]), "quarter")
    assert periods.labels == ["2025 Q1", "2025 Q2", "2025 Q3", "(missing)"]
    assert periods.values.to_list() == [date(2025, 1, 1), date(2025, 4, 1), date(2025, 7, 1), None]
    assert periods.codes.tolist() == [2, 3, 0]


def test_a_placeholder_date_does_not_flatten_the_series():
    with collect_notices() as notices:
        periods = periods_of(pl.Series([datetime(1900, 1, 1), *spread(180, 300)]))
    assert (periods.period, periods.n_known, periods.codes[0]) == ("month", 6, 6)
    assert "1900-01-01" in notices[0]


def test_bad_periods_are_refused():
    with pytest.raises(DocsortError, match="Unknown period"):
        periods_of(pl.Series(spread(10, 5)), "fortnight")
    with pytest.raises(DocsortError, match="Choose a longer period"):
        periods_of(pl.Series(spread(1000, 5)), "hour")
