from pathlib import Path

import pytest

from mta_duck.errors import InputError
from mta_duck.inputs import InputRelation

EVENTS = {
    "user_id": "17",
    "timestamp": "timestamptz '2026-03-14 15:09:00+00'",
    "channel": "'a'",
    "conversion": "1",
    "revenue": "1.234",
}


EXPECTED = {
    "user_id": ["17"],
    "timestamp": ["2026-03-14 15:09:00"],
    "channel": ["a"],
    "conversion": [True],
    "revenue": [1.234],
}


@pytest.fixture(params=["parquet", "relation"])
def store_events(request, connection, tmp_path):
    def store_events(**overrides):
        query = "select " + ", ".join(f'{value} as "{name}"' for name, value in (EVENTS | overrides).items())
        if request.param == "relation":
            connection.execute(f'create or replace temporary view "my events" as {query}')
            return InputRelation('"my events"', "my events")
        connection.sql(query).write_parquet(path := str(tmp_path / "my events [1].parquet"))
        return path

    return store_events


def test_typed_columns_are_not_copied(load_input, store_events, workspace):
    result = load_input("events", store_events())
    assert result.values == EXPECTED
    assert not list(workspace.rglob("*.parquet"))
    assert load_input("events", store_events(revenue="2.345")).prepared.fingerprint != result.prepared.fingerprint


@pytest.mark.parametrize(
    "overrides",
    [
        {"user_id": "17.0::double"},
        {"timestamp": "1773500940000"},
        {"timestamp": "'14/03/2026 15:09'"},
        {"conversion": "'yes'"},
        {"revenue": "'1,2340'"},
    ],
)
def test_mistyped_columns_are_converted(load_input, store_events, connection, overrides):
    result = load_input("events", store_events(**overrides))
    assert result.values == EXPECTED
    assert Path(result.prepared.files[0]).name.startswith("events_")
    assert connection.sql("from duckdb_tables()").fetchall() == []


@pytest.mark.parametrize(
    "overrides",
    [
        {"timestamp": "null::timestamp"},
        {"timestamp": "'infinity'::timestamp"},
        {"revenue": "'inf'::double"},
        {"conversion": "2"},
        {"user_id": "1e17::double"},
    ],
)
def test_invalid_values_are_rejected(load_input, store_events, overrides):
    with pytest.raises(InputError, match=f"my events.*, row 1, column '{next(iter(overrides))}'"):
        load_input("events", store_events(**overrides))


@pytest.mark.parametrize("missing", ["null::double", "'nan'::double"])
def test_missing_revenue_is_counted(load_input, store_events, missing):
    result = load_input("events", store_events(revenue=missing))
    assert (result["revenue"], result.diagnostic_counts) == ([None], {"empty_revenue": 1})


def test_nested_channel_is_rejected(load_input, store_events):
    with pytest.raises(InputError, match="not a list or a record"):
        load_input("events", store_events(channel="{'name': 'a'}"))
