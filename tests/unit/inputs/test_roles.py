import pytest

from mta_duck.config.settings import Settings
from mta_duck.errors import InputError
from mta_duck.inputs import match_roles, validate_column_mappings


def match_header(name, header, **settings):
    return match_roles(name, header.split(","), Settings.parse(settings), "file.csv").columns


@pytest.mark.parametrize(
    ("name", "header", "expected"),
    [
        ("events", "cookie,time,channel,conversion,conversion_value,interaction",
         "user_id,timestamp,channel,conversion,revenue,event_name"),
        ("events", "User ID,Event Time,utm_source,utmMedium,UTM campaign", "user_id,timestamp,source,medium,campaign"),
        ("events", "user_id,timestamp,channel,cookie,date", "user_id,timestamp,channel"),
        ("paths", "MCF Channel Grouping Path,Conversions,Conversion Value",
         "path,total_conversions,total_conversion_value"),
        ("paths", "channels_agg,converted_agg", "path,converted"),
        ("paths", "path,conversion,null", "path,total_conversions,total_null"),
        ("spend", "Platform,Amount spent (USD),Day,Campaign name", "channel,spend,date,campaign"),
    ],
)  # fmt: skip
def test_common_headers_match_their_roles(name, header, expected):
    assert match_header(name, header) == dict(zip(expected.split(","), header.split(","), strict=False))


@pytest.mark.parametrize(
    ("header", "columns", "expected"),
    [
        ("who,time,channel", {}, r"no column for user_id. Its columns are 'who', .*--column user_id=NAME"),
        ("user,time", {}, "--column channel=NAME"),
        ("cookie,Client ID,time,channel", {}, "'cookie', 'Client ID' each match.*--column events.user_id=cookie"),
        ("user,time,channel,channel", {}, "2 columns are named 'channel'"),
        ("user,time,channel", {"colour": "x"}, "no such role"),
        ("user,time,channel", {"events.revenue": "x"}, "no column 'x'"),
    ],
)
def test_errors_name_the_option_to_set(header, columns, expected):
    with pytest.raises(InputError, match=expected):
        match_header("events", header, columns=columns)


def test_unscoped_mapping_applies_to_inputs_that_have_the_column():
    columns = {"channel": "network", "events.channel": "Source"}
    assert match_header("events", "user,time,network,source", columns=columns)["channel"] == "source"
    assert match_header("spend", "Network,channel,cost", columns=columns)["channel"] == "Network"
    assert match_header("spend", "channel,cost", columns=columns)["channel"] == "channel"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({"columns": {"revenue": "euros"}}, "revenue=euros was not used"), ({"confounders": ["week"]}, "names 'week'")],
)
def test_unused_settings_are_rejected(read_content, settings, expected):
    valid_settings = {"columns": {"user_id": "who"}, "covariates": ["device", "week"]}
    result = read_content("events", "who,time,channel,Device\n1,2026-03-04,a,phone\n", **valid_settings)
    assert result["device"] == ["phone"]
    validate_column_mappings([result.prepared], Settings.parse(valid_settings))
    with pytest.raises(InputError, match=expected):
        validate_column_mappings([result.prepared], Settings.parse(settings))


def test_aliases_and_unused_columns_are_reported(read_content):
    diagnostics = read_content("spend", "channel,cost,Clicks\na,1,2\n").prepared.diagnostics
    assert {diagnostic.check: diagnostic.example for diagnostic in diagnostics} == {
        "column_aliases": "spend=cost",
        "unused_columns": "'Clicks'",
    }
