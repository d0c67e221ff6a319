"""mta_day_cells, mta_ad_cells and mta_converting_days as `UserDays`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from mta_duck.domain.user_days import DayStates, UserDays
from mta_duck.stats.arrays import Floats, Ints
from mta_duck.stats.design import Trials
from mta_duck.stats.distributed_lags import LagDesign
from mta_duck.warehouse.columns import factorize_json_lists, read_floats, read_integers
from mta_duck.warehouse.partitions import build_strata

_LEVELS_PER_DOUBLING = 4  # as in mta_user_days
_ACTIVITY_SHAPE = 1.0  # of the gamma prior; the quadratic term adapts it


def read_user_days(
    day_cells: pa.Table, ad_cells: pa.Table, converting_days: pa.Table, names: list[str], confounders: Sequence[str]
) -> UserDays:
    """`names` has the name of each channel id."""
    day_cells, ad_cells = day_cells.sort_by("cell_index"), ad_cells.sort_by("cell_index")
    days = converting_days.take(np.unique(read_integers(converting_days, "day_index"), return_index=True)[1])
    ads = converting_days.filter(converting_days["ad_cell_index"].is_valid())
    rows = np.append(read_integers(days, "day_index"), read_integers(ads, "day_index"))
    cells = np.append(read_integers(days, "day_cell_index"), len(day_cells) + read_integers(ads, "ad_cell_index"))
    channel_ids, channels = np.unique(read_integers(ad_cells, "channel_id"), return_inverse=True)
    design = LagDesign(
        day_terms=_build_day_terms(day_cells, confounders),
        ad_terms=_build_ad_terms(ad_cells, channels, confounders),
        channels=channels,
        lags=read_integers(ad_cells, "lag_days"),
        days=np.append(read_floats(day_cells, "days"), read_floats(ad_cells, "days")),
        incidence=sparse.csr_array((np.ones(len(rows)), (rows, cells)), (len(days), len(day_cells) + len(ad_cells))),
    )

    def split_by_touch(total_column: str, touched_column: str) -> Floats:
        total, touched = (read_floats(day_cells, column).sum() for column in (total_column, touched_column))
        return np.array([total - touched, touched])

    converting_count = split_by_touch("converting_count", "touched_converting")
    return UserDays(
        channels=tuple(names[id_] for id_ in channel_ids),
        channel_ids=channel_ids,
        design=design,
        amounts=np.stack([read_floats(days, "conversions"), read_floats(days, "revenue")]),
        states=_sum_by_state(day_cells, confounders),
        by_touch=Trials(converting_count, split_by_touch("days", "touched_days") - converting_count),
    )


def _read_confounder_terms(cells: pa.Table, column: str, confounders: Sequence[str]) -> Floats:
    strata, values = factorize_json_lists(cells, column, len(confounders))
    return build_strata(confounders, values).indicators[strata]


def _centre_terms(terms: Floats, cells: pa.Table) -> Floats:
    """Make the mean day the reference, so that the other coefficients do not depend on a rare state."""
    days = read_floats(cells, "days")
    return terms - days @ terms / max(days.sum(), 1)


def _get_ad_counts(cells: pa.Table) -> Floats:
    return np.exp2(read_floats(cells, "ad_level") / _LEVELS_PER_DOUBLING) - 1


def _estimate_log_activity(cells: pa.Table) -> Floats:
    """Return the log of the user's rate of ads relative to the stratum's, as a gamma-Poisson posterior mean."""
    groups = cells.to_pandas().groupby(["stratum", "period_number"], dropna=False).ngroup().to_numpy()
    days, ad_counts = read_floats(cells, "days"), _get_ad_counts(cells)
    expected_counts = (np.bincount(groups, days * ad_counts) / np.bincount(groups, days))[groups]
    return np.log((_ACTIVITY_SHAPE + ad_counts) / (_ACTIVITY_SHAPE + expected_counts))


def _build_day_terms(cells: pa.Table, confounders: Sequence[str]) -> Floats:
    activity = _centre_terms(_estimate_log_activity(cells)[:, None], cells)
    categories = [pd.get_dummies(cells[column].to_pandas()) for column in ("last_order", "period_number")]
    strata = _read_confounder_terms(cells, "stratum", confounders)
    terms = np.hstack([strata, activity, activity**2, *categories])
    return np.column_stack([np.ones(len(cells)), _centre_terms(terms, cells)])


def _build_ad_terms(cells: pa.Table, channels: Ints, confounders: Sequence[str]) -> Floats:
    """Repeated ads may add up or saturate. That has a term common to all channels, and one for each."""
    is_superseded = read_floats(cells, "is_superseded")
    order_terms = [read_floats(cells, column) for column in ("has_earlier_order", "is_after_order")]
    by_channel = is_superseded[:, None] * (channels[:, None] == np.unique(channels))
    strata = _centre_terms(_read_confounder_terms(cells, "ad_stratum", confounders), cells)
    return np.column_stack([strata, *order_terms, is_superseded, by_channel])


def _sum_by_state(cells: pa.Table, confounders: Sequence[str]) -> DayStates:
    strata, values = factorize_json_lists(cells, "stratum", len(confounders))
    frame = cells.to_pandas().assign(stratum=strata)
    frame["ad_count"] = pd.cut(_get_ad_counts(cells), [-1, 4.5, np.inf], labels=["0-4", "5+"])
    columns = ["days", "ad_days", "conversions", "ad_day_conversions"]
    totals = frame.groupby(["stratum", "ad_count", "last_order"], observed=True)[columns].sum()
    labels = [
        "".join(f"{name}={value}, " for name, value in zip(confounders, values[stratum], strict=False))
        + f"ad_count={count}, last_order={order}"
        for stratum, count, order in totals.index
    ]
    return DayStates(labels, *totals.to_numpy().T)
