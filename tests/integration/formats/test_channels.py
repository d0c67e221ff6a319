"""Channels from raw columns. Each case is one user of a shared run."""

import pytest

from tests.integration.formats.runs import (
    build_events_frame,
    get_credited_channels,
    get_diagnostics,
    get_touches,
    run_last_touch,
)

SITE = "https://www.shop.co.uk"
RULES = """
- channel: Brand Search
  default_channel: Paid Search
  campaign: ["*brand*", "name (exact)"]
- {channel: "O'Brien {{ x }}", source: o'brien}
- {channel: Blog, referrer: "https://blog.shop.co.uk/"}
- {channel: Flyer, landing_page: /flyer/*}
- {channel: (internal), referrer: bank.example}
- {channel: Partner, source: no, medium: ""}
"""


def build_tags(source, medium=None, campaign=None):
    return {"source": source, "medium": medium, "campaign": campaign}


def build_page_view(path, referrer=None):
    return {"landing_page": SITE + path, "referrer": referrer}


def build_referral(referrer):
    return build_page_view("/", referrer)


CLICKS = [
    ({}, "Direct"),
    (build_page_view("/shoes"), "Direct"),
    (build_tags("(direct)", "(none)", "(direct)"), "Direct"),
    (build_tags("(not set)", "(not set)"), "(unknown)"),
    (build_tags("google", "cpc", "Cross-network spring"), "Cross-network"),
    (build_tags("amazon", "cpc"), "Paid Shopping"),
    (build_tags("google", "cpc", "Shopping UK"), "Paid Shopping"),
    (build_tags(" Google ", "CPC"), "Paid Search"),
    (build_tags("bing", "ppc"), "Paid Search"),
    (build_tags("facebook_ads", "paid_social"), "Paid Social"),
    (build_tags("ig", "retargeting"), "Paid Social"),
    (build_tags("youtube", "cpv"), "Paid Video"),
    (build_tags("google", "display"), "Display"),
    (build_tags("criteo", "cpm"), "Display"),
    (build_tags("taboola", "cpc"), "Paid Other"),
    (build_tags("etsy.com", "referral"), "Organic Shopping"),
    (build_tags("forum", "social media"), "Organic Social"),
    (build_tags("blog", "video_embed"), "Organic Video"),
    (build_tags(None, "organic"), "Organic Search"),
    (build_tags("example.org", "referral"), "Referral"),
    (build_tags("example.org"), "Referral"),
    (build_tags("newsletter", "E-Mail", "shop now"), "Email"),
    (build_tags("email"), "Email"),
    (build_tags("awin", "affiliate"), "Affiliates"),
    (build_tags("spotify", "audio"), "Audio"),
    (build_tags("sms"), "SMS"),
    (build_tags("app", "web_push"), "Mobile Push Notifications"),
    (build_tags("chatgpt.com"), "AI Assistant"),
    (build_tags("poster", "print"), "Unassigned"),
    # Referrers
    (build_referral("https://www.google.co.uk/search?q=a"), "Organic Search"),
    (build_referral("https://r.search.yahoo.com/x"), "Organic Search"),
    (build_referral("android-app://com.google.android.googlequicksearchbox/"), "Organic Search"),
    (build_referral("duckduckgo.com"), "Organic Search"),
    (build_referral("https://mail.google.com/"), "Referral"),
    (build_referral("https://notgoogle.com/?next=https://google.com"), "Referral"),
    (build_referral("https://google.com.example.org/"), "Referral"),
    (build_referral("https://other.co.uk/"), "Referral"),
    (build_referral("https://myshop.co.uk/"), "Referral"),
    (build_referral("HTTPS://L.Facebook.com:443/l.php"), "Organic Social"),
    (build_referral("https://t.co/abc"), "Organic Social"),
    (build_referral("https://m.youtube.com/"), "Organic Video"),
    (build_tags("(direct)", "(none)") | build_referral("https://bing.com"), "Organic Search"),
    # Tags and click ids in the landing page
    (build_page_view("/?UTM_Source=news&utm_medium=e%2Dmail", "https://google.com"), "Email"),
    (build_page_view("/#/sale?utm_source=reddit&utm_medium=cpc"), "Paid Social"),
    (build_page_view("/?utm_source=%ff%&utm_medium=email"), "Email"),
    (build_page_view("/?utm_medium=email", "https://google.com"), "Email"),
    (build_page_view("/?utm_medium=cpc", "https://google.com"), "Paid Search"),
    (build_page_view("/?not_utm_source=google&gclid="), "Direct"),
    (build_tags("awin", "affiliate") | build_page_view("/?utm_source=google&utm_medium=cpc"), "Affiliates"),
    (build_tags("google", "organic") | build_page_view("/?gclid=abc"), "Paid Search"),
    (build_tags("google", "organic") | {"gclid": "abc"}, "Paid Search"),
    (build_tags("search_uk", "cpc") | {"gclid": "abc"}, "Paid Search"),
    (build_tags("google", "pmax") | {"gclid": "abc"}, "Paid Search"),
    (build_tags("google", "display") | {"gclid": "abc"}, "Display"),
    (build_tags("newsletter", "email") | {"gclid": "abc"}, "Email"),
    (build_page_view("/?gclid=abc", "https://www.youtube.com/"), "Paid Video"),
    (build_page_view("/?fbclid=a&msclkid=b"), "Paid Search"),
    (build_page_view("/?dclid=abc"), "Display"),
    (build_page_view("/?ttclid=abc"), "Paid Social"),
    (build_page_view("/?fbclid=abc"), "Organic Social"),
    (build_page_view("/?srsltid=abc", "https://google.com"), "Organic Search"),
    # Tags take precedence over an excluded domain
    (build_tags("klarna", "affiliate"), "Affiliates"),
    (build_tags("shop.co.uk", "email"), "Email"),
    (build_page_view("/?utm_source=news&utm_medium=email", SITE + "/redirect"), "Email"),
    # Pages served from a third-party domain
    ({"landing_page": "https://translate.google.com/x", "referrer": "https://google.com/"}, "Organic Search"),
    ({"landing_page": "https://shop-co-uk.translate.goog/", "referrer": "https://b-com.translate.goog/"}, "Referral"),
    ({"landing_page": "https://shop.myshopify.com/", "referrer": "https://rival.myshopify.com/"}, "Referral"),
    # The user's rules
    (build_tags("google", "cpc", "UK_Brand_2026"), "Brand Search"),
    (build_page_view("/?gclid=a&utm_campaign=Name+%28exact%29"), "Brand Search"),
    (build_tags("news", "email", "brand"), "Email"),
    (build_tags("O'Brien"), "O'Brien {{ x }}"),
    (build_referral("https://blog.shop.co.uk/post"), "Blog"),
    (build_page_view("/Flyer/spring"), "Flyer"),
    (build_tags("no"), "Partner"),
    (build_tags("no", "email"), "Email"),
]

