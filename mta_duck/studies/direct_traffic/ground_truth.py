"""The ground truth, which is the input's journeys without an unknown touch, and masked inputs built from it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mta_duck.errors import InputError
from mta_duck.stats.arrays import Bools, Floats, Ints, Ragged
from mta_duck.stats.imputation.journeys import Journeys, split_paths
from mta_duck.storage.database import WORK_SCHEMA, open_database
from mta_duck.studies.request import Request
from mta_duck.warehouse.columns import factorize_json_lists, read_floats, read_integers, read_ragged, to_list_array

UNKNOWN_LABEL = "(unknown)"
SEPARATOR = "\N{SYMBOL FOR RECORD SEPARATOR}"

_PATHS_QUERY = """
    select touch_codes, covariate_ids, converting_count, non_converting_count, revenue
    from mta_recorded_paths
    where list_min(touch_codes) > 0
    order by path_id
"""
_JOURNEYS_QUERY = """
    with steps as (
        select journey_id, unnest(generate_series(journey_id, last_touch_step_id)) as step_id from mta_journey_paths
    ),
    touches as (
        select journey_id, list_sort(list(occurred_us)) as times
        from steps
        inner join mta_timeline using (step_id)
        where touch_code is not null
        group by journey_id
    )
    select
        touch_codes, {covariate_ids} as covariate_ids, revenue, ended_us,
        cast(conversions > 0 as double) as converting_count,
        cast(conversions = 0 as double) as non_converting_count,
        times[expired_touches + 1:] as times,
        dense_rank() over (order by user_id) as user_number
    from mta_journey_paths
    inner join touches using (journey_id)
    inner join stg_mta_users using (user_key)
    where is_counted and list_min(touch_codes) > 0
    order by user_number, ended_us, touch_codes, covariate_ids, revenue
"""


@dataclass(frozen=True)
class GroundTruth:
    """One row for each journey, or for each group of journeys if a path table's counts are large."""

    channels: tuple[str, ...]  # by descending volume
    direct_channels: list[str]
    touches: Ragged
    counts: Floats  # (rows, 2): converting and not
    revenue: Floats
    users: Ints
    covariates: dict[str, pa.Array]  # (touches,)
    times: Ints | None = None  # (touches,) and (rows,) microseconds, for events
    end_times: Ints | None = None

    def to_inputs(self, is_hidden: Bools) -> dict[str, pd.DataFrame]:
        """Return inputs of the original kind, with the touches in `is_hidden` labelled unknown."""
        labels, rows = pa.array([*self.channels, UNKNOWN_LABEL]), self.touches.rows
        codes = np.where(is_hidden, len(self.channels), self.touches.values)
        if self.times is None or self.end_times is None:
            steps = to_list_array(Ragged(codes, self.touches.offsets))
            paths = {
                "path": pc.binary_join(pa.ListArray.from_arrays(steps.offsets, labels.take(steps.values)), SEPARATOR),
                "total_conversions": self.counts[:, 0],
                "total_null": self.counts[:, 1],
                "total_conversion_value": self.revenue,
                **{name: values.take(self.touches.offsets[:-1]) for name, values in self.covariates.items()},
            }
            return {"paths": pa.table(paths).to_pandas()}

        # Each journey becomes a user. Adding 1 microsecond per position keeps simultaneous touches in order.
        timestamp_type, converting_rows = pa.timestamp("us", "UTC"), np.flatnonzero(self.counts[:, 0])
        times = pa.array(self.times + self.touches.positions, timestamp_type)
        events = pa.table({"user_id": rows, "timestamp": times, "channel": labels.take(codes), **self.covariates})
        end_times = pa.array((self.end_times + self.touches.lengths)[converting_rows], timestamp_type)
        conversions = pa.table(
            {"user_id": converting_rows, "timestamp": end_times, "revenue": self.revenue[converting_rows]}
        )
        return {"events": events.to_pandas(), "conversions": conversions.to_pandas()}


def read_ground_truth(database: Path, request: Request) -> GroundTruth:
    """Read the ground truth from the `database` of a run on the study's input."""
    is_events = "events" in request.inputs
    covariate_ids = "covariate_ids" if request.settings.covariates else "[]::int[]"
    query = _JOURNEYS_QUERY.format(covariate_ids=covariate_ids) if is_events else _PATHS_QUERY
    with open_database(database) as connection:
        connection.execute(f"use mta.{WORK_SCHEMA}")
        table = connection.sql(query).to_arrow_table()
        labels = (
            connection.sql("select channel_id, channel, channel_type from mta_channels").df().set_index("channel_id")
        )
        origins = connection.sql(
            "select distinct covariate_id, covariate_values from mta_origins order by 1"
        ).to_arrow_table()

    recorded = read_ragged(table, "touch_codes")
    counts = np.column_stack([read_floats(table, column) for column in ("converting_count", "non_converting_count")])
    volumes = np.bincount(recorded.values, counts.sum(axis=1)[recorded.rows])
    order = np.argsort(-volumes, kind="stable")
    channels = labels.loc[order[: np.count_nonzero(volumes)]]
    is_direct = channels["channel_type"] == "direct"
    if (~is_direct).sum() < 2 or not counts[:, 0].any():
        raise InputError(
            "direct-traffic needs at least 2 non-direct channels and 1 conversion in the journeys without an unknown "
            f"touch. The input has {(~is_direct).sum()} and {counts[:, 0].sum():g}. Give more data."
        )

    renumbered = Ragged(np.argsort(order)[recorded.values], recorded.offsets)
    no_covariates = np.zeros((len(recorded.values), 0), np.int64)
    journeys = Journeys(renumbered, counts, no_covariates, np.ones(len(channels), bool))
    groups = split_paths(journeys, np.ones(len(counts), bool))
    sizes = groups.sizes[:, None] * (groups.outcomes[:, None] == [0, 1])
    order_values = np.divide(
        read_floats(table, "revenue"), counts[:, 0], out=np.zeros(len(counts)), where=counts[:, 0] > 0
    )
    return GroundTruth(
        channels=tuple(channels["channel"]),
        direct_channels=list(channels["channel"][is_direct]),
        touches=groups.touches,
        counts=sizes,
        revenue=sizes[:, 0] * order_values[groups.sources],
        users=read_integers(table, "user_number") if is_events else np.arange(len(groups)),
        covariates=_read_covariates(
            origins, read_ragged(table, "covariate_ids"), groups.touch_indexes, len(request.settings.covariates)
        ),
        times=read_ragged(table, "times").values if is_events else None,
        end_times=read_integers(table, "ended_us") if is_events else None,
    )


def _read_covariates(
    origins: pa.Table, covariate_ids: Ragged, touches: Ints, covariate_count: int
) -> dict[str, pa.Array]:
    """Return the covariates under generic names, since a name such as landing_page would also match an input role."""
    if covariate_count == 0:
        return {}
    indexes, values = factorize_json_lists(origins, "covariate_values", covariate_count)
    indexes = indexes[np.searchsorted(read_integers(origins, "covariate_id"), covariate_ids.values[touches])]
    columns = zip(*values, strict=True)
    return {f"covariate_{n + 1}": pa.array(column, pa.string()).take(indexes) for n, column in enumerate(columns)}
