"""The effect of bagging on the variance of logistic coefficients: the V-A grids of Astapov 2021, Tables 4 and 8."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from threadpoolctl import threadpool_limits

from mta_duck.config.declaration import declare_setting
from mta_duck.config.resources import get_thread_count
from mta_duck.config.settings import Settings
from mta_duck.domain.findings import Chart, Findings, Section
from mta_duck.errors import InputError
from mta_duck.execution.pipeline import build_database
from mta_duck.methods.cohort_regression import CohortRegression
from mta_duck.stats.stability import SampleFits, fit_sample, get_max_sample_size
from mta_duck.storage.database import DATABASE_NAME, WORK_SCHEMA, open_database
from mta_duck.studies.request import Request
from mta_duck.warehouse.samples import read_first_draw

_MIN_JOURNEYS = 50
type _Share = Annotated[float, Field(gt=0, le=1)]
_SHARES_RULE = "a list of numbers above 0 and at most 1"


class StudySettings(Settings):
    samples: int = declare_setting(100, "Training samples of each size", ge=2, le=10_000)
    sample_sizes: list[Annotated[int, Field(ge=_MIN_JOURNEYS)]] = declare_setting(
        [8000, 800], "Journeys in a sample", f"a list of whole numbers from {_MIN_JOURNEYS} up", min_length=1
    )
    journey_shares: list[_Share] = declare_setting(
        [0.25, 0.5, 0.75], "The grid of `bag_journey_share`", _SHARES_RULE, min_length=1
    )
    channel_shares: list[_Share] = declare_setting(
        [0.25, 0.5, 0.75], "The grid of `bag_channel_share`", _SHARES_RULE, min_length=1
    )


def run_study(request: Request[StudySettings]) -> Findings:
    settings, regression = request.settings, _load_regression(request)
    max_size = get_max_sample_size(regression.trials)
    if max_size < _MIN_JOURNEYS or not regression.channels:
        trials = regression.trials
        raise InputError(
            f"stability needs at least {_MIN_JOURNEYS * 2 // 5} journeys that convert and {_MIN_JOURNEYS * 8 // 5} that"
            f" do not, and the input has {trials.converting_count.sum():,.0f} and"
            f" {trials.non_converting_count.sum():,.0f}. Give more data, with the journeys that do not convert."
        )
    sizes = list(dict.fromkeys(min(size, max_size) for size in settings.sample_sizes))
    shares = list(dict.fromkeys(product(settings.journey_shares, settings.channel_shares)))

    rows, channel_tables = [], []
    for size, fits in _fit_samples(request, regression, sizes, shares):
        models = pd.DataFrame([(np.nan, np.nan), *shares], columns=["journey_share", "channel_share"])
        models.insert(0, "method", ["logistic"] + ["bagged_logistic"] * len(shares))
        models.insert(0, "sample_size", size)
        coefficient_sd = np.std([fit.coefficients for fit in fits], axis=0)  # (models, channels)
        rows.append(_compute_metrics(models, coefficient_sd, fits))
        by_channel = models.loc[models.index.repeat(len(regression.channels))]
        channel_tables.append(
            by_channel.assign(channel=regression.channels * len(models), coefficient_sd=coefficient_sd.ravel())
        )
    grid = pd.concat(rows, ignore_index=True)
    note = f" The data allow samples of at most {max_size:,} journeys." if max_size < max(settings.sample_sizes) else ""
    return Findings(
        title="Stability of the logistic and bagged logistic models",
        answer=_format_answer(grid[grid["sample_size"] == max(sizes)]) + note,
        sections=[_build_section(grid[grid["sample_size"] == size], settings.samples) for size in sizes],
        tables={
            "mta_study_stability": grid,
            "mta_study_stability_channels": pd.concat(channel_tables, ignore_index=True),
        },
    )


def _load_regression(request: Request[StudySettings]) -> CohortRegression:
    variant = request.settings.direct_variant
    # mta_cohort_counts is empty without a cohort method, and this is the cheapest.
    settings = request.get_run_settings(
        methods=["probabilistic"], bootstrap=0, direct_variants=[variant], imputations=2
    )
    build_database(request.scratch / DATABASE_NAME, request.inputs, settings, request.progress)
    with open_database(request.scratch / DATABASE_NAME) as connection:
        names = ("mta_channels", "mta_draw_partitions", "mta_cohort_counts")
        channels, partitions, cohorts = (
            connection.sql(f"from {WORK_SCHEMA}.{name}").to_arrow_table() for name in names
        )
    return CohortRegression(read_first_draw(channels, partitions, cohorts, settings.confounders))


def _fit_samples(
    request: Request[StudySettings],
    regression: CohortRegression,
    sizes: Sequence[int],
    shares: Sequence[tuple[float, float]],
) -> Iterator[tuple[int, list[SampleFits]]]:
    settings = request.settings

    def fit_seeded_sample(size: int, sample: int) -> SampleFits:
        rng = np.random.default_rng([settings.seed, size, sample])
        return fit_sample(regression.design, regression.trials, size, shares, settings.bags, rng)

    # The matrices are too small to gain from BLAS threads, so the samples run concurrently instead.
    with threadpool_limits(1), ThreadPoolExecutor(get_thread_count(settings)) as executor:
        for index, size in enumerate(sizes):
            fits = []
            results = executor.map(partial(fit_seeded_sample, size), range(settings.samples))
            for completed_count, fitted in enumerate(results, start=1):
                request.progress(
                    "Fitting samples", index * settings.samples + completed_count, len(sizes) * settings.samples
                )
                fits.append(fitted)
            yield size, fits


def _compute_metrics(models: pd.DataFrame, coefficient_sd: np.ndarray, fits: Sequence[SampleFits]) -> pd.DataFrame:
    return models.assign(
        v_metric=coefficient_sd.mean(axis=1),  # equation 8
        median_v=np.median(coefficient_sd, axis=1),
        a_metric=np.mean([fit.misclassified for fit in fits], axis=0),
        log_loss=np.mean([fit.log_loss for fit in fits], axis=0),
        auc=np.mean([fit.auc for fit in fits], axis=0),
        constant_log_loss=np.mean([fit.constant_log_loss for fit in fits]),
    )


def _format_answer(grid: pd.DataFrame) -> str:
    plain, bagged = grid.iloc[0], grid.iloc[1:]
    most_stable = bagged.loc[bagged["v_metric"].idxmin()]
    answer = (
        f"In samples of {plain['sample_size']:,} journeys, a plain logistic coefficient varies by"
        f" {plain['v_metric']:.3f} on average. A bagged one varies by {most_stable['v_metric']:.3f} at best"
        f" (bag_journey_share {most_stable['journey_share']:g}, bag_channel_share {most_stable['channel_share']:g}) and"
        f" {bagged['v_metric'].max():.3f} at worst. Held-out AUC is {plain['auc']:.3f} for the plain model and"
        f" {most_stable['auc']:.3f} for the most stable."
    )
    if grid["log_loss"].min() >= plain["constant_log_loss"]:
        answer += (
            " No model predicts better than the overall conversion rate does, so lower variance has no benefit here."
        )
    return answer


def _build_section(grid: pd.DataFrame, samples: int) -> Section:
    shares = "journeys " + grid["journey_share"].astype(str) + ", channels " + grid["channel_share"].astype(str)
    labelled = grid.assign(model=shares.where(grid["method"] != "logistic", "plain"))
    return Section(
        f"{samples} samples of {grid['sample_size'].iloc[0]:,} journeys",
        "V is a coefficient's standard deviation between samples, as the mean and the median over channels. A is the"
        " part of held-out journeys misclassified at a threshold of 0.5, which seldom differs from the conversion rate."
        f" Predicting that rate for everyone has a log loss of {grid['constant_log_loss'].iloc[0]:.4f}.",
        grid.drop(columns=["sample_size", "constant_log_loss"]),
        Chart("dots", "model", "v_metric", data=labelled),
        percent_columns=["a_metric"],
    )
