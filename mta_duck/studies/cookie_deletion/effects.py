"""From the cells' scores to main effects, interactions and the regression (Lim 2021, section 4)."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from mta_duck.stats.replicates import compute_mean_interval
from mta_duck.studies.cookie_deletion.settings import INTENSITIES, PATTERNS

METRICS = ["f1", "auc", "precision", "recall"]
FACTORS = ["rate", "pattern", "intensity"]
_LEVELS = {"metric": METRICS, "pattern": PATTERNS, "intensity": INTENSITIES}


def compute_changes(treated: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """Join each cell's scores to the baseline of the same seed. `change` is score / baseline - 1."""
    scores = treated.melt(["seed", *FACTORS, "training_rows", "threshold"], METRICS, "metric", "score")
    scores = scores.merge(baseline.melt("seed", METRICS, "metric", "baseline"), on=["seed", "metric"])
    return scores.assign(change=scores["score"] / scores["baseline"] - 1)


def average_over_seeds(
    rows: pd.DataFrame, keys: Sequence[str], value_column: str, bounds: tuple[float, float]
) -> pd.DataFrame:
    """Return the mean of `value_column` by `keys`, with a 95% interval clipped to `bounds`.

    A seed's cells share a baseline and adopters, so each seed is one observation.
    """
    by_seed = rows.groupby([*keys, "seed"])[value_column].mean().unstack("seed").sort_index(key=_get_sort_key)
    interval = compute_mean_interval(by_seed.to_numpy().T)
    columns = {value_column: interval.mean, "low": interval.low.clip(*bounds), "high": interval.high.clip(*bounds)}
    return pd.DataFrame(columns, by_seed.index).reset_index()


def compute_effects(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the mean change by each factor, each pair and all three. A factor that is averaged over is null."""
    tables = [
        average_over_seeds(cells, ["metric", *factors], "change", bounds=(-1, np.inf)).assign(
            effect=" x ".join(factors)
        )
        for factor_count in (1, 2, 3)
        for factors in combinations(FACTORS, factor_count)
    ]
    return pd.concat(tables, ignore_index=True)[["metric", "effect", *FACTORS, "change", "low", "high"]]


def fit_regression(cells: pd.DataFrame) -> pd.DataFrame:
    """Fit Table 6: OLS of the percentage decrease on the factors that vary, with one row for each setting.

    `std_error` and `p_value` are the OLS estimates, which mostly reflect non-additivity of the effects.
    `low` and `high` come from fitting each seed separately.
    """
    from statsmodels.regression.linear_model import OLS

    tables = []
    for metric in METRICS:
        decrease = -100 * cells[cells["metric"] == metric].pivot(index=FACTORS, columns="seed", values="change")
        design = _build_design_matrix(decrease.index.to_frame(index=False))
        fit = OLS(decrease.mean(axis=1).to_numpy(), design).fit()
        interval = compute_mean_interval(np.linalg.lstsq(design, decrease)[0].T)
        has_standard_errors = fit.df_resid > 0 and fit.ssr > 0
        columns = {
            "coefficient": fit.params.to_numpy(),
            "std_error": fit.bse.to_numpy() if has_standard_errors else np.nan,
            "p_value": fit.pvalues.to_numpy() if has_standard_errors else np.nan,
        }
        tables.append(
            pd.DataFrame(
                {"metric": metric, "term": design.columns, **columns, "low": interval.low, "high": interval.high}
            )
        )
    return pd.concat(tables, ignore_index=True)


def _build_design_matrix(factor_levels: pd.DataFrame) -> pd.DataFrame:
    design = pd.DataFrame({"intercept": 1.0}, factor_levels.index)
    if factor_levels["rate"].nunique() > 1:
        design["rate"] = factor_levels["rate"]
    for factor in ("intensity", "pattern"):
        present_levels = [level for level in _LEVELS[factor] if level in set(factor_levels[factor])]
        for level in present_levels[1:]:
            design[f"{factor}_{level}"] = (factor_levels[factor] == level).astype(float)
    return design


def _get_sort_key(index: pd.Index) -> pd.Index:
    return index.map(_LEVELS[index.name].index) if index.name in _LEVELS else index
