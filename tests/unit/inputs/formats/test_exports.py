import duckdb
import pytest

from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.inputs import prepare_input, validate_column_mappings
from tests.integration.formats.exports import build_ga4_event, build_snowplow_event, write_json_lines, write_parquet


@pytest.fixture(params=[write_parquet, write_json_lines])
def read_ga4(request, read_export):
    return lambda events, **settings: read_export(events, request.param, format="ga4", **settings)


@pytest.fixture
def read_export(tmp_path):
    def read_export(events, write=write_parquet, **settings):
        with duckdb.connect() as connection:
            prepared = prepare_input(
                "events", str(write(tmp_path / "export", events)), Settings.parse(settings), connection, tmp_path
            )
        validate_column_mappings([prepared], Settings.parse(settings))
        return prepared

    return read_export


def get_diagnostics(prepared):
    return {actual.check: actual for actual in prepared.diagnostics}


def test_parquet_is_read_in_place(read_export, tmp_path):
    assert read_export([build_ga4_event("a", 0)], format="ga4").files == (str(tmp_path / "export"),)
    assert read_export([build_snowplow_event("a", 0)], format="snowplow").files == (str(tmp_path / "export"),)


def test_snowplow_csv_with_null_tokens_and_spaces_in_headers(read_export):
    def write(path, text):
        path.write_text(text)
        return path

    text = "Domain Userid,Derived Tstamp,Refr Urlhost\na,2026-03-02,\\N\nb,2026-03-02,t.co\n"
    export = read_export(text, write, format="snowplow")
    [column] = export.fields["referrer_host"][0].path
    assert duckdb.read_parquet(list(export.files)).select(column).fetchall() == [(None,), ("t.co",)]


def test_ga4_revenue_in_several_currencies_is_read_in_usd(read_ga4):
    usd = {"event_value_in_usd": 1.5}
    export = read_ga4(
        [build_ga4_event("a", 0, "purchase", usd, value=9, currency=currency) for currency in ("JPY", "EUR")]
    )
    assert export.fields["revenue"][-1].path == ("event_value_in_usd",)
    assert get_diagnostics(export)["revenue_in_usd"].example == "'EUR', 'JPY'"


def test_role_can_be_mapped_to_a_parameter(read_ga4):
    export = read_ga4([build_ga4_event("a", 0, crmId="7")], columns={"login_id": "event_params.crmId"})
    assert "login_id" in export.columns
    assert export.fields["login_id"][0].key == "crmId"


def test_absent_conversion_event_diagnostic_lists_the_events(read_ga4, read_export):
    actual = get_diagnostics(read_ga4([build_ga4_event("a", 0, "sign_up")], conversion_events=["signup"]))[
        "conversion_event_absent"
    ]
    assert (actual.example, "'sign_up'" in actual.advice) == ("'signup'", True)
    events = [build_snowplow_event("a", 0, "event", se_action="lead")]
    assert "conversion_event_absent" not in get_diagnostics(
        read_export(events, format="snowplow", conversion_events=["Lead"])
    )


@pytest.mark.parametrize(
    ("event", "settings", "message"),
    [
        (
            build_ga4_event("a", 0, columns={"event_timestamp": 1772409600}),
            {},
            "'1772409600' is not a time in microseconds",
        ),
        (build_ga4_event("a", 0, "purchase", value="12 EUR"), {}, "'12 EUR', which is not a number"),
        (build_ga4_event("a", 0), {"covariates": ["device.colour"]}, "covariates names 'device.colour'"),
        (build_ga4_event("a", 0), {"covariates": ["event_params.colour"]}, "covariates names 'event_params.colour'"),
        (
            build_ga4_event("a", 0),
            {"columns": {"revenue": "event_params.totl"}},
            "revenue=event_params.totl was not used",
        ),
        ({"user_id": "a", "channel": "b"}, {}, "is not a GA4 export"),
    ],
)
def test_invalid_ga4_input_is_rejected(read_ga4, event, settings, message):
    with pytest.raises(InputError, match=message):
        read_ga4([event], **settings)


@pytest.mark.parametrize(
    ("events", "format_", "message"),
    [
        ([build_ga4_event("a", 0)], None, "Add --format ga4"),
        ([build_snowplow_event("a", 0, mkt_source="a", mkt_medium="b")], None, "Add --format snowplow"),
        ([build_ga4_event("a", 0, columns={"user_id": "a"})], "snowplow", "no column derived_tstamp"),
        ([build_snowplow_event("a", 0, tr_total=1, tr_total_base="1,5")], "snowplow", "'1,5' is not a plain number"),
        ([build_snowplow_event("a", 0, tr_total="free")], "snowplow", "column 'tr_total': 'free'"),
        (
            [build_snowplow_event("a", 0, tr_total=1, tr_currency=name) for name in ("EUR", "JPY")],
            "snowplow",
            "currencies",
        ),
    ],
)
def test_wrong_format_and_invalid_snowplow_input_are_rejected(read_export, events, format_, message):
    with pytest.raises(InputError, match=message):
        read_export(events, format=format_)
