"""Reuse the process's active Spark session or start one, and translate start-up failures into InputError."""

import importlib.util
import logging
import os
import re
import shutil
import signal
import socket
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.execution.spark.memory import get_heap_bytes
from mta_duck.execution.spark.sql import extract_root_cause

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

LOG_NAME = "mta_spark.log"
_LOOPBACK_ADDRESS = "127.0.0.1"
_LOCAL_MASTER_PATTERN = re.compile(r"local|spark://(localhost|127\.0\.0\.1):")
_CONNECT_TIMEOUT_SECONDS = 10
_JAVA_REQUIREMENT = "Spark needs Java 17, 21 or 25"

# The models' SQL depends on these values. A view stores them, so they also apply when another session reads it.
_REQUIRED_CONFIG = {
    "spark.sql.ansi.enabled": "false",  # as dbt-spark sets it
    "spark.sql.caseSensitive": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_NTZ",
    "spark.sql.variable.substitute": "false",
}
# The user's spark-defaults.conf overrides these.
_DEFAULT_CONFIG = {
    "spark.driver.maxResultSize": "0",  # validate_path_memory() limits the size instead
    "spark.sql.execution.arrow.maxRecordsPerBatch": "100000",
    "spark.sql.execution.arrow.localRelationThreshold": "1MB",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


@contextmanager
def open_session(settings: Settings, log_file: Path) -> Iterator[SparkSession]:
    """Yield a session. On exit, stop it if it was started here, and otherwise restore its configuration."""
    if not all(_is_installed(module) for module in ("pyspark", "dbt.adapters.spark")):
        raise InputError("The Spark engine is not installed. In mta-duck's clone, run: pip install '.[spark]'")
    from pyspark.sql import SparkSession

    with ExitStack() as stack, warnings.catch_warnings():
        # Rows are exchanged with Spark through Arrow, never through pandas.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas", FutureWarning)
        # py4j logs a lost connection to the root logger, which would install a stderr handler if it had none.
        logging.root.addHandler(null_handler := logging.NullHandler())
        stack.callback(logging.root.removeHandler, null_handler)
        session = SparkSession.getActiveSession() or stack.enter_context(_start_session(settings, log_file))
        active_master = session.conf.get("spark.master")
        if settings.master not in (None, active_master):
            raise InputError(
                f"The setting master is {settings.master!r}, but the active Spark session uses {active_master!r}. "
                "Stop that session, or omit the setting."
            )
        for name, value in _REQUIRED_CONFIG.items():
            stack.callback(session.conf.set, name, str(session.conf.get(name)))
            session.conf.set(name, value)
        yield session


def has_java() -> bool:
    return shutil.which(_get_java_executable()) is not None


def _get_java_executable() -> str:
    """Return the Java executable that Spark's launcher runs."""
    return str(Path(java_home, "bin", "java")) if (java_home := os.environ.get("JAVA_HOME")) else "java"


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ImportError:
        return False


@contextmanager
def _start_session(settings: Settings, log_file: Path) -> Iterator[SparkSession]:
    from py4j.protocol import Py4JError
    from pyspark import SparkConf
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    master = settings.master or f"local[{settings.threads or '*'}]"
    if not has_java():
        raise InputError(
            f"{_JAVA_REQUIREMENT}, and {_get_java_executable()!r} was not found. Install it, or set JAVA_HOME."
        )
    _validate_master_reachable(master)
    with _launch_jvm(master, get_heap_bytes(settings), log_file), ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # PySpark replaces the SIGINT handler
            stack.callback(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        conf = SparkConf().setMaster(master).set("spark.app.name", "mta-duck")
        for name, value in (_DEFAULT_CONFIG | _get_local_defaults(master)).items():
            conf.setIfMissing(name, value)
        try:
            session = SparkSession.builder.config(conf=conf).enableHiveSupport().getOrCreate()
        except (Py4JError, PySparkException) as error:
            raise InputError(
                f"Spark cannot start on the master {master!r}: {extract_root_cause(error)}. See {log_file}."
            ) from error
        stack.callback(session.stop)
        yield session


def _get_local_defaults(master: str) -> dict[str, str]:
    """Reduce Spark's 200 shuffle partitions on a local `master`, where scheduling them would dominate the run time."""
    if not master.startswith("local"):
        return {}
    return {"spark.sql.shuffle.partitions": str(8 * (os.cpu_count() or 1))}


def _validate_master_reachable(master: str) -> None:
    """Connect to a standalone `master`. Spark itself would retry for a minute, and then fail without the cause."""
    if not master.startswith("spark://"):
        return
    for address in master.removeprefix("spark://").split(","):
        try:
            url = urlsplit(f"//{address}")
            if not url.hostname or not url.port:
                raise ValueError("expected spark://HOST:PORT")
            socket.create_connection((url.hostname, url.port), _CONNECT_TIMEOUT_SECONDS).close()
            return
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
    raise InputError(f"The Spark master {master} cannot be reached: {reason}. Start it, or correct --master.")


@contextmanager
def _launch_jvm(master: str, heap_bytes: int, log_file: Path) -> Iterator[None]:
    """Start the JVM with its output in `log_file`. Stop it on exit, which releases the lock on a local metastore."""
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkRuntimeError
    from pyspark.java_gateway import launch_gateway

    if SparkContext._gateway is not None:  # The caller has already started a JVM.
        yield
        return
    # Spark's ports are unauthenticated, so a local master binds them to the loopback interface.
    binds_loopback = _LOCAL_MASTER_PATTERN.match(master) and "SPARK_LOCAL_IP" not in os.environ
    conf = SparkConf(loadDefaults=False).set("spark.driver.memory", f"{heap_bytes >> 20}m")
    if binds_loopback:
        os.environ["SPARK_LOCAL_IP"] = _LOOPBACK_ADDRESS
    try:
        with log_file.open("wb") as output:
            gateway = launch_gateway(conf, {"stdout": output, "stderr": output})
    except PySparkRuntimeError as error:
        reason = extract_root_cause(log_file.read_text(errors="replace"))
        raise InputError(
            f"{_JAVA_REQUIREMENT}, and {_get_java_executable()!r} failed: {reason}. See {log_file}."
        ) from error
    finally:
        if binds_loopback:
            del os.environ["SPARK_LOCAL_IP"]
    SparkContext._gateway, SparkContext._jvm = gateway, gateway.jvm
    try:
        yield
    finally:
        SparkContext._gateway = SparkContext._jvm = None
        gateway.shutdown()
        if gateway.proc:
            gateway.proc.stdin.close()
            gateway.proc.wait()
