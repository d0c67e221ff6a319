"""`mta_duck.run` leaves the caller's process as it found it."""

import os
import subprocess
import sys

from mta_duck.config.project import PROJECT_DIR

# A new process, because dbt changes some of this state only when it is first imported.
SCRIPT = """
import gc, logging, os, signal, sys
import mta_duck

logging.getLogger("application").addHandler(logging.NullHandler())

def get_state():
    loggers = [(logger.level, logger.handlers[:]) for logger in (logging.root, logging.getLogger("application"))]
    return dict(os.environ), loggers, os.getcwd(), gc.get_threshold(), signal.getsignal(signal.SIGINT), sys.stdout

before = get_state()
results = mta_duck.run(paths="paths.csv", methods=["linear"], bootstrap=0, report=False)
assert get_state() == before
assert results.attribution["conversions"].tolist() == [4]
"""


def test_the_environment_and_logging_are_unchanged_and_dbt_variables_are_ignored(tmp_path):
    (tmp_path / "paths.csv").write_text("path,total_conversions\na,4\n")
    (tmp_path / ".env").write_text("DBT_EMPTY=true\nAPPLICATION_KEY=1\n")
    environment = os.environ | {
        "PYTHONPATH": str(PROJECT_DIR),
        "DBT_RESOURCE_TYPES": "seed",
        "DBT_ENGINE_EMPTY": "true",
    }
    process = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")
