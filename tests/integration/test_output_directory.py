"""A run replaces its results atomically, and preserves the user's objects."""

import random
import resource
import shutil
import signal
import subprocess
import sys
import time

import duckdb
import pytest

from mta_duck import InputError, Results, run
from mta_duck.config.limits import FORMAT_VERSION
from mta_duck.config.project import PROJECT_DIR
from mta_duck.storage.database import DATABASE_NAME, open_database
from tests.support.databases import connect_in_subprocess, execute_sql
from tests.support.frames import get_credit


def write_paths(directory, conversions):
    file = directory / f"paths{conversions}.csv"
    file.write_text(f"path,total_conversions,total_null\na > b,{conversions},5\n")
    return file


def run_pipeline(output_directory, conversions):
    paths = write_paths(output_directory.parent, conversions)
    return run(paths=paths, out=output_directory, methods=["linear", "markov"], bootstrap=0)


def start_run_process(output_directory, conversions, **popen_options):
    paths = write_paths(output_directory.parent, conversions)
    arguments = ["--paths", paths, "--out", output_directory, "--methods", "linear,markov", "--set", "bootstrap=0"]
    return subprocess.Popen(
        [sys.executable, "-m", "mta_duck", "run", *arguments],
        cwd=PROJECT_DIR,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        **popen_options,
    )


def get_verified_conversions(output_directory):
    """Assert that the stored run is complete and consistent, and return its conversions."""
    results = Results(output_directory)
    total = results.run["conversions"][0]
    assert results.run["is_complete"][0]
    assert (
        sum(get_credit(results, "linear").values())
        == pytest.approx(sum(get_credit(results, "markov").values()))
        == total
    )
    assert results.cohorts["conversions"].sum() == total
    assert (output_directory / "report.html").read_text().rstrip().endswith("</html>")
    return total


@pytest.fixture(scope="module")
def initial_output(tmp_path_factory):
    directory = tmp_path_factory.mktemp("initial") / "out"
    run_pipeline(directory, 10)
    return directory


@pytest.fixture
def output_directory(initial_output, tmp_path):
    """The output of a run with 10 conversions."""
    return shutil.copytree(initial_output, tmp_path / "out")


@pytest.mark.slow
def test_run_killed_at_a_random_time_leaves_consistent_results(output_directory):
    rng, staging_directory = random.Random(0), output_directory / ".mta_scratch"

    def start_and_wait_for_dbt(conversions):
        """Start-up writes no results, so the delay is measured from the creation of dbt's directory."""
        stale_file = staging_directory / "stale"
        staging_directory.mkdir(exist_ok=True)
        stale_file.touch()
        process = start_run_process(output_directory, conversions)
        while (stale_file.exists() or not (staging_directory / "dbt").exists()) and process.poll() is None:
            time.sleep(0.01)
        return process

    process = start_and_wait_for_dbt(11)
    started_at = time.monotonic()
    process.communicate()
    duration, stored_conversions, kill_count = time.monotonic() - started_at, 11, 0
    for conversions in range(12, 16):
        process = start_and_wait_for_dbt(conversions)
        time.sleep(duration * rng.random() ** 0.5)
        process.kill()
        process.communicate()
        kill_count += process.returncode == -signal.SIGKILL
        previous_conversions, stored_conversions = stored_conversions, get_verified_conversions(output_directory)
        assert stored_conversions in (previous_conversions, conversions)
    assert kill_count
    run_pipeline(output_directory, 20)
    assert get_verified_conversions(output_directory) == 20
    assert {file.name for file in output_directory.iterdir()} - {".mta_lock"} == {DATABASE_NAME, "report.html"}


def test_full_disk_preserves_previous_results(output_directory):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, ((output_directory / DATABASE_NAME).stat().st_size // 2,) * 2)

    process = start_run_process(output_directory, 20, preexec_fn=limit_file_size)
    stderr = process.communicate()[1]
    assert (process.returncode, "disk is full" in stderr, "Traceback" in stderr) == (1, True, False)
    assert get_verified_conversions(output_directory) == 10


def test_out_of_memory_preserves_previous_results(output_directory, command):
    paths = write_paths(output_directory.parent, 20)
    exit_code, _, stderr = command("run", "--paths", paths, "--out", output_directory, "--set", "memory_limit=1MB")
    assert (exit_code, "not enough memory" in stderr) == (1, True)
    assert get_verified_conversions(output_directory) == 10


def test_invalid_input_preserves_previous_results(output_directory):
    with pytest.raises(InputError, match="-3"):
        run_pipeline(output_directory, -3)
    assert get_verified_conversions(output_directory) == 10


def test_readers_do_not_block_a_run_and_never_mix_two_runs(output_directory):
    database, previous_results = output_directory / DATABASE_NAME, Results(output_directory)
    with connect_in_subprocess(database, read_only=True), duckdb.connect(database, read_only=True) as reader:
        assert run_pipeline(output_directory, 20).run["conversions"][0] == 20
        assert reader.sql("select sum(conversions) from mta_cohorts").fetchall() == [(10,)]
    assert get_verified_conversions(output_directory) == 20
    assert sum(get_credit(previous_results, "linear").values()) == 10
    with pytest.raises(InputError, match="later run has replaced"):
        previous_results["mta_paths"]


def test_user_objects_survive_including_those_in_a_killed_writers_wal(output_directory):
    database = output_directory / DATABASE_NAME
    execute_sql(
        database,
        """create schema finance; create table finance.budget (channel text primary key);
        insert into finance.budget values ('a');
        create table mta_notes as select 'user data' as note; create macro twice(x) as 2 * x;
        create view top_credit as select twice(max(conversions)) from mta_attribution""",
    )
    with (
        connect_in_subprocess(database, read_only=False, statement="create table targets as select 5 as euros"),
        pytest.raises(InputError, match="open for writing"),
    ):
        run_pipeline(output_directory, 20)
    assert (output_directory / "mta.duckdb.wal").exists()
    run_pipeline(output_directory, 20)
    assert get_verified_conversions(output_directory) == 20
    with open_database(database) as connection:
        rows = connection.sql("from finance.budget, mta_notes, top_credit, targets").fetchall()
    assert rows == [("a", "user data", pytest.approx(20), 5)]


def test_concurrent_runs_both_succeed(output_directory):
    processes = [start_run_process(output_directory, conversions) for conversions in (20, 30)]
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], errors
    assert get_verified_conversions(output_directory) in (20, 30)


def test_run_records_the_format_version(initial_output):
    assert list(Results(initial_output).run["format_version"]) == [FORMAT_VERSION]


def test_every_view_is_queryable_in_a_renamed_copy(output_directory, tmp_path):
    copy = shutil.copy(output_directory / DATABASE_NAME, tmp_path / "renamed copy.db")
    shutil.rmtree(output_directory)
    with duckdb.connect(copy) as connection:
        views = connection.sql("select schema_name, view_name from duckdb_views() where not internal").fetchall()
        row_counts = {name: len(connection.sql(f"from {schema}.{name}").fetchall()) for schema, name in views}
    assert row_counts["mta_transitions"] == 4
