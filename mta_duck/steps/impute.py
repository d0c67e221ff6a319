"""Draw the unknown touches, for each direct variant that imputes them."""

import importlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from mta_duck.config.run_config import RunConfig
from mta_duck.config.settings import Settings
from mta_duck.domain.credit import Statistic
from mta_duck.domain.incomplete_paths import UNKNOWN, Imputation, ImputedPaths, IncompletePaths
from mta_duck.stats.arrays import Floats, Ints, Ragged
from mta_duck.steps.step import declare_step
from mta_duck.warehouse import Table
from mta_duck.warehouse.columns import (
    build_table,
    factorize_json_lists,
    read_floats,
    read_integers,
    read_ragged,
    to_list_array,
)
from mta_duck.warehouse.records import METADATA_FIELDS, build_metadata_records
from mta_duck.warehouse.run import read_channel_names, read_draws

SCHEMA = pa.schema(
    [
        ("draw_partition", pa.string()),
        ("path_id", pa.int64()),
        ("completion_number", pa.int32()),
        ("channel_ids", pa.list_(pa.int32())),
        ("stratum", pa.string()),
        *((name, pa.float64()) for name in ("converting_count", "non_converting_count", "failure_count")),
        *((name, pa.float64()) for name in ("conversions", "revenue")),
        *METADATA_FIELDS,
    ]
)


@declare_step(SCHEMA)
def impute_unknown_touches(
    config: RunConfig, channels: Table, origins: Table, partitions: Table, paths: Table
) -> pa.Table:
    draws = [draw for draw in read_draws(partitions) if draw.variant in ("mice", "imputed")]
    if not draws:
        return SCHEMA.empty_table()
    settings = config.settings
    recorded = paths.read(draw_partition=["known", "direct", "unknown"]).sort_by("path_id")
    recorded = recorded.filter(read_ragged(recorded, "touch_codes").lengths > 0).combine_chunks()
    incomplete_paths, channel_ids = _build_incomplete_paths(recorded, channels, origins, settings)

    def impute_variant(variant: str) -> list[pa.Table]:
        imputation = importlib.import_module(f"mta_duck.imputers.{variant}").impute(incomplete_paths, settings)
        partitions = [draw.partitions[-1] for draw in draws if draw.variant == variant]
        partitioned_draws = zip(partitions, imputation.draws, strict=True)
        statistics = [*imputation.statistics, *_count_touches(incomplete_paths, imputation)]
        return [
            *(
                _build_imputed_rows(partition, imputed_paths, recorded, channel_ids)
                for partition, imputed_paths in partitioned_draws
            ),
            *build_metadata_records(SCHEMA, variant, statistics, imputation.diagnostics),
        ]

    with ThreadPoolExecutor(settings.threads) as executor:
        parts = executor.map(impute_variant, sorted({draw.variant for draw in draws}))
    return pa.concat_tables(table for part in parts for table in part)


def _build_incomplete_paths(
    recorded: pa.Table, channels: Table, origins: Table, settings: Settings
) -> tuple[IncompletePaths, Ints]:
    """Return the paths with their known channels indexed from 0, and the id of each of those channels."""
    codes, names = read_ragged(recorded, "touch_codes"), read_channel_names(channels)
    channel_ids = np.flatnonzero(np.bincount(codes.values[codes.values > 0]))
    channel_indexes = np.full(len(names), UNKNOWN, np.int32)
    channel_indexes[channel_ids] = np.arange(len(channel_ids))

    covariate_levels = np.zeros((len(codes.values), 0), np.int32)
    if settings.covariates:
        covariate_table = origins.read("covariate_id", "covariate_values")
        indexes, values = factorize_json_lists(covariate_table, "covariate_values", len(settings.covariates))
        levels = np.stack([np.unique(column, return_inverse=True)[1] for column in np.array(values).T], axis=1)
        index_by_id = np.zeros(read_integers(covariate_table, "covariate_id").max() + 1, np.int32)
        index_by_id[read_integers(covariate_table, "covariate_id")] = indexes
        covariate_levels = levels.astype(np.int32)[index_by_id[read_ragged(recorded, "covariate_ids").values]]

    incomplete_paths = IncompletePaths(
        channels=tuple(names[id_] for id_ in channel_ids),
        touches=Ragged(channel_indexes[np.maximum(codes.values, 0)], codes.offsets),
        converting_count=read_floats(recorded, "converting_count"),
        non_converting_count=read_floats(recorded, "non_converting_count"),
        covariates=tuple(settings.covariates),
        covariate_levels=covariate_levels,
        direct_channels=tuple(
            np.flatnonzero(
                np.isin(channel_ids, read_integers(channels.read(channel_type=["direct"]), "channel_id"))
            ).tolist()
        ),
    )
    return incomplete_paths, channel_ids


def _build_imputed_rows(partition: str, imputed_paths: ImputedPaths, recorded: pa.Table, channel_ids: Ints) -> pa.Table:
    """Build the output rows. A path's totals are split among its completions in proportion to their journeys."""
    sources, touches = imputed_paths.sources, imputed_paths.touches

    def split_total(total_column: str, count_column: str) -> Floats:
        totals, counts = (read_floats(recorded, column)[sources] for column in (total_column, count_column))
        means = np.divide(totals, counts, out=np.zeros(len(counts)), where=counts > 0)
        return means * getattr(imputed_paths, count_column)

    columns = {
        "draw_partition": partition,
        "path_id": read_integers(recorded, "path_id")[sources],
        "completion_number": np.arange(1, len(sources) + 1),
        "channel_ids": to_list_array(Ragged(channel_ids[touches.values], touches.offsets)),
        "stratum": recorded["stratum"].take(sources),
        "converting_count": imputed_paths.converting_count,
        "non_converting_count": imputed_paths.non_converting_count,
        "failure_count": split_total("failure_count", "non_converting_count"),
        "conversions": split_total("conversions", "converting_count"),
        "revenue": split_total("revenue", "converting_count"),
    }
    return build_table(SCHEMA, len(sources), columns)


def _count_touches(paths: IncompletePaths, imputation: Imputation) -> list[Statistic]:
    channel_count, touches = len(paths.channels), paths.touches
    recorded = np.bincount(
        touches.values + 1, (paths.converting_count + paths.non_converting_count)[touches.rows], channel_count + 1
    )[1:].astype(float)
    recovered = np.zeros(channel_count)
    for draw in imputation.draws:
        was_unknown = touches.values[touches.get_value_indexes(draw.sources)] == UNKNOWN
        journeys = np.repeat(draw.converting_count + draw.non_converting_count, draw.touches.lengths)
        recovered += np.bincount(draw.touches.values[was_unknown], journeys[was_unknown], channel_count)
    return [
        Statistic("recorded_touches", paths.channels, recorded),
        Statistic("recovered_touches", paths.channels, recovered / len(imputation.draws)),
    ]