NON_TOUCH_EVENTS = [
    build_referral("https://www.paypal.com/checkoutnow"),
    build_referral("https://checkout.stripe.com/"),
    build_referral("https://accounts.google.com/"),
    build_tags("paypal.com", "referral"),
    build_referral(SITE + "/basket"),
    build_referral("/basket"),
    build_referral("https://help.shop.co.uk/"),
    build_referral("https://shop-co-uk.translate.goog/"),
    build_tags("shop.co.uk", "referral"),
    build_tags("(direct)", "(none)") | build_referral(SITE),
    build_page_view("/?fbclid=abc", SITE),
    build_page_view("/flyer/spring", SITE),
    build_referral("https://de.sister.example/"),
    build_referral("https://pay.local.example/"),
    build_referral("https://bank.example/"),
]
EMAIL = build_tags("news", "email")
ORDER = {"conversion": 1}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    directory = tmp_path_factory.mktemp("channels")
    (directory / "rules.yml").write_text(RULES)
    users = {f"click {index}": [row] for index, (row, _) in enumerate(CLICKS)}
    for index, row in enumerate(NON_TOUCH_EVENTS):
        users[f"return {index}"] = [EMAIL, row | {"hour": 2}, row | ORDER | {"hour": 2.1}]
    users |= {
        "kept open": [EMAIL, build_referral(SITE) | {"hour": 0.4}, {"hour": 0.8}],
        "not kept open": [EMAIL, {"hour": 0.8}],
        "bare order": [EMAIL, build_page_view("/thanks") | ORDER | {"hour": 5}],
        "direct order": [EMAIL, build_tags("(direct)", "(none)") | ORDER | {"hour": 5}],
        "referred order": [EMAIL, build_referral("https://bing.com") | ORDER | {"hour": 5}],
        "only internal": [build_referral(SITE), build_referral(SITE) | ORDER | {"hour": 0.1}],
        "capitals": [build_tags("news", "email", "CAFÉ WEEK")],
        "commonest": [build_tags("news", "email", "Café Week")],
        "campaign": [build_page_view("/sale/?utm_source=news&utm_medium=email&utm_campaign=Caf%C3%A9+Week#top")],
    }
    return run_last_touch(
        directory,
        events=build_events_frame(users),
        channel_rules=directory / "rules.yml",
        own_domains=["https://www.Sister.example/"],
        payment_domains=["pay.local.example"],
    )


