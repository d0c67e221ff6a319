"""Export, on small fixture databases."""

import codecs
import csv
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

from mta_duck import InputError, cli
from mta_duck.config.project import PROJECT_DIR
from mta_duck.storage.database import DATABASE_NAME, WORK_SCHEMA
from mta_duck.storage.export import export_tables
from tests.support.databases import connect_in_subprocess, execute_sql

FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\uff1d1+1", "'=1+1", '"=1']
NON_FORMULAS = [
    'Café, "new"',
    "日本語",
    "o'brien",
    "'tis",
    "{{ x }}",
    "<script>x</script>",
    "a=b",
    "e-mail",
    "01",
    "a\nb",
]


def read_csv(file):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def read_files(directory):
    return {file.name: file.read_bytes() for file in directory.iterdir()}


@pytest.fixture
def output_directory(tmp_path):
    directory = tmp_path / "o'brien's [results]"
    directory.mkdir()
    execute_sql(
        directory / DATABASE_NAME,
        f"""
        create schema {WORK_SCHEMA};
        create table {WORK_SCHEMA}.mta_steps as from (values (2), (3), (1)) steps(step);
        create view mta_sessions as from {WORK_SCHEMA}.mta_steps;
        create table mta_run as select 1 as format_version, true as is_complete;
        create table mta_channel_returns (channel varchar, roas double);
        create table notes as select 'user data' as note;
        create table mta_attribution as select unnest(?) as channel, -12.5::double as revenue, date '2026-03-01' as day
        """,
        [FORMULAS + NON_FORMULAS],
    )
    return directory


@pytest.mark.parametrize("file_format", ["parquet", "csv"])
def test_command_writes_each_result_table(output_directory, file_format, capsys):
    assert cli.main(["export", "--out", str(output_directory), "--to", file_format]) == 0
    tables = ["mta_attribution", "mta_channel_returns", "mta_run", "mta_sessions"]
    assert sorted(file.name for file in (output_directory / file_format).glob("[!.]*")) == [
        f"{table}.{file_format}" for table in tables
    ]
    assert f"Wrote 4 tables to {output_directory / file_format}" in capsys.readouterr().out


def test_parquet_preserves_values_and_types(output_directory):
    export_tables(output_directory, "parquet")
    with duckdb.connect(output_directory / DATABASE_NAME, read_only=True) as connection:
        expected = connection.table("mta_attribution").to_arrow_table()
    with (output_directory / "parquet/mta_attribution.parquet").open("rb") as file:
        actual = pq.read_table(file)
    # Table.equals would also compare nullability, which DuckDB's Parquet writer infers from the data.
    assert (actual.schema.names, actual.schema.types) == (expected.schema.names, expected.schema.types)
    assert actual.to_pylist() == expected.to_pylist()


def test_csv_escapes_only_formulas(output_directory):
    export_tables(output_directory, "csv")
    header, *rows = read_csv(output_directory / "csv/mta_attribution.csv")
    assert header == ["channel", "revenue", "day"]
    assert [row[0] for row in rows] == [f"'{name}" for name in FORMULAS] + NON_FORMULAS
    assert {tuple(row[1:]) for row in rows} == {("-12.5", "2026-03-01")}


def test_csv_escapes_formulas_in_headers_enums_and_after_other_delimiters(output_directory):
    execute_sql(
        output_directory / DATABASE_NAME,
        """create table mta_study as select '=1'::enum('=1') as "=a,b", 'x;=1' as text, null::text as empty""",
    )
    export_tables(output_directory, "csv")
    assert read_csv(output_directory / "csv/mta_study.csv") == [["'=a,b", "text", "empty"], ["'=1", "x;'=1", ""]]


