"""Estimate the driver memory that the fits need for the distinct paths, before any path is read."""

import re
from typing import TYPE_CHECKING

import duckdb

from mta_duck.config.settings import Settings
from mta_duck.errors import ResourceError

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

# Python's peak memory over all steps, rounded up from runs with every method.
_BYTES_PER_PATH, _BYTES_PER_TOUCH = 300, 75
_MIN_HEAP_BYTES = 1 << 30


def get_memory_limit_bytes(settings: Settings) -> int:
    """Return the setting memory_limit, or else DuckDB's default for it, which respects a container's limit."""
    with duckdb.connect() as connection:
        limit = settings.memory_limit or connection.sql("select current_setting('memory_limit')").fetchall()[0][0]
    number, unit_prefix, binary_suffix = re.findall(r"([\d.]+) ?([KMGTP])(I?)", limit.upper())[0]
    return int(float(number) * (1024 if binary_suffix else 1000) ** ("KMGTP".index(unit_prefix) + 1))


def get_heap_bytes(settings: Settings) -> int:
    """Return the driver JVM's heap size: half of memory_limit. The other half is reserved for Python."""
    return max(get_memory_limit_bytes(settings) // 2, _MIN_HEAP_BYTES)


def estimate_path_memory(paths: DataFrame, variants: DataFrame) -> tuple[int, float]:
    """Return the row count of `paths` (mta_recorded_paths), and the bytes that Python needs for all `variants`."""
    draw_counts = {row.computed_variant: row.draw_count for row in variants.collect()}
    imputation_count = draw_counts.get("mice", 0) + draw_counts.get("imputed", 0)
    # Each variant that changes a path stores a copy of it. A draw has at most one completion per journey, and the
    # journeys of a frequent path share completions, so their number is modelled as sqrt(journey count).
    completion_count = (
        f"if(draw_partition = 'unknown', {imputation_count} * sqrt(converting_count + non_converting_count), 0)"
    )
    copy_count = f"1 + if(draw_partition = 'known', 0, {int('dropped' in draw_counts)}) + {completion_count}"
    path_bytes = f"{_BYTES_PER_PATH} + {_BYTES_PER_TOUCH} * array_size(touch_codes)"
    total_bytes = f"coalesce(sum(({copy_count}) * ({path_bytes})), 0)"
    [(path_count, estimated_bytes)] = paths.selectExpr("count(*)", total_bytes).collect()
    return path_count, estimated_bytes


def validate_path_memory(paths: DataFrame, variants: DataFrame, settings: Settings) -> None:
    """Raise ResourceError if the estimate for `paths` exceeds Python's half of memory_limit."""
    path_count, estimated_bytes = estimate_path_memory(paths, variants)
    required_bytes, limit_bytes = 2 * estimated_bytes, get_memory_limit_bytes(settings)
    if required_bytes > limit_bytes:
        raise ResourceError(
            f"The {path_count:,} distinct paths need about {_format_bytes(required_bytes)} of driver memory, and "
            f"memory_limit is {_format_bytes(limit_bytes)}. Raise memory_limit on a larger driver, or reduce the "
            "paths: fewer channels, covariates or imputations, a shorter lookback_days, or "
            "direct_variants=[recorded] with direct_variant=recorded."
        )


def _format_bytes(byte_count: float) -> str:
    return f"{byte_count / 1e9:,.1f} GB" if byte_count >= 1e9 else f"{byte_count / 1e6:,.1f} MB"