@pytest.fixture(scope="module")
def touches(results):
    return get_touches(results)


@pytest.fixture(scope="module")
def credited(results):
    return get_credited_channels(results)


@pytest.mark.parametrize("index", range(len(CLICKS)))
def test_click_is_classified(touches, index):
    row, channel = CLICKS[index]
    assert touches.get(f"click {index}") == [channel], row


@pytest.mark.parametrize("index", range(len(NON_TOUCH_EVENTS)))
def test_internal_and_payment_referrals_start_no_touch(touches, credited, index):
    assert touches[f"return {index}"] == credited[f"return {index}"] == ["Email"], NON_TOUCH_EVENTS[index]


def test_internal_referral_extends_the_session(touches):
    assert touches["kept open"] == ["Email"]
    assert touches["not kept open"] == ["Email", "Direct"]


def test_conversion_is_a_touch_only_if_it_has_a_source(credited):
    assert credited["bare order"] == ["Email"]
    assert credited["direct order"] == ["Direct"]
    assert credited["referred order"] == ["Organic Search"]
    assert credited["only internal"] == ["(unattributed)"]


def test_the_campaign_and_page_come_from_the_url(results):
    session = results.sessions.set_index("user_id").loc["campaign"]
    assert (session.campaign, session.landing_page) == ("Café Week", "/sale")


def test_case_variants_of_a_campaign_are_merged(results):
    assert results.sessions.set_index("user_id").campaign["capitals"] == "Café Week"


def test_inferences_are_reported(results):
    actual = get_diagnostics(results)
    assert actual.loc["payment_referrals", "count"] == 2 * 5
    assert actual.loc["own_site_referrals", "example"] == "www.shop.co.uk"
    assert actual.loc["paid_by_click_id", "example"] == "gclid"
    assert actual.loc["unassigned_sources", ["count", "example"]].tolist() == [1, "poster / print"]
    assert "own_domains_unknown" not in actual.index


def test_channel_column_takes_precedence_over_raw_columns(tmp_path):
    paypal, bing = {"referrer": "https://paypal.com"}, {"referrer": "https://bing.com"}
    users = {
        "named": [{"channel": "Radio"} | build_tags("google", "cpc")],
        "named, from a provider": [{"channel": "Radio"} | paypal],
        "empty": [bing],
        "unknown": [{"channel": "(not set)", "landing_page": "/?gclid=a"}],
        "nothing": [{"campaign": "spring"}],
        "referred": [{"referrer": "https://example.org"}],
        "return": [{"channel": "Radio"}, {"channel": "Referral", "hour": 2} | paypal, ORDER | {"hour": 3}],
    }
    results = run_last_touch(tmp_path, events=build_events_frame(users))
    assert get_touches(results) == {
        "named": ["Radio"],
        "named, from a provider": ["Radio"],
        "empty": ["Organic Search"],
        "unknown": ["Paid Search"],
        "nothing": ["(unknown)"],
        "referred": ["Referral"],
        "return": ["Radio"],
    }
    assert get_credited_channels(results) == {"return": ["Radio"]}
    assert get_diagnostics(results).loc["own_domains_unknown", "example"] == "example.org"
