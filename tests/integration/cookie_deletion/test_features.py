"""Compare the dbt models with a click-by-click reference implementation."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from mta_duck.studies.cookie_deletion import StudySettings, dbt_models
from mta_duck.studies.cookie_deletion.datasets import load_dataset
from mta_duck.studies.cookie_deletion.grid import Cell
from tests.support import cookie_shop

DEFAULT_SETTINGS = StudySettings.parse({})
TIMEZONE = "Asia/Kolkata"


def build_database(directory, inputs, clicks_per_batch):
    request = cookie_shop.create_request(directory, inputs, seeds=400, timezone=TIMEZONE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dbt_models, "CLICKS_PER_BATCH", clicks_per_batch)
        dbt_models.build_models(request, dbt_models.prepare_inputs(request))
    return dbt_models.open_study_database(request)


@pytest.fixture(scope="module")
def inputs():
    return cookie_shop.simulate_inputs()


@pytest.fixture(scope="module")
def database(tmp_path_factory, inputs):
    with build_database(tmp_path_factory.mktemp("cookies"), inputs, clicks_per_batch=2500) as connection:
        yield connection


@pytest.fixture(scope="module")
def training_ids(inputs):
    end_times = inputs["clicks"].groupby("session_id")["timestamp"].max().sort_values()
    return set(end_times.index[:540])


def split_into_fragments(clicks, lifetime):
    fragments = []
    for click in clicks:
        if not fragments or (click.timestamp - fragments[-1][0].timestamp).total_seconds() > lifetime:
            fragments.append([])
        fragments[-1].append(click)
    return fragments


def compute_reference_features(clicks, popular):
    dwell = [(b.timestamp - a.timestamp).total_seconds() for a, b in pairwise(clicks)]
    items, categories = [click.item for click in clicks], [click.category for click in clicks]
    row = {
        "total_dwell_seconds": sum(dwell),
        "mean_dwell_seconds": np.mean(dwell or [0]),
        "max_dwell_seconds": max(dwell, default=0),
        "clicks": len(clicks),
        "items": len(set(items)),
        "categories": len(set(categories)),
        "item_category_pairs": len(set(zip(items, categories, strict=True))),
    }
    for name, click in (("first", clicks[0]), ("last", clicks[-1])):
        timestamp = click.timestamp
        phases = {
            "month": (timestamp.month - 1) / 12,
            "day_of_year": (timestamp.day_of_year - 1) / 366,
            "day_of_month": (timestamp.day - 1) / 31,
            "weekday": timestamp.weekday() / 7,
            "hour": timestamp.hour / 24,
            "minute": timestamp.minute / 60,
            "second": timestamp.second / 60,
        }
        for cycle, phase in phases.items():
            row |= {f"{name}_click_{cycle}_{f.__name__}": f(math.tau * phase) for f in (math.cos, math.sin)}
    for kind, codes, top_count in (("item", items, 5), ("category", categories, 3)):
        ranked = [code for code, _ in Counter(codes).most_common()] + [0] * top_count
        row |= {f"top_{kind}_{index + 1}": ranked[index] for index in range(top_count)}
        for rank, code in enumerate(popular[kind], start=1):
            row[f"popular_{kind}_{rank}_clicks"] = codes.count(code)
            row[f"popular_{kind}_{rank}_seconds"] = sum(s for c, s in zip(codes, dwell, strict=False) if c == code)
    counts = Counter(items)
    for min_clicks in range(1, 6):
        frequent_items = [item for item in items if counts[item] >= min_clicks] or [0]
        row |= {
            f"first_item_clicked_{min_clicks}": frequent_items[0],
            f"last_item_clicked_{min_clicks}": frequent_items[-1],
        }
    return row


@pytest.mark.parametrize(("intensity", "percentile"), [("none", None), ("low", 75), ("moderate", 50), ("high", 25)])
def test_features_and_labels_match_reference(database, inputs, training_ids, intensity, percentile):
    clicks = inputs["clicks"].rename(columns={"item_id": "item"})
    for kind in ("item", "category"):
        codes = database.execute("select label, code from mta_cookie_labels where kind = ?", [kind]).fetchall()
        clicks[kind] = clicks[kind].map(dict(codes))
    clicks = clicks[clicks["session_id"].isin(training_ids)].sort_values(["timestamp", "item", "category"])
    clicks["timestamp"] = clicks["timestamp"].dt.tz_localize(TIMEZONE)
    popular = {
        kind: sorted(set(clicks[kind]), key=lambda code, kind=kind: (-(clicks[kind] == code).sum(), code))[:count]
        for kind, count in (("item", 50), ("category", 20))
    }
    gaps = clicks.groupby("session_id")["timestamp"].diff().dt.total_seconds()
    lifetime = np.percentile(gaps[gaps > 0], percentile) if percentile else math.inf
    sessions, buys = {}, {}
    for click in clicks.itertuples():
        sessions.setdefault(click.session_id, []).append(click)
    for buy in inputs["buys"].itertuples():
        buys.setdefault(buy.session_id, []).append(buy.timestamp.tz_localize(TIMEZONE))

    rows = []
    for name, session in sessions.items():
        fragments = split_into_fragments(session, lifetime)
        purchase_indexes = {max(sum(f[0].timestamp <= time for f in fragments) - 1, 0) for time in buys.get(name, [])}
        rows += [
            compute_reference_features(fragment, popular) | {"outcome": i in purchase_indexes}
            for i, fragment in enumerate(fragments)
        ]
    expected = pd.DataFrame(rows)

    actual = load_dataset(database, Cell(0, 1.0, "uniform", intensity), "training", DEFAULT_SETTINGS)
    assert actual.features.shape[1] == 193
    actual_rows = actual.features.assign(outcome=actual.outcomes)[expected.columns]
    np.testing.assert_allclose(sort_rows(actual_rows), sort_rows(expected), atol=1e-4)


def sort_rows(rows):
    values = rows.to_numpy(float)
    return values[np.lexsort(values.round(3).T)]


def test_fragments_are_anchored_on_their_own_first_click(database):
    """Fixed windows from the session's start would end fragments too early, and an inactivity timeout too late."""
    too_long_count, too_early_count, full_lifetime_count = database.sql("""
        select count_if(ended_us - started_us > lifetime_us), count_if(start_gap_us <= lifetime_us),
            count_if(ended_us - started_us = lifetime_us)
        from (
            select *, started_us - lag(started_us) over session as start_gap_us
            from mta_cookie_fragments join mta_cookie_intensities using (intensity)
            window session as (partition by intensity, session_key order by fragment_id)
        )
    """).fetchall()[0]
    assert (too_long_count, too_early_count) == (0, 0)
    assert full_lifetime_count > 0


