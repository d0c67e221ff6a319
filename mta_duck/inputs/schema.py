"""The roles of each input, and the headers that common exports use for them."""

from dataclasses import dataclass
from typing import Literal

type Kind = Literal["id", "text", "amount", "count", "integer", "flag", "time", "date"]


@dataclass(frozen=True)
class Role:
    """A header matches the role name, else an alias, else a less specific fallback. Both lists are comma-separated."""

    kind: Kind
    aliases: str = ""
    fallbacks: str = ""
    is_required: bool = False


_USER = Role(
    "id",
    "user, uid, cookie, cookie id, visitor, visitor id, full visitor id, client id, user pseudo id, anonymous id, "
    "domain userid, distinct id",
    "customer, customer id, person id, contact id, device id, journey id",
    is_required=True,
)
_TIMESTAMP = Role(
    "time",
    "time, ts, datetime, event time, event timestamp, event datetime, timestamp utc, occurred at, touch time, "
    "visit start time, session start, derived tstamp",
    "date, day, event date, created at, conversion time, conversion timestamp, conversion date, converted at, "
    "order time, order date, ordered at, purchase time, purchase date",
    is_required=True,
)
_REVENUE = Role(
    "amount",
    "conversion value, conv value, total conversion value, purchase revenue, transaction revenue, total revenue, "
    "order value, order total, purchase value",
    "value, amount, sales, total",
)
_CONVERSION = Role("flag", "converted, is conversion, is converted, has converted, converted agg", "conversions, conv")
_CONVERSION_ID = Role("id", "order id, transaction id, purchase id, order number")
_EVENT_NAME = Role("text", "", "event")
_CAMPAIGN = Role("text", "campaign name, utm campaign, session campaign")
_CHANNELS = (
    "channel name, marketing channel, channel group, channel grouping, default channel group, "
    "default channel grouping, session default channel group, session primary channel group, touchpoint"
)
_SESSION = Role("id", "session", is_required=True)

ROLES: dict[str, dict[str, Role]] = {
    "paths": {
        "path": Role(
            "text",
            "paths, channel path, conversion path, journey, channels agg, mcf channel grouping path, "
            "default channel group path, source path, source medium path",
            "channels, touchpoints",
            is_required=True,
        ),
        "total_conversions": Role("count", "conversions, total conversion, conv, key events", "conversion"),
        "total_conversion_value": Role("amount", f"revenue, total value, {_REVENUE.aliases}", "value"),
        "total_null": Role(
            "count", "total nulls, null, nulls, non conversions, total non conversions, no conversions, conversion null"
        ),
        "converted": Role("flag", _CONVERSION.aliases),
    },
    "events": {
        "user_id": _USER,
        "timestamp": _TIMESTAMP,
        "channel": Role("text", _CHANNELS, "channels, source medium, session source medium"),
        "source": Role("text", "utm source, session source, traffic source, mkt source"),
        "medium": Role("text", "utm medium, session medium, traffic medium, mkt medium"),
        "referrer": Role("text", "referer, page referrer, referrer url, http referer"),
        "landing_page": Role("text", "landing page url, landing url, landing", "page location, page url, url"),
        "campaign": _CAMPAIGN,
        "conversion": _CONVERSION,
        "revenue": _REVENUE,
        "conversion_id": _CONVERSION_ID,
        "session_id": Role("id", "ga session id, visit id"),
        "sequence": Role("integer", "seq, event sequence, hit number"),
        "event_name": Role("text", "event, event type", "interaction"),
        "click_id": Role("id", "gclid"),
        "login_id": Role("id"),
    },
    "conversions": {
        "user_id": _USER,
        "timestamp": _TIMESTAMP,
        "revenue": _REVENUE,
        "conversion_id": _CONVERSION_ID,
        "event_name": _EVENT_NAME,
    },
    "users": {"user_id": _USER},
    "spend": {
        "channel": Role("text", _CHANNELS, "source medium, session source medium, source, platform", is_required=True),
        "spend": Role(
            "amount",
            "cost, costs, ad spend, ad cost, ads cost, google ads cost, amount spent, total spend, total cost",
            "amount",
            is_required=True,
        ),
        "date": Role("date", "day, spend date, report date", "week, month, reporting starts, timestamp"),
        "campaign": _CAMPAIGN,
    },
    "experiments": {
        "channel": Role("text", _CHANNELS, "source medium, source, platform", is_required=True),
        "start_date": Role("date", "start, test start, date start, first date, from", is_required=True),
        "end_date": Role("date", "end, test end, date end, last date, to", is_required=True),
        "incremental_conversions": Role("amount", "incremental orders, incremental purchases"),
        "incremental_revenue": Role("amount", "incremental sales, incremental conversion value"),
        "incremental_roas": Role("amount", "iroas"),
        "standard_error": Role("amount", "std error, std err, stderr, se, sigma"),
        "low": Role("amount", "lower, lower bound, ci low, ci lower"),
        "high": Role("amount", "upper, upper bound, ci high, ci upper"),
        "confidence": Role("amount", "confidence level"),
        "spend": Role("amount", "cost, test spend, ad spend"),
        "conversion_type": Role("text"),
    },
    "clicks": {
        "session_id": _SESSION,
        "timestamp": _TIMESTAMP,
        "item_id": Role("id", "item, product id", is_required=True),
        "category": Role("text"),
    },
    "buys": {
        "session_id": _SESSION,
        "timestamp": _TIMESTAMP,
        "item_id": Role("id", "item, product id"),
        "price": Role("amount"),
        "quantity": Role("count"),
    },
}

# An input needs at least one of these roles.
ALTERNATIVE_ROLES = {
    "paths": ("total_conversions", "converted"),
    "events": ("channel", "source", "medium", "referrer", "landing_page"),
    "experiments": ("incremental_conversions", "incremental_revenue", "incremental_roas"),
}
