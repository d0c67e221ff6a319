"""The small tables that describe a run: its configuration, its channels and the draws of its variants."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from mta_duck.config.run_config import RunConfig
from mta_duck.warehouse.table import Table


@dataclass(frozen=True)
class Draw:
    """One complete set of paths: a direct variant, or one imputation of it."""

    variant: str
    number: int  # from 1
    draw_count: int  # of the variant
    is_headline: bool
    partitions: tuple[str, ...]  # the shared partitions, then the draw's own


def read_run_config(config: Table) -> RunConfig | None:
    rows = config.read_rows()
    return RunConfig.model_validate_json(rows[0]["run_config"]) if rows else None


def read_label_summary(labels: Table) -> dict[str, Any]:
    table = labels.expression
    is_channel = table.channel_type.isin(["known", "direct", "unknown"]) & (table.click_count > 0)
    is_reserved = table.spelling.lower().isin(["(baseline)", "(unattributed)"])
    summary = table.aggregate(
        channel_count=table.spelling.lower().nunique(where=is_channel),
        example_channel=table.spelling.max(where=is_channel),
        reserved_channel=table.spelling.max(where=is_channel & is_reserved),
        converting_row_count=table.converting_row_count.sum(),
        max_path_length=table.max_path_length.max(),
    )
    return labels.fetch(summary).to_pylist()[0]


def read_channel_names(channels: Table) -> list[str]:
    """Return the names indexed by channel id. Index 0 is the baseline."""
    rows = sorted(channels.read_rows(), key=lambda row: row["channel_id"])
    return [row["channel"] for row in rows if row["channel_id"] >= 0]


def read_draws(partitions: Table) -> list[Draw]:
    """Return the draws, those of the headline variant first."""

    def get_draw_key(row: dict[str, Any]) -> tuple[bool, str, int, int]:
        return not row["is_headline"], row["computed_variant"], row["draw"], row["draw_count"]

    def get_sort_key(row: dict[str, Any]) -> tuple[Any, ...]:
        return get_draw_key(row), row["draw_partition"] != "known", row["draw_partition"] != "direct"

    groups = groupby(sorted(partitions.read_rows(), key=get_sort_key), get_draw_key)
    return [
        Draw(variant, number, draw_count, not is_secondary, tuple(row["draw_partition"] for row in rows))
        for (is_secondary, variant, number, draw_count), rows in groups
    ]
