"""GA4 and Snowplow exports, from files and from a dbt project of the user's own."""

import json

import duckdb
import pytest

from mta_duck.config.project import PROJECT_DIR
from mta_duck.storage.database import WORK_SCHEMA, open_database
from tests.integration.formats.exports import build_ga4_event, build_snowplow_event, write_json_lines, write_parquet
from tests.integration.formats.runs import (
    FAST_SETTINGS,
    get_credited_channels,
    get_diagnostics,
    get_touches,
    run_last_touch,
)
from tests.support.dbt_project import DbtProject


def build_traffic_source(**fields):
    last_click = {"manual_campaign": {"source": "bing", "medium": "cpc"}}
    return {"collected_traffic_source": fields, "session_traffic_source_last_click": last_click}


def build_purchase(user, hour, order, revenue, **columns):
    ecommerce = {"transaction_id": order, "purchase_revenue": revenue, "purchase_revenue_in_usd": revenue * 2}
    return build_ga4_event(user, hour, "purchase", {"ecommerce": ecommerce} | columns, "/thanks", currency="EUR")


OLD_DAY = [
    build_ga4_event("old", 0, "session_start"),
    build_ga4_event("old", 0, source="news", medium="email", campaign="spring"),
    build_ga4_event("old", 0.1, "add_to_cart", value=99),
    build_ga4_event("ad", 1, page="/sale?x=1", source="google", medium="organic", gclid="abc"),
    build_ga4_event("ignored referrer", 1, source="news", medium="email"),
    build_ga4_event("ignored referrer", 3, page_referrer="https://bank.example/", ignore_referrer="true"),
    build_ga4_event("direct", 1, ignore_referrer="true"),
]
NEW_DAY = [
    build_ga4_event(
        "old",
        25,
        columns=build_traffic_source(manual_source="tiktok", manual_medium="cpc") | {"geo": {"country": "Peru"}},
    ),
    build_purchase("old", 26, "A", 10.0),
    build_ga4_event(
        "phone", 27, columns=build_traffic_source(gclid="abc") | {"user_id": "ann", "device": {"language": "de"}}
    ),
    build_ga4_event("batch", 28, columns={"batch_ordering_id": 2, "batch_event_index": 1}, source="a", medium="audio"),
    build_ga4_event("batch", 28, columns={"batch_ordering_id": 1, "batch_event_index": 2}, source="b", medium="sms"),
]
JSON_DAY = [
    build_purchase("laptop", 50, "B", 20.5, user_id="ann"),
    build_purchase("laptop", 51, "B", 20.5, user_id="ann"),
    build_ga4_event("ad", 52, "purchase", value=7, transaction_id=12),
]


@pytest.fixture(scope="module")
def ga4(tmp_path_factory):
    directory = tmp_path_factory.mktemp("export")
    write_parquet(directory / "events_20260302.parquet", OLD_DAY)
    write_parquet(directory / "events_20260303.parquet", NEW_DAY)
    write_parquet(directory / "events_intraday_20260303.parquet", [build_purchase("old", 26, "(not set)", 10.0)])
    write_json_lines(directory / "events_20260304.json", JSON_DAY)
    covariates = ["device", "country", "landing_page"]
    return run_last_touch(tmp_path_factory.mktemp("out"), events=directory, format="ga4", covariates=covariates)


def test_ga4_days_of_differing_schemas_and_file_types_are_combined(ga4):
    assert get_touches(ga4) == {
        "old": ["Email", "Paid Social"],
        "ad": ["Paid Search"],
        "ignored referrer": ["Email"],
        "direct": ["Direct"],
        "ann": ["Paid Search"],
        "batch": ["SMS", "Audio"],
    }
    assert get_credited_channels(ga4) == {"old": ["Paid Social"], "ann": ["Paid Search"], "ad": ["Paid Search"]}


