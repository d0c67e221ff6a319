"""A reference implementation of the session and journey rules, one user and one row at a time."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

DIRECT = {"direct", "(direct)", "(none)", "(direct) / (none)"}
UNKNOWN = {"", "unknown", "(unknown)", "(not set)"}


@dataclass
class Journey:
    user: str
    touches: list  # (time, channel)
    orders: list = field(default_factory=list)  # revenue
    end: object = None

    def get_credited_touches(self, lookback):
        end = self.end or self.touches[-1][0]
        return [(time, channel) for time, channel in self.touches if end - time <= lookback]


def build_journeys(rows, gap, lookback):
    """Return the sessions as (user, start, channel), the journeys, and the revenue of each order without a touch."""
    sessions, journeys, unattributed = [], [], []
    for user, steps in groupby(_build_steps(rows), lambda step: step[0]):
        journey = session_channel = last_click = last_row = None
        for _, time, is_order, key, channel, revenue in steps:
            if last_row is not None and time - last_row > lookback:
                journey = session_channel = None
            last_row = time
            if is_order:
                if journey:
                    journey.end = journey.end or time
                is_credited = journey and time - journey.touches[-1][0] <= lookback
                (journey.orders if is_credited else unattributed).append(revenue)
                continue
            is_known = key not in DIRECT | UNKNOWN
            if session_channel is None or not gap or time - last_click > gap or (is_known and key != session_channel):
                session_channel = key
                sessions.append((user, time, channel))
                if journey is None or journey.end:
                    journey = Journey(user, [])
                    journeys.append(journey)
                journey.touches.append((time, channel))
            last_click = time
    return sessions, [journey for journey in journeys if journey.get_credited_touches(lookback)], unattributed


def _build_steps(rows):
    """Clicks and orders as (user, time, is_order, channel key, channel, revenue), in the order of rule 6."""
    labels = [(row["channel"] or "").strip() for row in rows]
    spellings = sorted(Counter(labels).items(), key=lambda counted: (-counted[1], counted[0]))
    most_frequent = {label.lower(): label for label, _ in reversed(spellings)}
    steps, seen_orders = [], set()
    for row, label in sorted(
        zip(rows, labels, strict=True), key=lambda pair: (pair[0]["timestamp"], -pair[0]["revenue"])
    ):
        user, time, is_unknown = row["user_id"], row["timestamp"], label.lower() in UNKNOWN
        if not (row["conversion"] and is_unknown):
            channel = "(unknown)" if is_unknown else most_frequent[label.lower()]
            steps.append((user, time, False, channel.lower(), channel, 0))
        order_id = row["conversion_id"] if row["conversion_id"] not in ("", "(not set)") else None
        if row["conversion"] and (order_id is None or (user, order_id) not in seen_orders):
            seen_orders.add((user, order_id))
            steps.append((user, time, True, "", "", row["revenue"]))
    return sorted(steps)
