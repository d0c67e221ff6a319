import contextlib
import importlib.util

import pytest

from mta_duck.config.settings import Settings
from mta_duck.execution.spark.session import has_java, open_session

MASTER = "local-cluster[2,1,1024]"  # two executor processes, each with one core and 1 GB
# Disable the optimizing JIT compiler, which would dominate the CPU time on inputs this small.
_JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"
_SPARK_DEFAULTS = f"""
spark.driver.extraJavaOptions {_JVM_OPTIONS}
spark.executor.extraJavaOptions {_JVM_OPTIONS}
spark.sql.shuffle.partitions 3
spark.sql.ui.retainedExecutions 10000
spark.locality.wait 0
spark.sql.adaptive.coalescePartitions.minPartitionSize 1k
"""


@pytest.fixture(scope="session")
def require_spark():
    if importlib.util.find_spec("pyspark") is None:
        pytest.skip("pyspark is missing: install the extra `spark`")
    if not has_java():
        pytest.skip("Java is missing")


@pytest.fixture(scope="session")
def spark(require_spark, tmp_path_factory):
    """A local cluster on loopback with a temporary catalog. Runs in this process reuse its session."""
    directory = tmp_path_factory.mktemp("spark")
    (directory / "spark-defaults.conf").write_text(_SPARK_DEFAULTS)
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(directory)
            patch.setenv("SPARK_CONF_DIR", str(directory))
            settings = Settings.parse({"master": MASTER, "memory_limit": "4GB"})
            session = stack.enter_context(open_session(settings, directory / "spark.log"))
        yield session