def test_ga4_revenue_is_that_of_purchases_in_the_shops_currency(ga4):
    assert ga4.attribution.revenue.sum() == 37.5
    assert "revenue_without_conversion" not in get_diagnostics(ga4).index
    assert get_diagnostics(ga4).loc["intraday_files", "count"] == 1


def test_ga4_covariates_are_read_from_struct_fields(ga4):
    with open_database(ga4.database) as connection:
        actual = connection.execute(f"select covariate_values from {WORK_SCHEMA}.mta_origins").fetchall()
    evidence = [json.loads(text) for (text,) in actual]
    assert ["mobile", "Peru", "https://shop.example/"] in evidence
    assert ["mobile", "", "https://shop.example/sale"] in evidence


def test_snowplow_events_are_read_with_their_enrichments(tmp_path):
    email = {"mkt_source": "news", "mkt_medium": "email"}
    order = {"tr_total": 100.0, "tr_total_base": 80.0, "event_id": "e1"}
    events = [
        build_snowplow_event("phone", 0, **email, user_id="ann", geo_country="PE"),
        build_snowplow_event("phone", 3, "page_ping", **email),
        build_snowplow_event("laptop", 4, "transaction", **order, user_id="ann"),
        build_snowplow_event("laptop", 4, "transaction", **order, user_id="ann"),
        build_snowplow_event("laptop", 4, "transaction_item"),
        build_snowplow_event("ad", 1, mkt_clickid="a", mkt_network="Microsoft"),
        build_snowplow_event("query", 1, page_urlpath="/a", page_urlquery="utm_source=shop&utm_medium=sms"),
        build_snowplow_event("search", 1, refr_urlhost="tiny-engine.example", refr_medium="search"),
        build_snowplow_event("search", 3, refr_urlhost="sister.example", refr_medium="internal"),
        build_snowplow_event("unparsed", 1, page_referrer="https://t.co/a"),
    ]
    file = write_parquet(tmp_path / "events.parquet", [{key.upper(): row[key] for key in row} for row in events])
    results = run_last_touch(tmp_path, events=file, format="snowplow", covariates=["country"], timezone="Asia/Tokyo")
    assert get_touches(results) == {
        "ann": ["Email"],
        "ad": ["Paid Search"],
        "query": ["SMS"],
        "search": ["Organic Search"],
        "unparsed": ["Organic Social"],
    }
    [credit] = results.touch_credits.itertuples()
    assert (credit.channel, credit.revenue, str(credit.converted_at)) == ("Email", 80, "2026-03-02 13:00:00")


def test_dbt_project_supplies_export_conversion_event_and_macro(tmp_path):
    events = [*OLD_DAY, build_ga4_event("old", 2, "Sign_Up", value=2.5), build_ga4_event("ad", 2, "sign_up"), *NEW_DAY]
    export = write_parquet(tmp_path / "export.parquet", events)
    settings = FAST_SETTINGS | {"events": "export", "format": "ga4", "conversion_events": ["sign_up"]}
    files = {
        "dbt_project.yml": {"name": "shop", "profile": "shop", "vars": {f"mta_{k}": v for k, v in settings.items()}},
        "profiles.yml": {"shop": {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "shop.duckdb"}}}},
        "packages.yml": {"packages": [{"local": str(PROJECT_DIR)}]},
        "models/export.sql": f"select * from '{export}'",
        "macros/channel.sql": """{% macro default__mta_channel() %}
            case when campaign = 'spring' then 'Spring mail' else default_channel end
        {% endmacro %}""",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
    project = DbtProject(tmp_path, tmp_path / "shop.duckdb")
    project.invoke("deps")
    project.invoke("run", "--select", "+mta_attribution")
    with duckdb.connect(tmp_path / "shop.duckdb") as connection:
        credit = connection.sql("select channel, conversions, revenue from mta_attribution where conversions > 0")
        assert sorted(credit.fetchall()) == [("Paid Search", 1, 0), ("Spring mail", 1, 2.5)]
