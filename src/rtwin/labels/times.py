"""The times of an R series (`ts`), as labels that Python's index can be held against."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

FIRST_YEAR, LAST_YEAR = 1500, 2300  # whole numbers between these may be years
_DAYS_IN_YEAR = 365.25
_NEARLY = 0.02  # 52, 52.18 and 53 all mean weekly, and 365 and 366 daily; 252 trading days mean no fixed step


def could_be_years(numbers: pd.Index) -> bool:
    return len(numbers) > 0 and numbers.min() >= FIRST_YEAR and numbers.max() <= LAST_YEAR


def fits_undated_series(index: pd.Index, frequency: float) -> bool:
    """Whether a series that has no calendar could have these labels.

    Dates must rise, and by months or quarters if that is how R prints the series.
    """
    dates = _as_dates(index) if index.nlevels == 1 else None
    if dates is None:
        return True
    if frequency in (4, 12):
        return bool((np.diff(dates.year * 12 + dates.month) == 12 / frequency).all())
    return bool(dates.is_monotonic_increasing and dates.is_unique)


def series_times(tsp: Sequence[float], length: int) -> pd.Index | None:
    """Each value's time in years, from R's start, end and frequency. None if the length does not fit."""
    start, end, frequency = tsp
    fits = round((end - start) * frequency) + 1 == length
    return pd.Index(start + np.arange(length) / frequency) if fits else None


def period_labels(times: pd.Index, frequency: float, index: pd.Index) -> tuple[pd.Index, pd.Index] | None:
    """R's times and Python's index, written alike where they are one period. None if it holds no times."""
    dated = could_be_years(times[:1])
    if index.nlevels == 1 and index.dtype.kind in "iuf":
        counted = index.name is not None and index.min() != 0 and not (dated or could_be_years(index))
        is_time = index.dtype.kind == "f" or counted or (dated and could_be_years(index))
        labels = _labelled(index, frequency) if is_time else None
    elif not dated:
        return None
    elif index.nlevels > 1:
        labels = _from_year_and_period(index, frequency)
    else:
        dates = _as_dates(index)
        labels = None if dates is None else _from_dates(dates, times, frequency)
    return None if labels is None else (_labelled(times, frequency), labels)


def _from_year_and_period(index: pd.Index, frequency: float) -> pd.Index | None:
    years, periods = index.get_level_values(0), index.get_level_values(1)
    fits = index.nlevels == 2 and years.dtype.kind == periods.dtype.kind == "i" and could_be_years(years)
    return _labelled(years + (periods - 1) / frequency, frequency) if fits else None


def _from_dates(dates: pd.DatetimeIndex, times: pd.Index, frequency: float) -> pd.Index | None:
    """The dates as R's periods or, where they are not such periods, as they stand."""
    if frequency < 1 or 12 % frequency == 0:
        period = (dates.month - 1) // (12 / frequency)
        labels = _labelled(dates.year + period / frequency, frequency)
        return labels if labels.is_unique else dates
    step = _step(frequency)
    if step is None:
        return None
    # A year is not a whole number of weeks or days, so R's times drift from the calendar. They are read as
    # a start, and then one step for each value.
    clock = dates.tz_localize(None)
    start = pd.Timestamp(int(times[0]), 1, 1) + round(times[0] % 1 * frequency) * step
    if step >= pd.Timedelta(days=1):
        dates = clock = clock.normalize()
    lag = (clock.min() - start) / step
    # A week may be labelled by a day before the first of January. Any other period starts at R's time.
    if step > pd.Timedelta(days=1):
        lag = int(lag)
    steps = lag + (dates - dates.min()) / step
    return _labelled(times[0] + steps / frequency, frequency)


def _step(frequency: float) -> pd.Timedelta | None:
    """The whole number of days, or the whole part of a day, that a frequency stands for."""
    days = _DAYS_IN_YEAR / frequency
    exact = round(days) if days > 1 - _NEARLY else 1 / round(1 / days)
    return pd.Timedelta(days=exact).round("ms") if abs(exact / days - 1) <= _NEARLY else None


def _as_dates(index: pd.Index) -> pd.DatetimeIndex | None:
    if len(index) == 0:
        return None
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    has_years = index.inferred_type == "string" and index.str.contains(r"\d{4}", na=False).all()
    if not (has_years or index.inferred_type in ("date", "datetime", "datetime64")):
        return None
    if has_years:  # a quarter as its first month
        index = index.str.replace(r"[ -]?Q([1-4])$", lambda found: f"-{3 * int(found[1]) - 2:02}", regex=True)
    dates = pd.to_datetime(index, format="mixed", errors="coerce", utc=bool(has_years))
    if dates.hasnans:
        return None
    return dates.tz_localize(None) if has_years else dates


def _labelled(times: pd.Index, frequency: float) -> pd.Index:
    """As R's `start()` gives a time: the year and, if a year has several, the period in it."""
    steps = np.asarray(times, dtype=float) * frequency
    if frequency % 1 or (np.abs(steps - np.round(steps)) > 0.01).any():
        return pd.Index([f"{time:.8f}".rstrip("0") for time in times])
    years, periods = np.divmod(np.round(steps).astype(int), int(frequency))
    pairs = zip(years.tolist(), periods.tolist(), strict=True)
    return pd.Index([f"{year} period {at + 1}" if frequency > 1 else str(year) for year, at in pairs])
