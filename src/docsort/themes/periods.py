"""A column of dates as an unbroken series of periods."""

import numpy as np
import polars as pl

from docsort.errors import DocsortError, check_choice
from docsort.files.dates import read_dates
from docsort.progress import counted, notice
from docsort.themes.segments import Segments

# From fine to coarse: Polars' name for the length, and how a period is shown.
PERIODS = {
    "hour": ("1h", "%-d %b %Y %H:00"),
    "day": ("1d", "%-d %b %Y"),
    "week": ("1w", "%-d %b %Y"),
    "month": ("1mo", "%b %Y"),
    "quarter": ("1q", "%Y Q%q"),
    "year": ("1y", "%Y"),
}
MOST_PERIODS = 2000
_DOCUMENTS_A_PERIOD = 50  # With fewer, a group's share is mostly noise.
_FEWEST, _ALWAYS_FINE, _MOST, _MOST_IF_NEEDED = 4, 15, 36, 75  # periods in a series
_STRAY_SHARE, _STRAY_SPANS, _STRAY_YEARS = 0.01, 3, 5


def periods_of(
    column: pl.Series, period: str | None = None, day_first: bool | None = None
) -> Segments:
    """Periods are known by their first day, and weeks begin on Monday."""
    if period is not None:
        check_choice("period", period, PERIODS)
    dates = read_dates(column, day_first)
    if not dates.count():
        raise DocsortError(f"Column {column.name!r} is empty.")
    dates = _without_strays(dates)
    period = period or _sensible_period(dates.drop_nulls())
    every, shown = PERIODS[period]
    starts = _starts(dates, period)
    if len(starts) > MOST_PERIODS:
        raise DocsortError(
            f"The dates in column {column.name!r} span {len(starts):,} {period}s, and the limit "
            f"is {MOST_PERIODS:,}. Choose a longer period."
        )
    places = starts.search_sorted(dates.dt.truncate(every)).to_numpy().astype(np.int64)
    codes = np.where(dates.is_null().to_numpy(), -1, places)
    values = starts if period == "hour" else starts.dt.date()
    labels = starts.dt.strftime(shown).to_list()
    return Segments(
        " ".join(column.name.split()), values, labels, codes, len(starts), period=period
    )


def _starts(dates: pl.Series, period: str) -> pl.Series:
    every, date = PERIODS[period][0], pl.lit(dates)
    return pl.select(
        pl.datetime_range(date.min().dt.truncate(every), date.max(), every)
    ).to_series()


def _sensible_period(dates: pl.Series) -> str:
    """The finest that keeps the series readable, and no finer than the dates are given."""
    names, distinct = list(PERIODS), dates.dt.truncate("1h").unique()
    exact = [name for name in names if (distinct.dt.truncate(PERIODS[name][0]) == distinct).all()]
    if exact == ["hour"] and distinct.dt.hour().n_unique() == 1:
        exact = ["day"]  # Midnight in another time zone.
    allowed = names[names.index(exact[-1]) :]
    most = np.clip(len(dates) / _DOCUMENTS_A_PERIOD, _ALWAYS_FINE, _MOST)
    chosen = allowed.pop()
    length = len(_starts(distinct, chosen))
    for finer in reversed(allowed):
        limit = _MOST_IF_NEEDED if length < _FEWEST else most
        if (length := len(_starts(distinct, finer))) > limit:
            break
        chosen = finer
    return chosen


def _without_strays(dates: pl.Series) -> pl.Series:
    """A placeholder such as 1900-01-01, or a mistyped year, would flatten the whole series."""
    ordered = dates.drop_nulls().sort()
    if len(ordered) < _DOCUMENTS_A_PERIOD:
        return dates
    few = max(int(_STRAY_SHARE * len(ordered)), 1)
    low, high = ordered[few], ordered[-1 - few]
    days = dates.dt.epoch("d")
    first, last = pl.Series([low, high]).dt.epoch("d")
    margin = max(_STRAY_SPANS * (last - first), 365 * _STRAY_YEARS)
    is_stray = ~days.is_between(first - margin, last + margin)
    if not is_stray.any():
        return dates
    notice(
        f"{counted(int(is_stray.sum()), 'date')} in column {dates.name!r}, such as "
        f"{dates.filter(is_stray).sort().dt.date().cast(pl.String)[0]}, lie years from all the "
        "others. They look like mistakes, and count as missing."
    )
    return dates.clone().scatter(is_stray.arg_true(), None)
