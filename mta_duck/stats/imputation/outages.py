"""Find the covariate values, such as the days of a broken campaign, at which a channel's touches become unknown."""

from dataclasses import dataclass

import numpy as np

from mta_duck.stats.arrays import Bools, Floats, Ints
from mta_duck.stats.imputation.journeys import Journeys

_MAX_OUTAGES = 63
_MAX_VARIATION = 0.25  # maximum total variation between a covariate's levels and the reference distribution
_Z_SCORE = 4.0  # standard errors
_MIN_RELATIVE_CHANGE = 0.15  # minimum relative increase in unknown touches, or decrease in a channel's


@dataclass(frozen=True)
class Outages:
    """Regime 0 is normal tracking. Each further regime is one level of one covariate."""

    regimes: Ints  # (touches,)
    rates: Floats  # (regimes, states): the share of a state's touches that the outage hides
    covariates: Ints  # (regimes - 1,)
    levels: Ints
    missing_counts: Floats  # (regimes - 1, states): the known touches that are missing


def count_touches_by_level(journeys: Journeys) -> list[Floats]:
    """Return for each covariate (levels, 1 + states) touches: the unknown, then those of each state."""
    width = journeys.state_count + 1
    return [
        np.bincount(
            levels.astype(np.int64) * width + (journeys.touches.values + 1),
            journeys.touch_weights,
            (int(levels.max()) + 1) * width,
        )
        .reshape(-1, width)
        .astype(float, copy=False)
        for levels in journeys.covariate_levels.T
    ]


def find_outages(journeys: Journeys, tables: list[Floats]) -> Outages:
    """Find the largest outages in the `tables` of `count_touches_by_level`. Overlaps go to the highest rate."""
    outages = []
    for covariate, table in enumerate(tables):
        missing_counts = _estimate_missing_touches(table) * journeys.is_imputable
        outages += [(covariate, level, missing_counts[level]) for level in np.flatnonzero(missing_counts.any(axis=1))]
    outages = sorted(outages, key=lambda outage: -outage[2].sum())[:_MAX_OUTAGES]
    outages.sort(key=lambda outage: outage[2].sum() / tables[outage[0]][outage[1]].sum())

    covariates, levels = np.array([outage[:2] for outage in outages], np.int64).reshape(-1, 2).T
    missing_counts = np.array([outage[2] for outage in outages]).reshape(-1, journeys.state_count)
    known = np.array([tables[covariate][level, 1:] for covariate, level, _ in outages]).reshape(missing_counts.shape)
    regimes = np.zeros(len(journeys.touches.values), np.int8)
    for covariate in np.unique(covariates):
        by_level = np.zeros(len(tables[covariate]), np.int8)
        by_level[levels[covariates == covariate]] = 1 + np.flatnonzero(covariates == covariate)
        np.maximum(regimes, by_level[journeys.covariate_levels[:, covariate]], out=regimes)
    rates = np.vstack([np.zeros(journeys.state_count), missing_counts / (missing_counts + known + 1)])
    return Outages(regimes, rates, covariates, levels, missing_counts)


def _estimate_missing_touches(table: Floats) -> Floats:
    """Return (levels, states) deficits against the reference distribution that excess unknown touches explain.

    A blocked channel's landing page also has many unknown touches. It is not an outage: it has a surplus of that
    channel, and its deficit in the other channels far exceeds its unknown touches.
    """
    totals, known = table.sum(axis=1), table[:, 1:]
    is_elevated = _find_elevated_levels(table[:, 0], totals)
    missing_counts = np.zeros_like(known)
    reference_counts = table[~is_elevated].sum(axis=0)
    if not is_elevated.any() or not reference_counts[1:].any():
        return missing_counts
    reference_shares = reference_counts / reference_counts.sum()
    surpluses = (known - totals[:, None] * reference_shares[1:]).clip(0)
    if (surpluses - np.sqrt(known)).clip(0).sum() > _MAX_VARIATION * known.sum():
        return missing_counts  # the levels share no reference distribution
    totals, known = totals[is_elevated, None], known[is_elevated]
    excess = table[is_elevated, :1] - totals * reference_shares[0]

    # Estimate the level's size without an outage from its least depleted states.
    sizes = known / np.maximum(reference_shares[1:], 1e-12)
    order = np.argsort(-sizes, axis=1, kind="stable")
    quartile = (np.cumsum(reference_shares[1:][order], axis=1) < reference_shares[1:].sum() / 4).sum(
        axis=1, keepdims=True
    )
    size = np.take_along_axis(sizes, np.take_along_axis(order, quartile, axis=1), axis=1)
    expected = np.minimum(size, totals) * reference_shares[1:]

    deficit = expected - known
    deficit *= deficit > np.maximum(_MIN_RELATIVE_CHANGE * expected, _Z_SCORE * np.sqrt(expected))
    surplus = surpluses[is_elevated].sum(axis=1, keepdims=True)
    total_deficit = deficit.sum(axis=1, keepdims=True)
    missing_counts[is_elevated] = (
        deficit * ((total_deficit < 2 * excess) & (surplus < excess)) * excess / np.maximum(total_deficit, excess)
    )
    return missing_counts


def _find_elevated_levels(unknown: Floats, totals: Floats) -> Bools:
    is_elevated = np.zeros(len(totals), bool)
    for _ in range(3):  # each iteration excludes the elevated levels from the reference
        expected = totals * unknown[~is_elevated].sum() / max(totals[~is_elevated].sum(), 1e-12)
        is_elevated = unknown - expected > np.maximum(_MIN_RELATIVE_CHANGE * expected, _Z_SCORE * np.sqrt(expected + 1))
    return is_elevated
