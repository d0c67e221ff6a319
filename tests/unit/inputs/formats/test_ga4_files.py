import pytest

from mta_duck.config.settings import Settings
from mta_duck.inputs import prepare_input
from tests.integration.formats.exports import build_ga4_event, write_json_lines, write_parquet

TABLE_IS_READ = {
    "events_20260302": True,
    "events_fresh_20260302": False,
    "events_intraday_20260302": False,
    "events_fresh_20260303": True,
    "events_intraday_20260303": False,
    "events_intraday_20260304": True,
}


@pytest.fixture(params=[write_parquet, write_json_lines])
def read_export(request, connection, tmp_path, workspace):
    def read_export(rows_by_path):
        for path, row in rows_by_path.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            request.param(tmp_path / path, [row])
        return prepare_input("events", str(tmp_path), Settings.parse({"format": "ga4"}), connection, workspace)

    return read_export


def get_values(connection, export, column="user_pseudo_id"):
    return sorted(value for (value,) in connection.sql(f"select {column} from {export.relation}").fetchall())


@pytest.mark.parametrize("layout", ["{table}.data", "{table}/000000000000", "{prefix}/{table}-000000000000"])
def test_each_day_is_read_once_and_user_tables_are_excluded(read_export, connection, layout):
    rows = {table: build_ga4_event(table, 0) for table in TABLE_IS_READ}
    rows |= {f"{prefix}_20260302": {"pseudo_user_id": prefix} for prefix in ("pseudonymous_users", "users")}
    export = read_export({layout.format(table=table, prefix=table[:-9]): row for table, row in rows.items()})
    assert get_values(connection, export) == sorted(table for table, is_read in TABLE_IS_READ.items() if is_read)
    counts = {diagnostic.check: diagnostic.count for diagnostic in export.diagnostics}
    assert (counts["intraday_files"], counts["user_data_files"]) == (3, 2)


def test_tables_of_one_property_do_not_supersede_those_of_another(read_export, connection):
    paths = ["a/events_20260302/0", "a/events_20260303/0", "b/events_20260302/0", "b/events_intraday_20260303/0"]
    export = read_export({path: build_ga4_event(path, 0) for path in [*paths, "a/events_intraday_20260303/0"]})
    assert get_values(connection, export) == paths


def test_partition_supplies_a_field(read_export, connection):
    event = {key: value for key, value in build_ga4_event("a", 0).items() if key != "event_name"}
    export = read_export({f"event_name={name}/part": event for name in ("page_view", "purchase")})
    assert get_values(connection, export, "event_name") == ["page_view", "purchase"]
