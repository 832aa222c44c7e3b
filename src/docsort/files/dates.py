"""A column of dates as people type them, read to the hour.

Polars reads dates in figures and in English, and dateparser those in other words. Times count as
they are written, whatever their zone.
"""

import datetime

import polars as pl

from docsort.errors import DocsortError
from docsort.files.cells import as_text
from docsort.progress import counted, notice

_MOMENT = pl.Datetime("us")
_LONGEST = 60  # characters; anything longer is prose
_TRIAL = 10  # dateparser is slow to fail, so it stops once failures lead successes by this many

_CLOCK = (
    r"(?:T|\b)(\d\d?):\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:([AaPp])\.?[Mm]\b\.?)?"
    r"\s*(?:Z|UTC|GMT|[A-Z]{1,2}[SD]T|[CEW]ET)?\s*(?:[+-]\d\d(?::?\d\d)?\b)?"
)
_ISO = r"^(?:[12][0-9]{3}-[0-9]{2}-[0-9]{2})?$"
_SEPARATORS = r"[\s\-/.,年月日년월일]+"
# Applied in order, once every separator is a space. A month or a year stands for its first day.
_REWRITES = {
    r"^\D*(\d{1,4} \d\d? \d{1,4})(?: .*)?$": "$1",
    r"^(\d{4})$": "$1 1 1",
    r"^(\d{4})(?: (\d\d?)|(\d\d))$": "$1 $2$3 1",
    r"^(\d\d?) (\d{4})$": "$2 $1 1",
    r"^(\d{4})(\d\d)(\d\d)$": "$1 $2 $3",
    # As in PubMed: "2019 Mar 15", and the start of "2019 Mar-Apr" or "2019 Dec 28-2020 Jan 3".
    r"^(\d{4}) ([A-Za-z]{3}) (\d\d?)(?: .*)?$": "$3 $2 $1",
    r"^(\d{4}) ([A-Za-z]{3})(?: (?:\d{4} )?[A-Za-z]{3})?$": "1 $2 $1",
    **{rf"^(?i:Q{q + 1} ?(\d{{4}})|(\d{{4}}) ?Q{q + 1})$": f"$1$2 {3 * q + 1} 1" for q in range(4)},
}
_YEAR = r"\d{4}|\d\D+\d\d"  # Without one, "20 March" would be read as March 2020.
_PLAIN = {
    r"^[12]\d{3} \d\d? \d\d?$": "%Y %m %d",
    r"^\d\d? [A-Za-z]+ \d{4}$": "%d %B %Y",
    r"^[A-Za-z]+ \d\d? \d{4}$": "%B %d %Y",
}
# Dates that are exported as a count: its range, its zero and its unit in seconds.
_COUNTS = (
    (20_000, 80_000, datetime.datetime(1899, 12, 30), 86_400),  # A spreadsheet's days.
    (1e8, 4e9, datetime.datetime(1970, 1, 1), 1),
    (1e11, 4e12, datetime.datetime(1970, 1, 1), 0.001),
)
_SAY_WHICH = "Say which with --day-first or --month-first (day_first= in Python)."


def read_dates(column: pl.Series, day_first: bool | None = None) -> pl.Series:
    """Each value as a datetime, or null. `day_first` settles what 03/04/2025 means."""
    if column.dtype in (pl.Date, pl.Datetime):
        has_zone = getattr(column.dtype, "time_zone", None)
        return (column.dt.replace_time_zone(None) if has_zone else column).cast(_MOMENT)
    written = as_text(column).str.normalize("NFKC").str.strip_chars()
    days = written.str.replace(_CLOCK, " ").str.strip_chars()
    distinct = days.drop_nulls().unique().sort()
    dates = _read_days(distinct, column.name, day_first)
    moments = days.replace_strict(distinct, dates, default=None, return_dtype=_MOMENT)
    _check_read(written, moments, column.name)
    return (moments + _hours(written)).alias(column.name)


def _hours(written: pl.Series) -> pl.Series:
    clock = written.str.extract_groups(_CLOCK).struct.unnest()
    hour, half = pl.col("1").cast(pl.Int64, strict=False), pl.col("2").str.to_lowercase()
    hours = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    return clock.select(pl.duration(hours=hours.fill_null(0).clip(0, 23))).to_series()


