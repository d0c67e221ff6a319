"""What every step shares: its refs become tables, its configuration is parsed, and its InputError stays typed."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import pyarrow as pa

from mta_duck.errors import InputError
from mta_duck.warehouse import wrap_refs, wrap_result
from mta_duck.warehouse.run import read_run_config

type Step = Callable[..., pa.Table]

# dbt reduces an exception to text, so the dbt runner takes the original from here.
raised_errors: deque[InputError] = deque(maxlen=1)
# A step uses every core, and imports its libraries lazily, which two threads must not do at once.
_STEP_LOCK = threading.Lock()


def declare_step(schema: pa.Schema) -> Callable[[Step], Callable[..., Any]]:
    """Turn `step(config: RunConfig, **tables)` into `step(session, config=ref, **refs)`, for a dbt Python model."""

    def decorate(step: Step) -> Callable[..., Any]:
        @wraps(step)
        def run_step(session: Any, **refs: Any) -> Any:
            with _STEP_LOCK, _record_input_error():
                tables = wrap_refs(session, refs)
                config = read_run_config(tables.pop("config"))
                # There is no configuration under `dbt run --empty`.
                return wrap_result(session, step(config, **tables) if config else schema.empty_table())

        return run_step

    return decorate


@contextmanager
def _record_input_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raised_errors.append(error)
        raise
