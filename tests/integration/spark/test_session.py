"""Starting and stopping Spark. Each case runs in a subprocess, which has no active session."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import mta_duck

RUN_ARGUMENTS = ["run", "--events", "events.parquet", "--engine", "spark"]


def run_python(directory, program, *arguments, **environment):
    environment = os.environ | {"PYTHONPATH": str(Path(mta_duck.__file__).parents[1])} | environment
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)


def run_failing_command(directory, *arguments, setup_code="", expected_exit_code=2, **environment):
    """Run the command in a subprocess, and return the last line of its stderr."""
    program = f"import sys\n{setup_code}\nfrom mta_duck import cli; sys.exit(cli.main())"
    process = run_python(directory, program, *RUN_ARGUMENTS, *arguments, **environment)
    assert process.returncode == expected_exit_code, process.stderr
    assert "Traceback" not in process.stderr
    return process.stderr.splitlines()[-1]


def test_a_missing_extra_reports_the_install_command(tmp_path):
    assert "pip install '.[spark]'" in run_failing_command(tmp_path, setup_code="sys.modules['pyspark'] = None")


def test_a_missing_java_reports_its_path(require_spark, tmp_path):
    message = run_failing_command(tmp_path, JAVA_HOME=str(tmp_path / "none"))
    assert "needs Java 17" in message
    assert str(tmp_path / "none") in message


def test_a_failing_java_reports_its_output(require_spark, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "java").write_text("#!/bin/sh\necho 'UnsupportedClassVersionError: 61.0' >&2; exit 1")
    (tmp_path / "bin" / "java").chmod(0o755)
    message = run_failing_command(tmp_path, JAVA_HOME=str(tmp_path))
    assert "needs Java 17" in message
    assert "UnsupportedClassVersionError" in message


def test_an_unreachable_master_reports_its_url(require_spark, tmp_path):
    with socket.socket() as reserved_socket:  # Bound but not listening: it reserves the port and refuses connections.
        reserved_socket.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{reserved_socket.getsockname()[1]}"
        assert f"{master} cannot be reached" in run_failing_command(tmp_path, "--master", master)


def test_a_master_without_a_port_reports_the_expected_format(require_spark, tmp_path):
    assert "spark://HOST:PORT" in run_failing_command(tmp_path, "--master", "spark://127.0.0.1")


def test_a_master_without_the_engine_is_rejected(command):
    exit_code, _, error = command("run", "--events", "events.parquet", "--master", "local[2]")
    assert exit_code == 2
    assert "--engine spark" in error


def test_a_killed_driver_is_reported_and_writes_no_database(require_spark, tmp_path):
    kill_driver = """
import pyspark
from mta_duck.execution.spark import catalog
def kill_and_query(session, *_):
    pyspark.SparkContext._gateway.proc.kill()
    pyspark.SparkContext._gateway.proc.wait()
    session.sql("select 1")
catalog.create_run_schema = kill_and_query
"""
    assert "its driver has stopped" in run_failing_command(tmp_path, setup_code=kill_driver, expected_exit_code=1)
    assert not (tmp_path / "mta_output" / "mta.duckdb").exists()


def test_a_run_that_starts_spark_restores_the_process_state(require_spark, tmp_path):
    program = """
import logging, os, signal
import pytest
import mta_duck
from mta_duck.errors import InputError

def get_process_state():
    return dict(os.environ), logging.root.level, logging.root.handlers[:], signal.getsignal(signal.SIGINT)

expected = get_process_state()
with pytest.raises(InputError, match="neither a file nor a table"):
    mta_duck.run(events="missing_table", engine="spark", master="local[1]")
assert get_process_state() == expected
"""
    process = run_python(tmp_path, program, JAVA_TOOL_OPTIONS="-XX:TieredStopAtLevel=1")
    assert process.returncode == 0, process.stderr
