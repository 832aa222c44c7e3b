from datetime import UTC, date, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from docsort.errors import DocsortError
from docsort.files.dates import read_dates
from docsort.progress import collect_notices


def read(*values, day_first=None):
    return read_dates(pl.Series("when", values), day_first).to_list()


def test_one_day_as_people_type_it():
    written = [
        *["2025-03-14", " 2025/3/14 ", "20250314", "14/03/2025", "14.3.25", "14. 3. 2025"],
        *["14 March 2025", "14-Mar-2025", "14-Mar-25", "March 14, 2025", "Friday, March 14th 2025"],
        *["Fri 14/03/2025", "2025年3月14日", "２０２５－０３－１４", "2025년 3월 14일", "45730"],
        *["14. März 2025", "14 Maret 2025", "14 de marzo de 2025", "14 марта 2025"],
    ]
    assert dict(zip(written, read(*written), strict=True)) == dict.fromkeys(
        written, datetime(2025, 3, 14)
    )


def test_times_count_as_they_are_written():
    written = [
        *["2025-03-14T23:05:09.120Z", "2025-03-14 23:05:09 -0800", "3/14/2025 11:05 PM"],
        *["Fri Mar 14 23:05:09 +0000 2025", "March 14, 2025 at 11:05pm", "14/Mar/25 11:05 PM"],
        *["Fri, 14 Mar 2025 23:05:09 GMT", "1741993200", "1741993200000"],
    ]
    assert dict(zip(written, read(*written), strict=True)) == dict.fromkeys(
        written, datetime(2025, 3, 14, 23)
    )
    assert read("3/14/2025 12:30 am") == [datetime(2025, 3, 14)]


def test_a_month_a_quarter_or_a_year_is_its_first_day():
    april = ["2025-04", "04/2025", "202504", "April 2025", "Q2 2025", "2025-Q2"]
    assert read(*april) == [datetime(2025, 4, 1)] * len(april)
    assert read(2024, None) == [datetime(2024, 1, 1), None]


def test_typed_columns():
    assert read(date(2025, 3, 4)) == [datetime(2025, 3, 4)]
    assert read(datetime(2025, 3, 4, 5, tzinfo=UTC)) == [datetime(2025, 3, 4, 5)]


def test_one_date_settles_the_order_of_the_whole_column():
    assert read("03/04/2025", "13/04/2025")[0] == datetime(2025, 4, 3)
    assert read("03/04/2025", "04/13/2025")[0] == datetime(2025, 3, 4)
    assert read("03/03/2025") == [datetime(2025, 3, 3)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["03/04/2025", "2025-05-20"], "'03/04/2025' could have the day or the month first"),
        (["13/04/2025", "04/14/2025"], "day first, such as '13/04/2025'"),
        (["25-03-04", "25-03-20"], "could have the year first or last"),
        (["North", "South", "2025-01-01"], "does not hold dates"),
        (["3 March", "20 March"], "needs its year"),
    ],
)
def test_doubt_gets_a_message(values, message):
    with pytest.raises(DocsortError, match=message):
        read(*values)


def test_the_user_can_settle_the_order():
    assert read("03/04/2025", day_first=True) == [datetime(2025, 4, 3)]
    assert read("03/04/2025", day_first=False) == [datetime(2025, 3, 4)]


def test_unreadable_values_are_missing_and_reported():
    with collect_notices() as notices:
        dates = read("2025-01-01", "2025-01-02", "2025-02-30", "yesterday", "", None)
    assert dates[2:] == [None] * 4
    assert "2 values in column 'when', such as 'yesterday'" in notices[0]


@given(
    st.lists(st.dates(date(1990, 1, 1), date(2040, 1, 1)), max_size=5),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y 00:00", "%b %d, %Y"]),
)
def test_written_dates_read_back(days, format):
    days = [*days, date(2020, 1, 31)]
    assert [found.date() for found in read(*(day.strftime(format) for day in days))] == days


def test_pubmeds_dates_count_from_their_start():
    written = ["2019 Mar 15", "2019 Mar", "2019 Mar-Apr", "2019 Dec 1-15", "2019 Dec-2020 Jan"]
    days = read_dates(pl.Series(written)).dt.strftime("%y%m%d")
    assert days.to_list() == ["190315", "190301", "190301", "191201", "191201"]
