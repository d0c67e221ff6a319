"""The SQL journeys and rule credit against the reference sessionizer, on random users at the rules' boundaries."""

import random
from collections import Counter

import pandas as pd
import pytest

from tests.support import reference_sessionizer
from tests.support.frames import get_credit, get_time

LABELS = ["Email", "Email", "email ", "Search", "Video", "direct", "(none)", "(not set)", "", None]
MINUTE, DAY = pd.Timedelta(minutes=1), pd.Timedelta(days=1)


def generate_rows(seed, gap, lookback):
    rng = random.Random(seed)
    second = pd.Timedelta(seconds=1)
    delays = [
        0 * MINUTE,
        0 * MINUTE,
        MINUTE,
        gap,
        gap + second,
        DAY,
        lookback / 2,
        lookback - MINUTE,
        lookback,
        lookback + second,
    ]
    rows = []
    for user in range(2500):
        timestamp = get_time(rng.randrange(20))
        for _ in range(rng.randrange(1, 12)):
            timestamp += rng.choice(delays)
            is_conversion = rng.random() < 0.25
            rows.append(
                {
                    "user_id": f"user with a long name {user}",
                    "timestamp": timestamp,
                    "channel": rng.choice(LABELS),
                    "conversion": is_conversion,
                    "revenue": float(rng.randrange(-5, 100)) if is_conversion else 0.0,
                    "conversion_id": rng.choice([None, "", "(not set)", "1", "2", "3"]),
                }
            )
    rng.shuffle(rows)
    return rows


@pytest.fixture(scope="module", params=[(0, 30, 30), (1, 0, 7), (2, 240, 3)], ids=str)
def comparison(request, attribute):
    seed, minutes, days = request.param
    rows = generate_rows(seed, minutes * MINUTE, days * DAY)
    methods = ["first_touch", "last_touch", "last_non_direct", "linear", "position_based", "time_decay"]
    results = attribute(
        events=pd.DataFrame(rows),
        methods=methods,
        session_gap_minutes=minutes,
        lookback_days=days,
        direct_variant="recorded",
        direct_variants=["dropped"],
    )
    return results, *reference_sessionizer.build_journeys(rows, minutes * MINUTE, days * DAY), days * DAY


def test_sessions(comparison):
    results, sessions, *_ = comparison
    actual = results.sessions[["user_id", "started_at", "channel"]].itertuples(index=False, name=None)
    assert Counter(actual) == Counter(sessions)


def test_journeys(comparison):
    results, _, journeys, _, lookback = comparison
    expected = Counter(
        (
            journey.user,
            journey.get_credited_touches(lookback)[0][0],
            " > ".join(channel for _, channel in journey.get_credited_touches(lookback)),
            len(journey.touches) - len(journey.get_credited_touches(lookback)),
            len(journey.orders),
            sum(journey.orders),
        )
        for journey in journeys
    )
    columns = ["user_id", "started_at", "path", "expired_touches", "conversions", "revenue"]
    assert Counter(results.journeys[columns].itertuples(index=False, name=None)) == expected


def is_known(channel):
    return channel.lower() not in reference_sessionizer.DIRECT | reference_sessionizer.UNKNOWN


def compute_weights(method, touches):
    size = len(touches)
    known = [index for index, (_, channel) in enumerate(touches) if is_known(channel)] or [size - 1]
    raw = {
        "first_touch": [index == 0 for index in range(size)],
        "last_touch": [index == size - 1 for index in range(size)],
        "last_non_direct": [index == known[-1] for index in range(size)],
        "linear": [1] * size,
        "position_based": [0.4 if index in (0, size - 1) else 0.2 / (size - 2) for index in range(size)],
        "time_decay": [2 ** ((time - touches[0][0]) / (7 * DAY)) for time, _ in touches],
    }[method]
    return [weight / sum(raw) for weight in raw]


@pytest.mark.parametrize("variant", ["recorded", "dropped"])
def test_rule_credit(comparison, variant):
    results, _, journeys, unattributed, lookback = comparison
    for method, actual in results.attribution_variants.query("direct_variant == @variant").groupby("method"):
        conversions, revenue = (
            Counter({"(unattributed)": len(unattributed)}),
            Counter({"(unattributed)": sum(unattributed)}),
        )
        for journey in journeys:
            touches = journey.get_credited_touches(lookback)
            if variant == "dropped":
                touches = [touch for touch in touches if is_known(touch[1])] or touches
            for (_, channel), weight in zip(touches, compute_weights(method, touches), strict=True):
                conversions[channel] += weight * len(journey.orders)
                revenue[channel] += weight * sum(journey.orders)
        assert actual.set_index("channel")["conversions"].to_dict() == pytest.approx(conversions), method
        assert actual.set_index("channel")["revenue"].to_dict() == pytest.approx(revenue), method


def test_touch_credit_adds_up(comparison):
    results = comparison[0]
    for method, touches in results.touch_credits.groupby("method"):
        assert touches.groupby("channel")["revenue"].sum().to_dict() == pytest.approx(
            get_credit(results, method, "revenue")
        )
        by_order = touches.groupby(["user_id", "conversion_number"])["conversions"].sum()
        assert by_order.to_numpy() == pytest.approx(1)
