"""Validate the rows of the experiments input, and express each as an effect with a standard error."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import NormalDist

from mta_duck.errors import InputError

DEFAULT_CONFIDENCE = 0.95
MAX_OUTSIDE_SHARE = 0.1  # of a test's days; their credit is extrapolated from the others
MAX_ERROR_RATIO = 1.5  # between a given standard error and the one that the row's interval implies
_EFFECT_ROLES = ("incremental_conversions", "incremental_revenue", "incremental_roas")
_MAX_LISTED_CHANNELS = 12


@dataclass(frozen=True)
class ExperimentRow:
    """A row of mta_experiment_rows: the input's roles, then what the other inputs say of its channel and dates."""

    channel: str | None
    start_date: date
    end_date: date
    incremental_conversions: float | None = None
    incremental_revenue: float | None = None
    incremental_roas: float | None = None
    standard_error: float | None = None
    low: float | None = None
    high: float | None = None
    confidence: float | None = None
    spend: float | None = None
    conversion_type: str | None = None
    channel_id: int | None = None  # None unless it is a marketing channel with touches
    first_date: date | None = None  # of the credited conversions; None for a path table
    last_date: date | None = None
    channel_spend: float | None = None
    channel_spend_in_dates: float | None = None
    has_spend_dates: bool | None = None


@dataclass(frozen=True, order=True)
class LiftTest:
    channel_id: int
    start_date: date
    end_date: date  # inclusive
    unit: str  # conversions or revenue
    effect: float
    standard_error: float
    credit_scale: (
        float  # turns the channel's credit in the test's dates, or a path table's total, into the test's scope
    )
    spend_ratio: float  # the channel's daily spend in the test's dates over that of all dates; 1 if unknown
    days_before_end: int  # from end_date to the end of the data; 0 for a path table
    has_known_scope: bool  # False if the test is assumed to cover a whole path table


def parse_experiments(rows: Sequence[ExperimentRow], label: str, channel_names: Sequence[str]) -> list[LiftTest]:
    """Return the tests in an order that does not depend on that of `rows`."""
    tests = []
    for number, row in enumerate(rows, 1):
        try:
            tests.append(_parse_row(row, channel_names))
        except InputError as error:
            description = f"{row.channel or 'no channel'}, {row.start_date} to {row.end_date}"
            raise InputError(f"{label}, data row {number} ({description}): {error}") from None
    return sorted(tests)


def _parse_row(row: ExperimentRow, channel_names: Sequence[str]) -> LiftTest:
    if row.channel_id is None:
        names = ", ".join(channel_names[:_MAX_LISTED_CHANNELS]) + ", ..." * (len(channel_names) > _MAX_LISTED_CHANNELS)
        raise InputError(f"the data has no marketing channel of that name. Choose from: {names or 'none'}")
    if row.conversion_type not in (None, "conversion"):
        raise InputError(f"there is no conversion_type {row.conversion_type!r}. Write conversion, or leave it empty.")
    if row.spend is not None and row.spend <= 0:
        raise InputError(f"spend is {row.spend:g}. Give an amount above 0, or leave it empty.")
    role, effect = _get_effect(row)
    standard_error, observed_share = _get_standard_error(row, role, effect), _get_observed_share(row)

    channel_spend = row.channel_spend if row.channel_spend and row.channel_spend > 0 else None
    dated_spend = max(row.channel_spend_in_dates or 0, 0) if row.has_spend_dates else None
    spend_ratio, days_before_end = 1.0, 0
    if row.first_date and row.last_date:
        data_share = (
            observed_share * _count_days(row.start_date, row.end_date) / _count_days(row.first_date, row.last_date)
        )
        if channel_spend and dated_spend:
            spend_ratio = dated_spend / (channel_spend * data_share)
        elif channel_spend and not row.has_spend_dates:
            dated_spend = channel_spend * data_share
        spend = row.spend or (dated_spend or 0) / observed_share
        credit_scale = min(1 / observed_share, spend / dated_spend) if dated_spend else 1 / observed_share
        has_known_scope, days_before_end = True, max((row.last_date - row.end_date).days, 0)
    else:
        if channel_spend and row.has_spend_dates and not dated_spend:
            raise InputError("the channel has no spend in those dates, so the test is outside the data. Remove it.")
        spend = row.spend or dated_spend or (channel_spend if role == "incremental_roas" else 0) or 0
        credit_scale = min(1, spend / channel_spend) if spend and channel_spend else 1
        has_known_scope = bool(spend and channel_spend)

    if role == "incremental_roas":
        if not spend:
            raise InputError("incremental_roas needs the test's spend. Add a spend column, or the spend input.")
        effect, standard_error = effect * spend, standard_error * spend
    return LiftTest(
        row.channel_id,
        row.start_date,
        row.end_date,
        "conversions" if role == "incremental_conversions" else "revenue",
        effect,
        standard_error,
        credit_scale,
        spend_ratio,
        days_before_end,
        has_known_scope,
    )


def _get_effect(row: ExperimentRow) -> tuple[str, float]:
    effects = [(role, value) for role in _EFFECT_ROLES if (value := getattr(row, role)) is not None]
    if not effects:
        raise InputError(f"it has no result. Give one of {', '.join(_EFFECT_ROLES)}.")
    if len(effects) > 1:
        raise InputError(
            f"it has both {effects[0][0]} and {effects[1][0]}. Keep the one that its uncertainty describes."
        )
    return effects[0]


def _get_standard_error(row: ExperimentRow, role: str, effect: float) -> float:
    if row.standard_error is not None and row.standard_error <= 0:
        raise InputError(f"standard_error is {row.standard_error:g}. Give a value above 0.")
    if row.low is None or row.high is None:
        if row.standard_error is None:
            raise InputError("it has no uncertainty. Give standard_error, or both low and high.")
        return row.standard_error
    if not (row.low <= effect <= row.high and row.low < row.high):
        raise InputError(
            f"{role} is {effect:g}, low is {row.low:g} and high is {row.high:g}. "
            "low must be below high, and the result must lie between them."
        )
    confidence = DEFAULT_CONFIDENCE if row.confidence is None else row.confidence / (100 if row.confidence > 1 else 1)
    if not 0.5 <= confidence < 1:
        raise InputError(f"confidence is {row.confidence:g}. Give a level from 0.5 to below 1, such as 0.9, or 90.")
    implied = (row.high - row.low) / (2 * NormalDist().inv_cdf((1 + confidence) / 2))
    if row.standard_error and not 1 / MAX_ERROR_RATIO <= row.standard_error / implied <= MAX_ERROR_RATIO:
        raise InputError(
            f"standard_error is {row.standard_error:g}, but low and high imply {implied:.3g}. Keep one of the two."
        )
    return row.standard_error or implied


def _get_observed_share(row: ExperimentRow) -> float:
    """Return the share of the test's days that lie within the data."""
    if row.start_date > row.end_date:
        raise InputError("start_date is after end_date. Correct the dates.")
    if not (row.first_date and row.last_date):
        return 1.0
    observed_days = _count_days(max(row.start_date, row.first_date), min(row.end_date, row.last_date))
    share = observed_days / _count_days(row.start_date, row.end_date)
    if share < 1 - MAX_OUTSIDE_SHARE:
        raise InputError(
            f"the test is {'partly ' * (share > 0)}outside the data, which runs from {row.first_date} to "
            f"{row.last_date}. Add the events of those dates, or remove the test."
        )
    return share


def _count_days(first: date, last: date) -> int:
    return (last - first).days + 1
