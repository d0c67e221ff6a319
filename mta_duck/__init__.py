"""SQL-first multi-touch attribution on DuckDB and dbt."""

from mta_duck.api import run
from mta_duck.errors import InputError
from mta_duck.storage.results import Results

__all__ = ["InputError", "Results", "run"]
