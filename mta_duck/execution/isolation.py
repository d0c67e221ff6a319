"""Hide the caller's dbt configuration from dbt, and restore the process state that dbt changes."""

import gc
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from mta_duck.execution.dbt_compat import cache_empty_table

# dbt allocates about a million long-lived objects at start-up, and scanning them for cycles takes a fifth of its time.
GC_THRESHOLD = 3_000_000
# dbt keeps its adapters and flags in globals, so a process runs one invocation at a time.
_DBT_LOCK = threading.RLock()


@contextmanager
def isolate_dbt() -> Iterator[None]:
    with _DBT_LOCK, _hide_dbt_variables(), _preserve_logging(), cache_empty_table():
        yield


@contextmanager
def raise_gc_threshold() -> Iterator[None]:
    """Raise the generation-0 GC threshold to GC_THRESHOLD, and restore it on exit."""
    thresholds = gc.get_threshold()
    gc.set_threshold(GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _hide_dbt_variables() -> Iterator[None]:
    """Remove the DBT_ environment variables, and stop dbt from loading a .env file. Restore the environment on exit."""
    original = dict(os.environ)
    for name in original:
        if name.startswith("DBT_"):
            del os.environ[name]
    os.environ["PYTHON_DOTENV_DISABLED"] = "1"
    try:
        yield
    finally:
        for name in os.environ.keys() - original.keys():
            del os.environ[name]
        os.environ.update(original)


@contextmanager
def _preserve_logging() -> Iterator[None]:
    """Restore the level, handlers and propagation of every logger that exists on entry."""
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    states = [
        (logger, logger.level, logger.handlers[:], logger.propagate)
        for logger in loggers
        if isinstance(logger, logging.Logger)
    ]
    try:
        yield
    finally:
        for logger, level, handlers, propagate in states:
            logger.setLevel(level)
            logger.handlers, logger.propagate = handlers, propagate
