"""The threads and the memory that a run may use."""

import os
import re
from typing import Any

from mta_duck.config.settings import Settings

_DUCKDB_MEMORY_SHARE = 0.85  # of memory_limit; dbt, the libraries and the fits run in the same process


def get_thread_count(settings: Settings) -> int:
    return settings.threads or os.process_cpu_count() or 1


def get_duckdb_limits(settings: Settings) -> dict[str, Any]:
    """Return DuckDB's options for `threads` and `memory_limit`, where they are set."""
    memory = re.sub(r"[\d.]+", lambda size: f"{float(size[0]) * _DUCKDB_MEMORY_SHARE:f}", settings.memory_limit or "")
    return {name: value for name, value in (("threads", settings.threads), ("memory_limit", memory)) if value}
