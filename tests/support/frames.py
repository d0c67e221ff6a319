"""Small inputs built inline, and results in a form that is easy to compare."""

import pandas as pd

DAY_ZERO = pd.Timestamp("2026-03-01")


def build_path_table(*rows):
    """Rows of (path, conversions, non_converting_count) or (path, conversions, non_converting_count, revenue)."""
    columns = ["path", "total_conversions", "total_null", "total_conversion_value"]
    return pd.DataFrame(rows, columns=columns[: len(rows[0])])


def get_time(days=0, **offsets):
    return DAY_ZERO + pd.Timedelta(days=days, **offsets)


def build_click(user, timestamp, channel, **columns):
    return {"user_id": user, "timestamp": timestamp, "channel": channel, "conversion": False} | columns


def build_order(user, timestamp, revenue=10.0, **columns):
    return {"user_id": user, "timestamp": timestamp, "channel": None, "conversion": True, "revenue": revenue} | columns


def get_credit(results, method, column="conversions"):
    """A method's credit by channel, without the channels that have none."""
    rows = results.attribution.query("method == @method and conversions > 1e-12")
    return dict(zip(rows["channel"], rows[column], strict=True))


def get_diagnostic_counts(results):
    return dict(zip(results.diagnostics["check_name"], results.diagnostics["count"], strict=True))


def assert_same_rows(left, right, tolerance=1e-9):
    """Equal tables, whatever their row order."""

    def sort_rows(table):
        keys = [column for column in table if table[column].dtype.kind != "f"]
        return table.sort_values(keys).reset_index(drop=True)

    pd.testing.assert_frame_equal(sort_rows(left), sort_rows(right), rtol=tolerance, atol=tolerance)
