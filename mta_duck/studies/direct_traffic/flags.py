"""The thesis's own experiment: hide flags, impute them and refit its three models (Astapov 2021, Algorithms 3 to 5)."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mta_duck.config.methods import METHODS
from mta_duck.config.settings import Settings
from mta_duck.domain.dataset import Cohorts, Dataset
from mta_duck.methods import import_fit_function
from mta_duck.stats.arrays import Floats, Ragged
from mta_duck.stats.imputation.journeys import UNKNOWN
from mta_duck.stats.imputation.masking import MaskingScheme, build_flags, mask_flags
from mta_duck.stats.imputation.mice_flags import Flags, impute_flags
from mta_duck.stats.pooling import pool_estimates
from mta_duck.studies.direct_traffic.ground_truth import UNKNOWN_LABEL, GroundTruth

MAX_CHANNELS, MAX_ROWS = 30, 100_000
# Each model, and the statistic of it that the thesis reports.
_REPORTED_STATISTICS = {
    "probabilistic": "score_unseen_as_zero",
    "logistic": "coefficient",
    "bagged_logistic": "coefficient",
}


@dataclass(frozen=True)
class FlagResults:
    users: pd.DataFrame  # by channel: the flags hidden, and the users after filling with zeros or MICE
    estimates: pd.DataFrame  # by model and term: on complete data, and pooled over the imputations
    imputations: pd.DataFrame  # by model, term and imputation
    separate: pd.DataFrame  # by channel: the scores when missing flags make a channel of their own


def recover_flags(
    truth: GroundTruth, masking: MaskingScheme, settings: Settings, rng: np.random.Generator
) -> FlagResults | None:
    """Mask and impute the flags. Return None if only one outcome occurs, since the models need both."""
    channels = truth.channels[:MAX_CHANNELS]
    rows = np.sort(rng.permutation(len(truth.counts))[:MAX_ROWS])
    complete = build_flags(truth.touches.take(rows), truth.counts[rows], len(channels))
    if not complete.counts.any(axis=0).all():
        return None
    hidden = mask_flags(complete, masking, rng)
    completed, chains = impute_flags(hidden, settings.imputations, settings.mice_cycles, rng)

    is_missing = hidden.values == UNKNOWN
    users = pd.DataFrame(
        {
            "channel": channels,
            "missing_share": np.average(is_missing, axis=0, weights=hidden.counts.sum(axis=1)),
            "users": count_users(complete),
            "users_with_zeros": count_users(hidden),
            "users_with_mice": np.mean([count_users(flags) for flags in completed], axis=0),
            "r_hat": chains.r_hat,
        }
    )
    original = fit_models([complete], channels, settings)
    imputations = fit_models(completed, channels, settings)
    with_direct = replace(hidden, values=np.column_stack([hidden.values, is_missing.any(axis=1)]))
    separate = fit_models([with_direct], (*channels, UNKNOWN_LABEL), settings, ["probabilistic"])
    return FlagResults(
        users, _pool_imputations(original, imputations), imputations, _compare_shares(original, separate)
    )


def count_users(flags: Flags) -> Floats:
    return flags.counts.sum(axis=1) @ (flags.values == 1)


def fit_models(
    tables: list[Flags], channels: tuple[str, ...], settings: Settings, models: list[str] | None = None
) -> pd.DataFrame:
    """Return a row for each model, table and term. A missing flag counts as 0."""
    datasets = [Dataset(channels, _build_cohorts(flags), draws=len(tables), seed=(settings.seed,)) for flags in tables]
    frames = [pd.DataFrame(columns=["model", "imputation", "term", "estimate", "std_error"])]
    for model in models or _REPORTED_STATISTICS:
        fit_method, name, warm_start = import_fit_function(METHODS[model].module), _REPORTED_STATISTICS[model], None
        for imputation, dataset in enumerate(datasets, start=1):
            fit = fit_method(dataset, settings, warm_start)
            warm_start = fit.warm_start
            for reported in (statistic for statistic in fit.statistics if statistic.name == name):
                errors = np.nan if reported.std_errors is None else reported.std_errors
                columns = [model, imputation, reported.terms, reported.values, errors]
                frames.append(pd.DataFrame(dict(zip(frames[0], columns, strict=True))))
    return pd.concat(frames[1:] or frames, ignore_index=True)


def _build_cohorts(flags: Flags) -> Cohorts:
    is_set = flags.values == 1
    _, representatives, cohorts = np.unique(
        is_set @ (1 << np.arange(is_set.shape[1])), return_index=True, return_inverse=True
    )
    sets = Ragged.from_lengths(np.nonzero(is_set[representatives])[1], is_set[representatives].sum(axis=1))
    converting_count, non_converting_count = (np.bincount(cohorts, counts).astype(float) for counts in flags.counts.T)
    return Cohorts(
        sets, np.zeros(len(sets), np.int64), converting_count, non_converting_count, converting_count, converting_count
    )


def _pool_imputations(original: pd.DataFrame, imputations: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for key, draws in imputations.groupby(["model", "term"]):
        pooled = pool_estimates(draws[["estimate"]].to_numpy(), draws[["std_error"]].to_numpy() ** 2)
        rows.append([*key, pooled.estimate[0], draws["estimate"].var(), np.sqrt(pooled.variance[0])])
    imputed = pd.DataFrame(rows, columns=["model", "term", "imputed", "between_variance", "pooled_std_error"])
    table = original[["model", "term", "estimate"]].rename(columns={"estimate": "original"}).merge(imputed, how="left")
    return table.assign(change=(table["imputed"] - table["original"]) / table["original"].abs().replace(0, np.nan))


def _compare_shares(original: pd.DataFrame, separate: pd.DataFrame) -> pd.DataFrame:
    """Build Table 7: the scores and their normalised shares."""
    scores = {"score": original[original["model"] == "probabilistic"], "score_with_direct": separate}
    table = pd.DataFrame({name: rows.set_index("term")["estimate"] for name, rows in scores.items()})
    shares = table / table.sum()
    table["share"], table["share_with_direct"] = shares["score"], shares["score_with_direct"]
    table["share_change"] = table["share_with_direct"] / table["share"] - 1
    return table.rename_axis("channel").reset_index()
