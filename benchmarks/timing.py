"""Measure the wall time and peak memory of a process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mta_duck.config.project import PROJECT_DIR

MTA_DUCK_COMMAND = [sys.executable, "-m", "mta_duck"]
DBT_COMMAND = [Path(sys.executable).with_name("dbt")]
# A child process inherits its parent's ru_maxrss, so a minimal intermediate process starts the measured one.
_LAUNCHER_SCRIPT = """
import os, subprocess, sys
status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=sys.stderr).pid, 0)[1:]
print(usage.ru_maxrss)
sys.exit(status != 0)
"""
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def time_command(
    command: Sequence[object], repeat_count: int = 1, cwd: Path = PROJECT_DIR, **environment: str
) -> Timing:
    """Run `command` `repeat_count` times, and return the wall time and peak resident memory of the median run."""
    launcher = [sys.executable, "-c", _LAUNCHER_SCRIPT, *map(str, command)]
    timings = []
    for _ in range(repeat_count):
        with tempfile.TemporaryFile("w+") as log:
            started_at = time.perf_counter()
            process = subprocess.run(
                launcher, cwd=cwd, env=os.environ | environment, stdout=subprocess.PIPE, stderr=log
            )
            seconds = time.perf_counter() - started_at
            if process.returncode:
                log.seek(0)
                raise SystemExit(f"{command} failed:\n{log.read()[-3000:]}")
        timings.append(Timing(seconds, int(process.stdout) * _BYTES_PER_RSS_UNIT / 1e9))
    return sorted(timings)[len(timings) // 2]
