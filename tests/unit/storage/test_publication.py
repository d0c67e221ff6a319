"""Existing files that stage_output must not replace."""

import pytest

from mta_duck import InputError, run
from mta_duck.config.limits import FORMAT_VERSION
from mta_duck.storage.database import DATABASE_NAME, WORK_SCHEMA
from tests.support.databases import execute_sql
from tests.support.frames import build_path_table


def assert_run_is_rejected(file, expected_message):
    original_content = file.read_bytes()
    with pytest.raises(InputError, match=expected_message):
        run(paths=build_path_table(("a > b", 1, 5)), out=file.parent)
    assert file.read_bytes() == original_content


@pytest.mark.parametrize("file_name", [DATABASE_NAME, "report.html"])
def test_user_file_is_preserved(tmp_path, file_name):
    (tmp_path / file_name).write_text("user data")
    assert_run_is_rejected(tmp_path / file_name, f"{file_name} is not a")


@pytest.mark.parametrize(
    ("sql", "expected_message"),
    [
        ("create table sales as select 1", "not a database of mta-duck"),
        (
            f"create schema {WORK_SCHEMA}; create table mta_run as select {FORMAT_VERSION + 1} as format_version",
            "from a later mta-duck",
        ),
    ],
)
def test_foreign_or_newer_database_is_preserved(tmp_path, sql, expected_message):
    execute_sql(tmp_path / DATABASE_NAME, sql)
    assert_run_is_rejected(tmp_path / DATABASE_NAME, expected_message)