def test_csv_starts_with_a_byte_order_mark(output_directory):
    export_tables(output_directory, "csv")
    assert (output_directory / "csv/mta_attribution.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"channel,")


def test_empty_table_has_only_a_header_and_view_is_sorted(output_directory):
    export_tables(output_directory, "csv")
    assert read_csv(output_directory / "csv/mta_channel_returns.csv") == [["channel", "roas"]]
    assert read_csv(output_directory / "csv/mta_sessions.csv") == [["step"], ["1"], ["2"], ["3"]]


def test_table_name_cannot_escape_the_export_directory(output_directory):
    execute_sql(output_directory / DATABASE_NAME, 'create table "mta_/../../""x" as select 1 as one')
    files = export_tables(output_directory, "csv")
    assert len(files) == 5
    assert {file.resolve(strict=True).parent for file in files} == {output_directory / "csv"}


@pytest.mark.parametrize("name", ["~results", "back\\slash"])
def test_special_characters_in_a_relative_output_directory_are_literal(output_directory, name, monkeypatch):
    monkeypatch.chdir(output_directory.parent)
    output_directory.rename(name)
    export_tables(name, "csv")
    assert read_csv(Path(name, "csv/mta_sessions.csv")) == [["step"], ["1"], ["2"], ["3"]]


def test_second_export_replaces_the_first_and_preserves_user_files(output_directory):
    export_tables(output_directory, "csv")
    (output_directory / "csv/mta_notes.csv").write_text("user data")
    execute_sql(output_directory / DATABASE_NAME, "drop view mta_sessions; update mta_attribution set revenue = 7")
    export_tables(output_directory, "csv")
    assert read_csv(output_directory / "csv/mta_attribution.csv")[1][1] == "7.0"
    assert not (output_directory / "csv/mta_sessions.csv").exists()
    assert (output_directory / "csv/mta_notes.csv").read_text() == "user data"


@pytest.mark.parametrize("is_edited_export", [False, True])
def test_user_file_is_never_overwritten(output_directory, is_edited_export):
    (output_directory / "csv").mkdir()
    if is_edited_export:
        export_tables(output_directory, "csv")
    (output_directory / "csv/mta_run.csv").write_text("user data")
    previous_files = read_files(output_directory / "csv")
    with pytest.raises(InputError, match=r"mta_run\.csv was not exported by mta-duck"):
        export_tables(output_directory, "csv")
    assert read_files(output_directory / "csv") == previous_files


def test_killed_export_preserves_previous_files_and_can_be_repeated(output_directory):
    export_tables(output_directory, "csv")
    previous_files = read_files(output_directory / "csv")
    execute_sql(output_directory / DATABASE_NAME, "update mta_attribution set revenue = 7")
    script = """
import os, sys
from mta_duck.storage.export import export_tables
export_tables(sys.argv[1], "csv", lambda task, completed, total: completed == 2 and os._exit(9))
"""
    assert subprocess.run([sys.executable, "-c", script, output_directory], cwd=PROJECT_DIR).returncode == 9
    assert read_files(output_directory / "csv") == previous_files
    export_tables(output_directory, "csv")
    assert read_csv(output_directory / "csv/mta_attribution.csv")[1][1] == "7.0"
    assert not list(output_directory.glob("*scratch"))


def test_export_interrupted_between_renames_can_be_repeated(output_directory, monkeypatch):
    export_tables(output_directory, "csv")
    execute_sql(
        output_directory / DATABASE_NAME,
        f"update mta_attribution set revenue = 7; insert into {WORK_SCHEMA}.mta_steps values (4)",
    )
    replace = Path.replace

    def replace_or_interrupt(file, target):
        if file.name == "mta_run.csv":
            raise KeyboardInterrupt
        return replace(file, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace_or_interrupt)
        export_tables(output_directory, "csv")
    export_tables(output_directory, "csv")
    assert read_csv(output_directory / "csv/mta_sessions.csv")[-1] == ["4"]


def test_missing_output_directory_is_reported_and_not_created(tmp_path, capsys):
    assert cli.main(["export", "--out", str(tmp_path / "typo")]) == 2
    assert f"There is no {tmp_path / 'typo' / DATABASE_NAME}" in capsys.readouterr().err
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("update mta_run set is_complete = false", "one complete run"),
        (f"drop schema {WORK_SCHEMA} cascade", "not a database of mta-duck"),
        (
            "create view mta_user_view as from notes; drop table notes",
            "The view mta_user_view references a missing table or column",
        ),
    ],
)
def test_invalid_database_raises_input_error(output_directory, sql, message):
    execute_sql(output_directory / DATABASE_NAME, sql)
    with pytest.raises(InputError, match=message):
        export_tables(output_directory, "parquet")
    assert not (output_directory / "parquet").exists()


def test_file_at_the_export_directory_path_is_preserved(output_directory):
    (output_directory / "csv").write_text("user data")
    with pytest.raises(InputError, match="csv is a file"):
        export_tables(output_directory, "csv")
    assert (output_directory / "csv").read_text() == "user data"


@pytest.mark.parametrize(("read_only", "exit_code"), [(True, 0), (False, 2)])
def test_export_succeeds_with_a_reader_and_fails_with_a_writer(output_directory, read_only, exit_code, capsys):
    with connect_in_subprocess(output_directory / DATABASE_NAME, read_only):
        assert cli.main(["export", "--out", str(output_directory)]) == exit_code
    assert ("open for writing" in capsys.readouterr().err) is not read_only
