import pytest

from mta_duck import InputError
from mta_duck.storage.database import DATABASE_NAME, open_database
from tests.support.databases import OLDEST_STORAGE_VERSION, execute_sql, read_storage_version


def test_new_and_rewritten_databases_have_the_oldest_storage_version(tmp_path):
    """A study and the Spark engine create their database through open_database."""
    database, default_database = tmp_path / DATABASE_NAME, tmp_path / "default.duckdb"
    for table in ("first_table", "second_table"):
        with open_database(database, writable=True) as connection:
            connection.execute(f"create table {table} as from range(10); checkpoint")
        assert read_storage_version(database) == OLDEST_STORAGE_VERSION
    execute_sql(default_database, "create table numbers as from range(10)")
    assert read_storage_version(default_database) > OLDEST_STORAGE_VERSION


def test_database_is_created_in_a_directory_whose_name_has_a_backslash(tmp_path):
    directory = tmp_path / "back\\slash"
    directory.mkdir()
    with open_database(directory / DATABASE_NAME, writable=True) as connection:
        connection.execute("create table numbers as from range(3)")
    assert [file.name for file in directory.iterdir()] == [DATABASE_NAME]
    with open_database(directory / DATABASE_NAME) as connection:
        assert connection.table("numbers").fetchall() == [(0,), (1,), (2,)]


def test_invalid_file_is_not_reported_as_locked_because_of_its_path(tmp_path):
    database = tmp_path / "blocked.duckdb"
    database.write_text("user data")
    with pytest.raises(InputError, match="is not a database of mta-duck"), open_database(database):
        pass
