import datetime

import pandas as pd

from mta_duck.inputs import write_frame


def test_mixed_type_columns(load_input, tmp_path):
    zones = [datetime.timezone(datetime.timedelta(hours=1)), None]
    frame = pd.DataFrame(
        {
            "user_id": [17.0, "007"],
            "timestamp": pd.Series(
                [datetime.datetime(2026, 3, 14, 16, 9, tzinfo=zone) for zone in zones], dtype=object
            ),
            "channel": pd.Categorical(["a", 1]),
            "campaign": pd.Categorical(["x", None]),
            "conversion": [True, None],
            "revenue": [1.5, "$2"],
            "notes": [{"a": 1}, object()],
        }
    )
    write_frame(frame.set_index("user_id"), tmp_path / "events frame.parquet")
    assert load_input("events", str(tmp_path / "events frame.parquet"), timezone="Europe/Berlin").values == {
        "user_id": ["17", "007"],
        "timestamp": ["2026-03-14 15:09:00"] * 2,
        "channel": ["a", "1"],
        "campaign": ["x", None],
        "conversion": [True, None],
        "revenue": [1.5, 2],
    }


def test_totals_row_is_skipped(load_input, tmp_path):
    write_frame(pd.DataFrame({"path": ["a", "b", "Total"], "conversions": [1, 2, 3]}), tmp_path / "paths.parquet")
    assert load_input("paths", str(tmp_path / "paths.parquet"))["path"] == ["a", "b"]
