"""The settings, connection and working directory with which one input is read."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import duckdb

from mta_duck.config.resources import get_duckdb_limits
from mta_duck.config.settings import Settings


@dataclass(frozen=True)
class ReadContext:
    input_name: str  # a key of ROLES
    settings: Settings
    connection: duckdb.DuckDBPyConnection  # in memory, and private to this input
    working_directory: Path
    _file_counter: Iterator[int] = field(default_factory=count)

    def allocate_path(self, suffix: str) -> Path:
        """Return an unused path in `working_directory`. Paths sort in order of allocation."""
        return self.working_directory / f"{self.input_name}_{next(self._file_counter):06}{suffix}"


@contextmanager
def open_read_context(
    input_name: str, settings: Settings, connection: duckdb.DuckDBPyConnection, workspace: Path
) -> Iterator[ReadContext]:
    """Open a private connection that preserves row order, with the thread and memory limits of `connection`."""
    workspace.mkdir(parents=True, exist_ok=True)
    working_directory = Path(tempfile.mkdtemp(prefix=f"{input_name}_", dir=workspace.absolute()))
    [(thread_count, memory_limit)] = connection.execute(
        "select current_setting('threads'), current_setting('memory_limit')"
    ).fetchall()
    config = {
        "threads": thread_count,
        "memory_limit": memory_limit,
        **get_duckdb_limits(settings),
        "temp_directory": str(working_directory / "spill"),
        "autoinstall_known_extensions": False,
        "disabled_optimizers": "in_clause",  # it rewrites a long IN list as a join, which may reorder rows
    }
    with duckdb.connect(config=config) as private_connection:
        private_connection.execute("set timezone = 'UTC'; set enable_progress_bar = false")
        yield ReadContext(input_name, settings, private_connection, working_directory)
