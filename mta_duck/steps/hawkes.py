"""Fit the Hawkes model to the sample of users, and weight the touches of every converting journey."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from mta_duck.config.run_config import RunConfig
from mta_duck.domain.credit import Statistic
from mta_duck.planning.channel_flags import classify_channels
from mta_duck.planning.redirection import compute_strengths, redirect_weights
from mta_duck.stats.arrays import Floats
from mta_duck.stats.hawkes.credit import compute_touch_weights, sum_replicate_deviations
from mta_duck.stats.hawkes.effects import summarize_effects
from mta_duck.stats.hawkes.fit import fit_hawkes
from mta_duck.stats.hawkes.model import HawkesModel
from mta_duck.stats.hawkes.visits import UNKNOWN_CHANNEL, Sample
from mta_duck.stats.set_support import estimate_set_support
from mta_duck.steps.step import declare_step
from mta_duck.warehouse import Table
from mta_duck.warehouse.columns import build_table
from mta_duck.warehouse.profiles import Channels, read_channels
from mta_duck.warehouse.records import RECORD_SCHEMA, build_metadata_records
from mta_duck.warehouse.visits import CreditedVisits, read_credited_visits, read_sample

SCHEMA = pa.schema(
    [
        *RECORD_SCHEMA,
        ("target_term", pa.string()),
        ("journey_id", pa.int64()),
        ("touch_number", pa.int32()),
        ("hawkes", pa.float64()),
        ("hawkes_redirected", pa.float64()),
    ]
)


@declare_step(SCHEMA)
def fit_hawkes_model(config: RunConfig, profiles: Table, visits: Table, histories: Table) -> pa.Table:
    if "hawkes" not in config.computed_methods:
        return SCHEMA.empty_table()
    channels = read_channels(profiles)
    sample, unknown_shares = read_sample(visits, histories, len(channels) - 1, channels.end_day)
    if not sample.visits.is_converting.any():
        return SCHEMA.empty_table()
    with threadpool_limits(1):
        fit = fit_hawkes(sample, np.random.default_rng(config.settings.seed))
        support = estimate_set_support(sample, classify_channels(channels.profiles).starting_shares > 0)
    records = [
        _build_weight_records(fit.model, read_credited_visits(visits), channels, support),
        *_build_effect_records(fit.model, sample, channels.names),
        *build_metadata_records(SCHEMA, "hawkes", [Statistic("set_support", [""], np.array([support]))], []),
    ]
    if config.settings.bootstrap:
        records.append(_build_deviation_records(sum_replicate_deviations(fit, sample), unknown_shares))
    return pa.concat_tables(records)


def _build_weight_records(model: HawkesModel, credited: CreditedVisits, channels: Channels, support: float) -> pa.Table:
    """A journey with one touch needs no row: mta_journey_weights splits evenly where there is no weight."""
    visits, is_shared = credited.visits, credited.path_lengths > 1
    indexes = np.flatnonzero(visits.is_credited)[is_shared]
    weights, flags = compute_touch_weights(model, visits), classify_channels(channels.profiles, support)
    # UNKNOWN_CHANNEL indexes the last channel, which is never redirected.
    credit = np.bincount(visits.channels % len(channels), weights, len(channels))
    strengths = compute_strengths(credit, channels.profiles.touch_counts, flags)
    weights, journeys, channel_ids = weights[indexes], visits.order_indexes[indexes], visits.channels[indexes]
    redirected = redirect_weights(weights, journeys, flags.redirected_shares[channel_ids], strengths[channel_ids])
    columns = {
        "journey_id": credited.journey_ids[is_shared],
        "touch_number": credited.touch_numbers[is_shared],
        "hawkes": weights,
        "hawkes_redirected": redirected,
    }
    return build_table(SCHEMA, len(indexes), columns)


def _build_deviation_records(deviations: Floats, unknown_shares: Floats) -> pa.Table:
    """Move the deviations of unknown touches to the channels under which they are recorded."""
    recorded = deviations[:, :UNKNOWN_CHANNEL] + unknown_shares[:, None] * deviations[:, [UNKNOWN_CHANNEL]]
    replicates, channel_ids = np.indices(recorded.shape[:2]).reshape(2, -1)
    columns = {
        "record": "deviation",
        "method": "hawkes",
        "computed_variant": "recorded",
        "draw": 1,
        "replicate": replicates + 1,
        "channel_id": channel_ids,
        "conversions": recorded[..., 0].ravel(),
        "revenue": recorded[..., 1].ravel(),
    }
    return build_table(SCHEMA, len(channel_ids), columns)


def _build_effect_records(model: HawkesModel, sample: Sample, names: list[str]) -> Iterator[pa.Table]:
    """Yield each class's effect, and its part that goes to each class. A class of one channel has that name."""
    channel_ids = np.unique(sample.visits.channels)
    classes, first_indexes, sizes = np.unique(model.classes[channel_ids], return_index=True, return_counts=True)
    labels = [
        "(other)" if size > 1 else "(unknown)" if channel_id == UNKNOWN_CHANNEL else names[channel_id]
        for channel_id, size in zip(channel_ids[first_indexes], sizes, strict=True)
    ]
    effects, pairs = summarize_effects(model), np.ix_(classes, classes)
    triggers = {
        "visits_per_touch": effects.triggered_visits[pairs],
        "conversions_per_touch": effects.triggered_orders[pairs],
    }
    durations = {"median_days": effects.median_days[classes], "p90_days": effects.p90_days[classes]}
    for name, values in (durations | {name: matrix.sum(1) for name, matrix in triggers.items()}).items():
        columns = {"record": "effect", "method": "hawkes", "name": name, "term": labels, "value": values}
        yield build_table(SCHEMA, len(labels), columns)
    terms = {"term": np.repeat(labels, len(labels)).tolist(), "target_term": labels * len(labels)}
    for name, matrix in triggers.items():
        columns = {"record": "trigger", "method": "hawkes", "name": name, "value": matrix.ravel()}
        yield build_table(SCHEMA, matrix.size, columns | terms)
