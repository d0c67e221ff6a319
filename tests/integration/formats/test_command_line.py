"""Irregular and invalid files, from the command line to the result."""

import subprocess
import sys

import duckdb
import pytest

FAST_OPTIONS = ["--methods", "last_touch", "--set", "bootstrap=0", "--set", "direct_variants=[recorded]",
         "--set", "direct_variant=recorded"]  # fmt: skip


def run_command(directory, *arguments):
    command = [sys.executable, "-m", "mta_duck", "run", *arguments, *FAST_OPTIONS, "--out", str(directory / "out")]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (
            "path,conversions\na,1\nb,[bold]{{ x }}\n",
            [],
            "line 3, column 'conversions': '[bold]{{ x }}' is not a number",
        ),
        ("path,conversions\na,1\n", ["--column", "total_null=misses"], "total_null=misses was not used"),
    ],
)
def test_invalid_input_exits_2_with_one_message(tmp_path, content, options, expected):
    (tmp_path / "paths.csv").write_text(content)
    result = run_command(tmp_path, "--paths", str(tmp_path / "paths.csv"), *options)
    assert result.returncode == 2
    assert expected in " ".join(result.stderr.split())
    assert "Traceback" not in result.stdout + result.stderr
    assert not (tmp_path / "out" / "mta.duckdb").exists()


def test_european_export_with_special_characters(tmp_path):
    events, spend = tmp_path / "o'brien [1] {{ x }}.csv", tmp_path / "spend.csv"
    events.write_text(
        "{{ 1 / 0 }} Bericht\n\nCookie;Time;K'{{ x }};Conversion;Revenue\n007;14.03.2026 10:00;Café;no;\n"
        "007;15.03.2026 10:00;;yes;1.234,50 €\n7;15.03.2026 10:00;Email;yes;10,00 €\nTotal;;;2;1.244,50 €\n",
        encoding="utf-16",
    )
    spend.write_text("Channel\tCost\nCafé\t$123.45\nEmail\t$5.00\nTotal\t$128.45\n", encoding="utf-8")
    result = run_command(tmp_path, "--events", str(events), "--spend", str(spend), "--column", "channel=K'{{ x }}")
    assert result.returncode == 0, result.stderr
    with duckdb.connect(tmp_path / "out" / "mta.duckdb", read_only=True) as database:
        returns = database.sql("select channel, spend, roas from mta_channel_returns order by all").fetchall()
        diagnostics = str(database.sql("from mta_diagnostics").fetchall())
    assert returns == [("Café", 123.45, pytest.approx(10)), ("Email", 5, pytest.approx(2))]
    assert "totals_rows" in diagnostics
    assert "{{ 1 / 0 }} Bericht" in diagnostics


def test_a_name_that_the_output_cannot_encode_is_escaped(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    (tmp_path / "paths.csv").write_text("path,conversions\nCafé,1\n", encoding="utf-8")
    result = run_command(tmp_path, "--paths", str(tmp_path / "paths.csv"))
    assert result.returncode == 0, result.stderr
    assert r"Caf\xe9" in result.stdout


def test_output_directory_is_not_read_as_partitions(tmp_path):
    events, spend = tmp_path / "events.csv", tmp_path / "spend.csv"
    events.write_text("user_id,timestamp,channel,revenue\na,2026-03-01,Email,10\nb,2026-03-02,Search,30\n")
    spend.write_text("channel,date,spend\nEmail,2026-03-01,5\nSearch,2026-03-02,10\n")
    directory = tmp_path / "channel=all" / "date=2026-05-02"
    result = run_command(directory, "--events", str(events), "--spend", str(spend))
    assert result.returncode == 0, result.stderr
    with duckdb.connect(directory / "out" / "mta.duckdb", read_only=True) as database:
        returns = database.sql("select channel, spend, roas from mta_channel_returns order by all").fetchall()
    assert returns == [("Email", 5, 2), ("Search", 10, 3)]
