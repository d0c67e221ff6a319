"""Google's and Snowplow's own samples, against reference implementations that share no code with the pipeline."""

from collections import Counter, defaultdict

import pandas as pd
import pyarrow.parquet as pq
import pytest

import mta_duck
from tests.integration.formats.runs import run_last_touch

MINUTE, DAY = 60e6, 86400e6
BY_MEDIUM = {"organic": "Organic Search", "cpc": "Paid Search", "affiliate": "Affiliates", "email": "Email"}
SOCIAL = ("m.facebook.com", "l.facebook.com", "reddit.com")


def classify_ga4_event(parameters, is_purchase):
    """None for a row that is no click. The sample's only referrers are the store's own pages."""
    source, medium = parameters.get("source") or "", parameters.get("medium")
    if medium == "referral":
        return None if "googlemerchandisestore" in source else "Organic Social" if source in SOCIAL else "Referral"
    if medium not in (None, "(none)"):
        return BY_MEDIUM.get(medium, "Unassigned")
    return None if parameters.get("page_referrer") or (is_purchase and not source) else "Direct"


def compute_last_touches(events):
    """The channel and revenue of each of one user's purchases."""
    touch, touched_at, active_at, session, ids = None, 0, 0, None, set()
    for event in sorted(events, key=lambda event: event["event_timestamp"]):
        at, is_purchase = event["event_timestamp"], event["event_name"] == "purchase"
        parameters = {parameter["key"]: parameter["value"]["string_value"] for parameter in event["event_params"]}
        channel = classify_ga4_event(parameters, is_purchase)
        if channel or not is_purchase:
            session = None if at - active_at > 30 * MINUTE else session
            if channel and (session is None or channel not in ("Direct", session)):
                touch, touched_at, session = channel, at, channel
            active_at = at
        if is_purchase and (order := event["ecommerce"]["transaction_id"]) not in ids:
            ids |= {order} - {None, "(not set)"}
            revenue = event["ecommerce"]["purchase_revenue"] or 0
            yield touch if at - touched_at <= 30 * DAY else "(unattributed)", revenue


@pytest.fixture(scope="module")
def ga4_file(reference):
    return reference / "data/ga4/ga4_events_sampled.snappy.parquet"


@pytest.fixture(scope="module")
def ga4(ga4_file, tmp_path_factory):
    out = tmp_path_factory.mktemp("ga4")
    return mta_duck.run(events=ga4_file, format="ga4", out=out, report=False, bootstrap=0, bags=20)


def test_every_method_credits_all_of_the_ga4_sample(ga4):
    totals = ga4.attribution_variants.groupby(["direct_variant", "method"])[["conversions", "revenue"]].sum()
    assert {"first_touch", "time_decay", "markov", "bagged_logistic", "shapley"} <= set(totals.index.unique("method"))
    assert totals.conversions.tolist() == pytest.approx([618] * len(totals))
    assert totals.revenue.tolist() == pytest.approx([41233] * len(totals))


def test_last_touch_in_the_ga4_sample_matches_a_reference_implementation(ga4, ga4_file):
    users, conversions, revenue = defaultdict(list), Counter(), Counter()
    columns = ["user_pseudo_id", "event_timestamp", "event_name", "event_params", "ecommerce"]
    buyers = pq.read_table(ga4_file, columns=columns[:1], filters=[("event_name", "=", "purchase")])[0].to_pylist()
    for event in pq.read_table(ga4_file, columns=columns, filters=[("user_pseudo_id", "in", buyers)]).to_pylist():
        users[event["user_pseudo_id"]].append(event)
    for events in users.values():
        for channel, value in compute_last_touches(events):
            conversions[channel] += 1
            revenue[channel] += value
    actual = ga4.attribution.query("method == 'last_touch' and conversions > 0").set_index("channel")
    assert actual.conversions.to_dict() == pytest.approx(dict(conversions))
    assert actual.revenue.to_dict() == pytest.approx(dict(revenue))


@pytest.fixture(scope="module")
def snowplow(reference, tmp_path_factory):
    events = reference / "data/snowplow/snowplow_fractribution_events.csv"
    out = tmp_path_factory.mktemp("snowplow")
    return run_last_touch(out, events=events, format="snowplow", methods=["last_touch", "linear"])


def read_expected_table(reference, name):
    """Snowplow's results under GA4's names for the channels: its own rules call youtube.com Video."""
    table = pd.read_csv(reference / f"data/snowplow/snowplow_fractribution_{name}_expected.csv")
    names = {"Organic_Search": "Organic Search", "^Video": "Organic Video"}
    return table.rename(columns=str.lower).replace(names, regex=True)


def test_last_touch_in_the_snowplow_sample_matches_snowplow(snowplow, reference):
    expected, actual = (
        table.query("method == 'last_touch' and conversions > 0").set_index("channel")
        for table in (
            read_expected_table(reference, "channel_attribution").rename(columns={"attribution_type": "method"}),
            snowplow.attribution,
        )
    )
    assert (actual.conversions.sum(), actual.revenue.sum()) == pytest.approx((6, 500.92))
    for measure in ("conversions", "revenue"):
        assert actual[measure].to_dict() == pytest.approx(expected[measure].to_dict())


def test_paths_in_the_snowplow_sample_differ_only_in_names(snowplow, reference):
    """Snowplow also puts an f before an anonymous id. Each of its page views here is a session of its own."""
    expected = read_expected_table(reference, "paths_to_conversion")
    credits = snowplow.touch_credits.query("method == 'linear'").sort_values("touch_number")
    actual = credits.groupby("user_id").agg(path=("channel", " > ".join), at=("converted_at", "max"))
    assert {f"f{user}": (row.path, str(row["at"])) for user, row in actual.iterrows()} == {
        row.customer_id: (row.path, row.conversion_tstamp) for row in expected.itertuples()
    }