def assert_datasets_equal(a, b):
    pd.testing.assert_frame_equal(a.features, b.features, check_exact=True)
    np.testing.assert_array_equal(a.outcomes, b.outcomes)


@pytest.mark.parametrize("split", ["training", "validation"])
def test_rate_0_changes_nothing(database, split):
    assert_datasets_equal(
        load_dataset(database, Cell(3, 0.0, "heavy", "high"), split, DEFAULT_SETTINGS),
        load_dataset(database, Cell(0), split, DEFAULT_SETTINGS),
    )


def test_test_set_is_fragmented_only_with_fragment_test_set(database):
    cell = Cell(0, 0.9, "heavy", "high")
    assert_datasets_equal(
        load_dataset(database, cell, "test", DEFAULT_SETTINGS),
        load_dataset(database, Cell(0), "test", DEFAULT_SETTINGS),
    )
    assert len(load_dataset(database, cell, "test", StudySettings.parse({"fragment_test_set": True})).outcomes) > 180


def test_all_fragments_setting_labels_every_fragment(database):
    rows = load_dataset(
        database, Cell(0, 1.0, "light", "high"), "training", StudySettings.parse({"purchase_label": "all_fragments"})
    )
    baseline = load_dataset(database, Cell(0), "training", DEFAULT_SETTINGS)
    assert rows.features["clicks"][rows.outcomes].sum() == baseline.features["clicks"][baseline.outcomes].sum()


@pytest.mark.parametrize(("pattern", "power"), [("light", -1), ("uniform", 0), ("heavy", 1)])
def test_adopters_are_a_weighted_sample_without_replacement(database, pattern, power):
    sessions = database.execute(
        """
        select any_value(clicks) as clicks, avg((0.3 > adopts_above_rate)::int) as adoption
        from mta_cookie_adopters as adopters join mta_cookie_sessions using (session_key)
        where pattern = ? and adopters.split = 'validation' group by session_key order by session_key
        """,
        [pattern],
    ).df()
    assert sessions["adoption"].sum() == pytest.approx(0.3 * 180)
    weights, rng = sessions["clicks"].to_numpy(float) ** power, np.random.default_rng(0)
    draws = [rng.choice(180, 54, replace=False, p=weights / weights.sum()) for _ in range(2000)]
    expected = np.bincount(np.concatenate(draws), minlength=180) / 2000
    errors = (sessions["adoption"] - expected) / np.sqrt(expected * (1 - expected) * (1 / 400 + 1 / 2000))
    assert 0.8 < np.sqrt(np.mean(errors**2)) < 1.2


def test_later_periods_do_not_leak_into_training(database, inputs, training_ids, tmp_path):
    """Later sessions get one new item and category, far more clicks and other dwell times, and all of them buy.

    The rows are also shuffled, in other batches, and numerous enough for DuckDB to use several threads.
    """
    clicks, buys = (rows[rows["session_id"].isin(training_ids)] for rows in inputs.values())
    later_clicks = pd.DataFrame(
        {"session_id": [f"new {i // 800}" for i in range(360 * 800)], "item_id": "a", "category": "a"}
    )
    later_clicks["timestamp"] = cookie_shop.to_timestamp(10**7 + 7 * later_clicks.index)
    changed_inputs = {
        "clicks": pd.concat([clicks, later_clicks]).sample(frac=1, random_state=0, ignore_index=True),
        "buys": pd.concat([buys, later_clicks[buys.columns]], ignore_index=True),
    }
    with build_database(tmp_path, changed_inputs, clicks_per_batch=10**6) as changed_database:
        for cell in (Cell(0), Cell(1, 0.5, "heavy", "moderate"), Cell(2, 0.3, "light", "high")):
            assert_datasets_equal(
                load_dataset(changed_database, cell, "training", DEFAULT_SETTINGS),
                load_dataset(database, cell, "training", DEFAULT_SETTINGS),
            )
