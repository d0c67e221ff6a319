"""The lift of each ad, on its own day and on later days (Dalessandro et al. 2012, section 3.1).

1. Fit a day's order rate to the user's state, and to the recent ads of each channel.
2. A day's lift is that rate minus the rate in the same state without those ads (equation 1).
3. The rate is additive, so an ad's Shapley value is its own term. Sum those by channel (equations 2 and 3). The rest is
   the baseline.
"""

from dataclasses import dataclass

import numpy as np

from mta_duck.config.settings import Settings
from mta_duck.domain.credit import BASELINE, Credit
from mta_duck.domain.dataset import MIN_REPLICATES, REPLICATE_BUDGET
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.domain.user_days import DayStates, UserDays
from mta_duck.errors import InputError
from mta_duck.stats.arrays import Floats
from mta_duck.stats.design import Trials
from mta_duck.stats.distributed_lags import LagModel, fit_distributed_lags

# Positivity fails in a state whose count or share of unexposed days is below these values.
_MIN_CONTROL_DAYS, _MIN_CONTROL_SHARE = 30, 0.05
_CLICK_LOG_ADVICE = "Give a log of impressions, or use shapley with confounders and --users."


@dataclass(frozen=True)
class CausalFit:
    model: LagModel
    credit: Credit
    diagnostics: list[Diagnostic]


def fit(days: UserDays, settings: Settings) -> CausalFit:
    validate_impression_log(days.by_touch, settings)
    _validate_outcomes(days)
    design = days.design
    model, full_model = fit_distributed_lags(design)
    cost = 8 * design.incidence.nnz + len(model.parameters) ** 3 / 5
    replicate_count = int(min(settings.bootstrap, max(MIN_REPLICATES, REPLICATE_BUDGET / cost)))
    rng = np.random.default_rng([settings.seed, *b"days"])
    totals = [_sum_credit(model, days.amounts)]
    for _ in range(replicate_count):
        weights = rng.standard_exponential(len(model.fitted))
        totals.append(_sum_credit(full_model.reweight(weights), days.amounts * weights))
    diagnostics = [_describe_assumptions(days, model), *get_positivity_diagnostics(days.states)]
    return CausalFit(model, Credit(*np.stack(totals, axis=1)), diagnostics)


def _sum_credit(model: LagModel, amounts: Floats) -> Floats:
    """Return (2, channels + 2) conversions and revenue by credit column."""
    design, column_count = model.design, model.design.kernel_shape[0] + 2
    columns = np.append(np.full(len(design.day_terms), column_count + BASELINE), design.channels)
    by_cell = (amounts / model.fitted) @ design.incidence * model.cell_rates
    return np.stack([np.bincount(columns, cell_amounts, column_count) for cell_amounts in by_cell])


def _describe_assumptions(days: UserDays, model: LagModel) -> Diagnostic:
    advice = (
        "causal credit is an effect only if: nothing but the confounders, the period and a user's earlier orders and"
        " number of ads drives both ads and orders (not a sale, being online that day, or a spell of interest); users"
        f" in every state have days without an ad; and an ad works for at most {model.design.lags.max()} days after its"
        " own. Later effects, and delayed effects too small to tell from chance, go to (baseline)."
    )
    durations = sorted(zip(model.durations.tolist(), days.channels, strict=True), key=lambda pair: -pair[0])
    delayed = ", ".join(f"{channel} {duration}" for duration, channel in durations[:10] if duration > 0)
    example = f"days of effect after the ad's own: {delayed}" if delayed else "no effect found after the ad's own day"
    return Diagnostic("causal_assumptions", "info", advice, example=example)


def _validate_outcomes(days: UserDays) -> None:
    design = days.design
    has_converting_ad = (design.incidence.indices >= len(design.day_terms)).any()
    if not has_converting_ad or not days.by_touch.non_converting_count.any():
        raise InputError(
            "causal needs both converting and non-converting days with a recent ad, and the events have only one"
            " outcome. Remove causal from the setting methods."
        )
    if days.states.days.sum() == days.states.ad_days.sum():
        raise InputError(
            "causal needs days without an ad as controls, and the events have 0. Give --users, or a longer period."
        )


def validate_impression_log(days: Trials, settings: Settings) -> None:
    """Raise InputError if `days`, the untouched and touched days, show almost no conversion without a touch."""
    if settings.format:
        raise InputError(
            f"causal needs impressions, and the {settings.format} format contains only visits. {_CLICK_LOG_ADVICE}"
        )
    if not days.journeys.all() or not days.converting_count[1]:
        return
    untouched_rate, touched_rate = days.converting_count / days.journeys
    share = days.converting_count[1] / days.converting_count.sum()
    if untouched_rate < touched_rate * (0.2 if share > 0.95 else 0.02):
        raise InputError(
            f"causal needs impressions, and the events look like clicks: {share:.0%} of the days with an order also"
            f" have a touch, which would take all the credit. {_CLICK_LOG_ADVICE}"
        )


def get_positivity_diagnostics(states: DayStates) -> list[Diagnostic]:
    """Report states with too few unexposed days to estimate a lift."""
    days, control_days = states.days, states.days - states.ad_days
    affected_conversions = states.ad_day_conversions * (
        control_days < np.maximum(_MIN_CONTROL_DAYS, _MIN_CONTROL_SHARE * days)
    )
    if not affected_conversions.any():
        return []
    worst_state, share = int(np.argmax(affected_conversions)), affected_conversions.sum() / states.conversions.sum()
    advice = (
        f"{share:.1%} of conversions come from users in a state that almost always has an ad, so causal takes their"
        " lift from other states. Give --users so that the days before a first ad count, or hold some users out."
    )
    example = (
        f"{states.labels[worst_state]}: {control_days[worst_state]:,.0f} of {days[worst_state]:,.0f} days without an ad"
    )
    return [
        Diagnostic(
            "causal_positivity", "warning" if share > 0.01 else "info", advice, affected_conversions.sum(), example
        )
    ]
