"""Options and files that the command rejects before it builds any model."""

from pathlib import Path

import pytest

from mta_duck import cli

PATHS_CSV = "path,total_conversions,total_null\na > b,1,2\n"


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["--set", "lookback_day=3"], "Did you mean lookback_days?"),
        (["--set", "lookback_days=-1"], "lookback_days cannot be -1"),
        (["--set", "half_life_days=.nan"], "half_life_days cannot be nan"),
        (["--set", "markov_order=7"], "from 1 to 6 or auto"),
        (["--set", "timezone=Mars/Olympus"], "'Mars/Olympus'"),
        (["--set", "end_date=2026-02-30"], "end_date cannot be '2026-02-30'"),
        (["--set", "direct_channels=[a, b"], "not YAML"),
        (["--set", "memory_limit=1GB'; drop table x"], "a size such as 4GB"),
        (["--set", "position_weights=[0, 0, 0]"], "all zeros"),
        (["--set", "seed"], "NAME=VALUE"),
        (["--methods", "shaply"], "'shaply'. Choose from: first_touch"),
        (["--methods", "time_decay"], "time_decay needs events"),
        (["--events", "paths.csv"], "either events or paths"),
        (["--out", "paths.csv"], "Cannot write to paths.csv"),
        (["--column", "path=route"], "route"),
    ],
)
def test_invalid_option_exits_2_with_a_specific_message(command, arguments, expected_message):
    Path("paths.csv").write_text(PATHS_CSV)
    exit_code, _, stderr = command("run", "--paths", "paths.csv", *arguments)
    assert exit_code == 2
    assert expected_message in stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("rows", "expected_fragments"),
    [
        ("a,1,2\nb,-4,1\n", ["total_conversions", "-4", "3"]),
        ("a,1,many\n", ["total_null", "many", "2"]),
        ("", ["no rows"]),
    ],
)
def test_invalid_file_exits_2_with_a_specific_message(command, rows, expected_fragments):
    Path("paths.csv").write_text(PATHS_CSV.splitlines()[0] + "\n" + rows)
    exit_code, _, stderr = command("run", "--paths", "paths.csv")
    assert exit_code == 2
    assert all(fragment in stderr.splitlines()[-1] for fragment in ["paths.csv", *expected_fragments])


@pytest.mark.parametrize("arguments", [["a.csv", "b.csv"], ["a.csv", "--events", "b.csv"]])
def test_second_file_for_an_input_is_rejected(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["run", "--events", *arguments])
    assert "in quotes" in capsys.readouterr().err