def _read_days(days: pl.Series, name: str, day_first: bool | None) -> pl.Series:
    if days.str.contains(_ISO).all():  # The usual case needs none of the patterns below.
        return days.str.strptime(_MOMENT, "%Y-%m-%d", strict=False)
    fields = days.str.replace_all(_SEPARATORS, " ").str.strip_chars()
    for pattern, rewritten in _REWRITES.items():
        fields = fields.str.replace(pattern, rewritten)
    dates = _parsed(fields, _PLAIN).fill_null(_year_last(fields, days, name, day_first))
    if dates.null_count() == (days == "").sum():
        return dates
    number = days.cast(pl.Float64, strict=False)
    for low, high, zero, unit in _COUNTS:
        since = pl.duration(seconds=(pl.lit(number) * unit).round().cast(pl.Int64, strict=False))
        counted_out = pl.when(pl.lit(number).is_between(low, high)).then(pl.lit(zero) + since)
        dates = dates.fill_null(pl.select(counted_out).to_series())
    has_words = fields.str.contains(r"\p{L}") & fields.str.contains(_YEAR)
    left = (dates.is_null() & has_words & (days.str.len_chars() <= _LONGEST)).arg_true()
    return dates.scatter(left, _in_words(days.gather(left))) if len(left) else dates


def _parsed(fields: pl.Series, formats: dict[str, str]) -> pl.Series:
    """`formats` are by the shape that a text must have, since %Y would also take "25"."""
    text = pl.lit(fields)
    readings = [
        pl.when(text.str.contains(shape)).then(text).str.strptime(_MOMENT, format, strict=False)
        for shape, format in formats.items()
    ]
    return pl.select(pl.coalesce(readings)).to_series()


def _year_last(fields: pl.Series, days: pl.Series, name: str, day_first: bool | None) -> pl.Series:
    """Dates such as 03/04/2025, in the one order that the whole column allows."""
    long, short = r"^\d\d? \d\d? [12]\d{3}$", r"^\d\d? \d\d? \d\d$"
    by_day, by_month = (
        _parsed(fields, {long: f"{order} %Y", short: f"{order} %y"}) for order in ("%d %m", "%m %d")
    )
    if day_first is not None:
        return by_day if day_first else by_month
    only_by_day = days.filter(by_day.is_not_null() & by_month.is_null())
    only_by_month = days.filter(by_month.is_not_null() & by_day.is_null())
    if len(only_by_day) and len(only_by_month):
        raise DocsortError(
            f"Column {name!r} has dates with the day first, such as {only_by_day[0]!r}, and with "
            f"the month first, such as {only_by_month[0]!r}. Correct those that are wrong. "
            "Or leave them without a date, with --day-first or --month-first."
        )
    if not (len(only_by_day) or len(only_by_month)) and (by_day != by_month).any():
        raise DocsortError(
            f"In column {name!r}, {days.filter(by_day != by_month)[0]!r} could have the day or the "
            f"month first, and no other date settles it. {_SAY_WHICH}"
        )
    dates = by_month if len(only_by_month) else by_day
    by_year = _parsed(fields, {short: "%y %m %d"})
    if by_year.count() >= dates.count() > 1 and _span(by_year) < _span(dates):
        raise DocsortError(
            f"In column {name!r}, {days.filter(by_year.is_not_null())[0]!r} could have the year "
            "first or last. Write years with four digits, or give --day-first or --month-first."
        )
    return dates


def _span(dates: pl.Series) -> datetime.timedelta:
    ordered = dates.drop_nulls().sort()
    return ordered[-1] - ordered[0]


def _in_words(days: pl.Series) -> pl.Series:
    from dateparser.date import DateDataParser

    parser = DateDataParser(
        try_previous_locales=True,
        settings={
            "PARSERS": ["absolute-time"],  # "Yesterday" would depend on the day of the run.
            "REQUIRE_PARTS": ["month", "year"],
            "PREFER_DAY_OF_MONTH": "first",
            "RETURN_AS_TIMEZONE_AWARE": False,
        },
    )
    dates: list[datetime.datetime | None] = [None] * len(days)
    lead = 0
    # Shuffled, so that values of one unreadable kind do not all come first.
    for at in days.arg_sort().shuffle(seed=0):
        dates[at] = parser.get_date_data(days[at]).date_obj
        if (lead := lead + (-1 if dates[at] else 1)) == _TRIAL:
            break
    return pl.Series(dates, dtype=_MOMENT)


def _check_read(written: pl.Series, moments: pl.Series, name: str) -> None:
    unread = written.filter(moments.is_null() & (written != ""))
    if not len(unread):
        return
    example = repr(unread.sort()[len(unread) // 2][:_LONGEST])
    if len(unread) > moments.count():
        raise DocsortError(
            f"Column {name!r} does not hold dates: {counted(len(unread), 'value')} such as "
            f"{example} cannot be read as one. A date needs its year, as in 2025-03-31."
        )
    notice(
        f"{counted(len(unread), 'value')} in column {name!r}, such as {example}, cannot be read "
        "as a date, and so count as missing."
    )
