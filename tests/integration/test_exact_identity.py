"""Values that differ stay distinct in every table, also where DuckDB's hash() of them collides."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from tests.support.frames import get_credit, get_time

USER_COUNT = 52_000  # the timeline has a batch for each 50,000 users


def generate_structured_ids(rng):
    """Return distinct dated counters, ObjectIds, tenant:number pairs and URL paths."""
    numbers = np.arange(USER_COUNT // 4)
    first_day, first_second = rng.integers(1, 10), rng.integers(0x65000000, 0x66000000)
    return [
        *(f"202603{first_day + number % 12:02}-{number // 12:07}" for number in numbers),
        *(f"{first_second + number % 50:08x}a1b2c3d4e5{number // 50:06x}" for number in numbers),
        *(f"tenant{number % 60:02}:{number // 60:07}" for number in numbers),
        *(f"/shop/{number % 60:02}/item{number // 60:03}" for number in numbers),
    ]


@pytest.fixture(scope="module")
def events():
    """Each user has two touches, a day apart. A tenth of the users order at the second."""
    rng = np.random.default_rng(1)
    user_ids = np.repeat(generate_structured_ids(rng), 2)

    def draw_labels(template, first_count, second_count, size=2 * USER_COUNT):
        return [template.format(*pair) for pair in rng.integers([first_count, second_count], size=(size, 2))]

    is_second = np.tile([False, True], USER_COUNT)
    return pd.DataFrame(
        {
            "user_id": user_ids,
            "timestamp": np.where(is_second, get_time(1), get_time(0)),
            "channel": draw_labels("displ_{:02}_regio{:02}", 6, 10),
            "campaign": draw_labels("promo_{:02}_adset{:02}", 10, 10),
            "landing_page": draw_labels("/promo{:02}_adset{:02}", 10, 10),
            "plan": np.repeat(draw_labels("plan{:02}_tier_{:02}", 5, 10, USER_COUNT), 2),
            "revenue": is_second * (rng.random(2 * USER_COUNT) < 0.1) * 10.0,
        }
    )


@pytest.fixture(scope="module")
def results(attribute, events):
    return attribute(events=events, methods=["first_touch", "markov_journey"], confounders=["plan"])


@pytest.mark.parametrize("column", ["user_id", "channel", "campaign", "landing_page"])
def test_the_values_have_hash_collisions(events, column):
    [(value_count, hash_count)] = duckdb.sql(
        f"select count(distinct {column}), count(distinct hash({column})) from events"
    ).fetchall()
    assert hash_count < value_count


def test_each_event_is_one_session_with_its_own_values(events, results):
    columns = ["user_id", "channel", "campaign", "landing_page"]
    actual = results.sessions.sort_values(["user_id", "session_number"])[columns]
    assert actual.to_numpy().tolist() == events.sort_values(["user_id", "timestamp"])[columns].to_numpy().tolist()
    assert (results.sessions["events"] == 1).all()


def test_distinct_counts_equal_the_inputs(events, results):
    first, second = (events[offset::2].reset_index(drop=True) for offset in (0, 1))
    buyers = first[second["revenue"] > 0]
    pairs = list(zip(first["channel"], second["channel"], strict=True))

    assert results.journeys["user_id"].nunique() == len(results.journeys) == USER_COUNT
    assert set(results.touch_credits["user_id"]) == set(buyers["user_id"])
    assert results.attribution["channel"].nunique() == events["channel"].nunique()
    assert len(results.paths.query("direct_variant == 'recorded'")) == len(set(pairs))
    assert len(results.transitions.query("from_kind == to_kind == 'channel'")) == len(set(pairs))
    assert len(results.cohorts) == len(set(zip(map(frozenset, pairs), first["plan"], strict=True)))
    for table in (results.attribution_campaigns, results.attribution_daily):
        actual = table.query("method == 'first_touch'").set_index(["channel", "campaign"])["conversions"]
        assert actual.to_dict() == pytest.approx(buyers.value_counts(["channel", "campaign"]).to_dict())


def test_a_path_table_keeps_its_channels_paths_and_strata(attribute, events):
    first, second = (events[offset::2].reset_index(drop=True) for offset in (0, 1))
    paths = first[["plan"]].assign(path=first["channel"] + " > " + second["channel"], total_conversions=1, total_null=1)
    results = attribute(paths=paths, methods=["first_touch"], confounders=["plan"])
    assert get_credit(results, "first_touch") == first["channel"].value_counts().to_dict()
    assert set(results.paths["path"]) == set(paths["path"])
    assert results.cohorts["confounder_values"].nunique() == first["plan"].nunique()


def test_the_hash_collision_case(attribute, reference):
    results = attribute(events=reference / "cases/hash-collision/events.csv", methods=["linear"])
    assert get_credit(results, "linear", "revenue")["(unattributed)"] == 100
    sessions, expected = (
        results.sessions,
        pd.read_csv(reference / "cases/hash-collision/events.csv").dropna(subset="channel"),
    )
    for column in ("user_id", "channel", "campaign"):
        assert set(sessions[column].dropna()) == set(expected[column].dropna())
