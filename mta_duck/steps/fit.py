"""Fit every requested method to every draw of every direct variant."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from mta_duck.config.methods import METHODS, Grain, get_methods
from mta_duck.config.resources import get_thread_count
from mta_duck.config.run_config import RunConfig
from mta_duck.config.settings import Settings
from mta_duck.domain.credit import CohortWeights, Fit, Statistic, get_pseudo_channel_weights
from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.methods import import_fit_function
from mta_duck.stats.pooling import pool_estimates
from mta_duck.steps.step import declare_step
from mta_duck.warehouse import Table
from mta_duck.warehouse.columns import build_table
from mta_duck.warehouse.datasets import DatasetLoader, IndexedDataset, RequiredCounts
from mta_duck.warehouse.records import (
    BASELINE_ID,
    RECORD_SCHEMA,
    UNATTRIBUTED_ID,
    build_credit_records,
    build_deviation_records,
    build_metadata_records,
)
from mta_duck.warehouse.run import Draw, read_channel_names, read_draws

RULE_METHODS = [name for name, method in METHODS.items() if method.is_rule]


def _get_method_modules(settings: Settings) -> list[str]:
    """Return the names of the modules of `mta_duck.methods` that `settings` requires."""
    return [name for name in dict.fromkeys(METHODS[method].module for method in _get_fitted_methods(settings)) if name]


def _get_fitted_methods(settings: Settings) -> list[str]:
    return [method for method in settings.methods if settings.bootstrap or method not in RULE_METHODS]


@declare_step(RECORD_SCHEMA)
def fit_methods(
    config: RunConfig, channels: Table, partitions: Table, markov_orders: Table, **counts: Table
) -> pa.Table:
    settings = config.settings.model_copy(update={"methods": config.computed_methods})
    methods, modules = _get_fitted_methods(settings), _get_method_modules(settings)
    if not modules:
        return RECORD_SCHEMA.empty_table()

    draws, has_events = read_draws(partitions), "events" in config.inputs
    required_counts = RequiredCounts(
        cohorts=bool(get_methods(methods, Grain.COHORT)),
        markov_order=markov_orders.read_rows(is_chosen=[True])[0]["markov_order"] if "markov" in modules else None,
        rules=[method for method in methods if method in RULE_METHODS],
    )
    loader = DatasetLoader(read_channel_names(channels), draws, settings, required_counts, counts)
    fit_functions = [import_fit_function(name) for name in modules]
    warm_starts: list[Any] = [None] * len(modules)
    records: list[pa.Table] = []
    headline: dict[str, list[Fit]] = defaultdict(list)

    # The methods run concurrently, so BLAS threads would oversubscribe the cores.
    with threadpool_limits(1):
        for draw in draws:
            indexed = loader.load(draw)
            with ThreadPoolExecutor(1 if indexed.dataset.is_small else get_thread_count(settings)) as executor:
                futures = [
                    executor.submit(fit, indexed.dataset, settings, warm_start)
                    for fit, warm_start in zip(fit_functions, warm_starts, strict=True)
                ]
            fits = [future.result() for future in futures]
            warm_starts = [fit.warm_start for fit in fits]
            for name, fit in zip(modules, fits, strict=True):
                records.extend(
                    _build_fit_records(fit, indexed, draw, settings, with_weights=draw.is_headline and has_events)
                )
                if draw.is_headline:
                    headline[name].append(Fit(statistics=fit.statistics, diagnostics=fit.diagnostics))
    return pa.concat_tables([*records, *_build_headline_metadata(headline)])


def _build_fit_records(
    fit: Fit, indexed: IndexedDataset, draw: Draw, settings: Settings, with_weights: bool
) -> Iterator[pa.Table]:
    for method, credit in fit.credits.items():
        if method not in settings.methods:
            continue
        keys = {"method": method, "computed_variant": draw.variant, "draw": draw.number}
        yield build_deviation_records(credit, indexed.channel_ids, **keys)
        if method not in RULE_METHODS:
            yield build_credit_records(credit, indexed.channel_ids, **keys)
        if with_weights and credit.weights is not None:
            yield build_weight_records(credit.weights, indexed, keys)


def build_weight_records(weights: CohortWeights, indexed: IndexedDataset, keys: dict[str, Any]) -> pa.Table:
    """Return the weights of the converting cohorts, by which SQL splits individual conversions."""
    cohorts = indexed.dataset.cohorts
    cohort = np.concatenate([cohorts.channels.rows, np.arange(len(cohorts)).repeat(2)])
    pseudo_channel_ids = np.tile([BASELINE_ID, UNATTRIBUTED_ID], len(cohorts))
    channel_ids = np.concatenate([indexed.channel_ids[cohorts.channels.values], pseudo_channel_ids])
    values = np.concatenate([weights.channels, get_pseudo_channel_weights(cohorts, weights).ravel()])
    is_selected = (values > 0) & (cohorts.converting_count[cohort] > 0)
    columns = {
        "cohort_id": indexed.cohort_ids[cohort[is_selected]],
        "channel_id": channel_ids[is_selected],
        "value": values[is_selected],
    }
    return build_table(RECORD_SCHEMA, int(is_selected.sum()), {"record": "weight", **columns, **keys})


def _build_headline_metadata(headline: dict[str, list[Fit]]) -> Iterator[pa.Table]:
    """Yield the statistics pooled over the headline's draws, and its first draw's distinct diagnostics."""
    diagnostics: dict[str, Diagnostic] = {}
    for method, fits in headline.items():
        by_name = defaultdict(list)
        for statistic in (statistic for fit in fits for statistic in fit.statistics):
            by_name[statistic.name].append(statistic)
        yield from build_metadata_records(RECORD_SCHEMA, method, map(_pool_statistic, by_name.values()), [])
        diagnostics = {diagnostic.check: diagnostic for diagnostic in fits[0].diagnostics} | diagnostics
    yield from build_metadata_records(RECORD_SCHEMA, None, [], list(diagnostics.values()))


def _pool_statistic(draws: Sequence[Statistic]) -> Statistic:
    first = draws[0]
    matching_draws = [draw for draw in draws if list(draw.terms) == list(first.terms)]
    values = np.array([draw.values for draw in matching_draws], float)
    if first.std_errors is None:
        return Statistic(first.name, first.terms, values.mean(axis=0))
    pooled = pool_estimates(values, np.array([draw.std_errors for draw in matching_draws]) ** 2)
    return Statistic(first.name, first.terms, pooled.estimate, np.sqrt(pooled.variance))
