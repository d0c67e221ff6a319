import datetime
import random

import pytest


def build_times_csv(*cells):
    return "user_id,timestamp\n" + "".join(f'u,"{cell}"\n' for cell in cells)


NAIVE_TIMES = [
    "2026-03-14T15:09:00", "2026-03-14 15:09", " 2026-03-14 15:09:00.000 ", "2026/03/14 15:09", "14.03.2026 15:09",
    "14/03/2026 15:09:00", "3/14/2026 3:09 PM", "3/14/26 15:09", "14-Mar-2026 15:09", "March 14, 2026 at 3:09pm",
    "Sat, 14 Mar 2026 15:09:00", "20260314150900", "2026-03-14 03:09:00 PM", "2026-03-14 15:09:00,000",
]  # fmt: skip


ZONED_TIMES = [
    "2026-03-14T15:09:00Z", "2026-03-14 15:09:00.000 UTC", "2026-03-14T17:09:00+02:00", "2026-03-14 09:39:00-0530",
    "2026-03-14T15:09Z", "2026-03-14T16:09+01:00", "2026-03-14 16:09:00 +0100", "2026-03-14 16:09:00 Europe/Berlin",
    "Sat, 14 Mar 2026 15:09:00 GMT", "20260314T150900Z", "1773500940", "1773500940.0", "1773500940000",
    "1773500940000000", "1773500940000000000",
]  # fmt: skip


@pytest.mark.parametrize("cell", NAIVE_TIMES + ZONED_TIMES)
def test_time_formats(read_content, cell):
    result = read_content("conversions", build_times_csv(cell), timezone="America/New_York")
    assert (result["timestamp"], result.prepared.is_local_time) == (["2026-03-14 15:09:00"], cell in NAIVE_TIMES)


def test_naive_times_among_zoned_times_use_the_timezone_setting(read_content):
    cells = ["2026-03-14 16:09:00 Europe/Berlin", "2026-03-14 11:09:00", "2026-03-14T15:09:00Z"]
    result = read_content("conversions", build_times_csv(*cells), timezone="America/New_York")
    assert (result["timestamp"], result.diagnostic_counts) == (["2026-03-14 15:09:00"] * 3, {"mixed_time_zones": 1})


@pytest.mark.parametrize(
    ("cell", "settings", "expected"),
    [
        ("03/04/2026", {"date_format": "day_first"}, "2026-04-03 00:00:00"),
        ("03/04/2026", {"date_format": "month_first"}, "2026-03-04 00:00:00"),
        ("26/03/14", {"date_format": "year_first"}, "2026-03-14 00:00:00"),
        ("2026031415", {"date_format": "%Y%m%d%H"}, "2026-03-14 15:00:00"),
        ("14h05 on 2026/3/4", {"date_format": "%Hh%M on %Y/%d/%m"}, "2026-04-03 14:05:00"),
        ("86400", {"timestamp_unit": "s"}, "1970-01-02 00:00:00"),
    ],
)
def test_ambiguous_time_errors_name_the_setting(read_content, get_error_message, cell, settings, expected):
    assert f"{next(iter(settings))}=" in get_error_message("conversions", build_times_csv(cell))
    assert read_content("conversions", build_times_csv(cell), **settings)["timestamp"] == [expected]


@pytest.mark.parametrize(
    "cell",
    ["", "soon", "2026-02-30", "0001-01-01", "infinity", "03/14/2026", "15:09", "1.7735E+12", "2026-03-14 15:09:00 IST",
     "2026-03-14 15:09:00 Mars/Base", "2026-03", "2026-03-14 25:00:00"],
)  # fmt: skip
def test_invalid_time_errors_name_the_line(get_error_message, cell):
    assert "line 4, column 'timestamp'" in get_error_message(
        "conversions", build_times_csv("13/03/2026", "14/03/2026", cell)
    )


@pytest.mark.parametrize("pattern", ["%d/%m/%Y %H:%M:%S", "%m-%d-%Y %I:%M:%S %p", "%d %B %Y, %H:%M:%S.%f"])
def test_random_times_round_trip(read_content, pattern):
    rng = random.Random(0)
    expected = [datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=rng.randrange(10**8)) for _ in range(500)]
    assert read_content("conversions", build_times_csv(*(f"{time:{pattern}}" for time in expected)))[
        "timestamp"
    ] == list(map(str, expected))


def test_date_and_time_in_two_columns(read_content):
    assert read_content("conversions", "user,Date,Time\n1,14/03/2026,3:09 PM\n")["timestamp"] == ["2026-03-14 15:09:00"]


def test_spend_date_formats(read_content):
    cells = ["20260314", "Mar 14 2026", "2026-03-13T23:30:00Z", "2026-03", "March 2026"]
    result = read_content(
        "spend", "channel,cost,day\n" + "".join(f"a,1,{cell}\n" for cell in cells), timezone="Europe/Berlin"
    )
    assert result["date"] == ["2026-03-14"] * 3 + ["2026-03-01"] * 2
