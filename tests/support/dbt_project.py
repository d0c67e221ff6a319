"""Runs the dbt command line in a subprocess, in a project directory."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb

from mta_duck.config.project import PROJECT_DIR

_FLAGS = ("--no-use-colors", "--no-send-anonymous-usage-stats")


def copy_package(directory):
    for name in ("models", "macros", "tests/dbt"):
        shutil.copytree(PROJECT_DIR / name, directory / name)
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(PROJECT_DIR / name, directory)
    return directory


@dataclass
class DbtProject:
    directory: Path
    database: Path
    python_path: tuple = (PROJECT_DIR,)
    output: str = ""

    def write_files(self, files):
        for name, text in files.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / name).write_text(text)

    def invoke(self, *arguments, succeeds=True):
        """Run a dbt command, assert its outcome, and return each node's result by name."""
        environment = {"PYTHONPATH": os.pathsep.join(map(str, self.python_path)), "MTA_DATABASE": str(self.database)}
        (results_file := self.directory / "target/run_results.json").unlink(missing_ok=True)
        process = subprocess.run(
            [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *_FLAGS, *arguments],
            cwd=self.directory,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        self.output = process.stdout + process.stderr
        assert (process.returncode == 0) == succeeds, self.output.partition("Finished running")[2] or self.output
        results = json.loads(results_file.read_text())["results"] if results_file.exists() else []
        return {
            result["unique_id"].split(".")[-1 if result["unique_id"].startswith("unit") else 2]: result
            for result in results
        }

    def query(self, sql):
        with duckdb.connect(self.database, read_only=True) as connection:
            return connection.sql(sql).fetchall()

    def read_artifact(self, name):
        return json.loads((self.directory / f"target/{name}.json").read_text())
