"""Fragments and their features in vectorised pandas: the baseline of `benchmarks.cookie_features`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

_CYCLES = {
    "month": ("month", 1, 12),
    "day_of_year": ("day_of_year", 1, 366),
    "day_of_month": ("day", 1, 31),
    "weekday": ("day_of_week", 0, 7),
    "hour": ("hour", 0, 24),
    "minute": ("minute", 0, 60),
    "second": ("second", 0, 60),
}


def compute_features_by_intensity(
    clicks_file: Path, buys_file: Path
) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Yield, for each intensity, a row for each fragment and the entries of the sparse matrix."""
    clicks = _read_clicks(clicks_file, buys_file)
    end_times = clicks.groupby("session")["time"].max()
    training = clicks[clicks["session"].map(end_times <= np.quantile(end_times, 0.6, method="inverted_cdf"))]
    popular = {
        "item": _rank_most_popular(training["item"], 50),
        "category": _rank_most_popular(training["category"], 20),
    }
    quartiles = training.loc[training["gap"] > 0, "gap"].quantile([0.75, 0.5, 0.25]).round()
    for intensity, lifetime in zip(["none", "low", "moderate", "high"], [np.inf, *quartiles], strict=True):
        yield intensity, *_compute_features(clicks.assign(fragment=_assign_fragment_ids(clicks, lifetime)), popular)


def _read_clicks(clicks_file: Path, buys_file: Path) -> pd.DataFrame:
    raw, buys = pd.read_parquet(clicks_file), pd.read_parquet(buys_file)
    sessions, ids = pd.factorize(raw["session_id"])
    clicks = pd.DataFrame({"session": sessions, "time": raw["timestamp"].astype("datetime64[us]").astype("int64")})
    for kind, get_code_column in (("item", "item_id"), ("category", "category")):
        codes, labels = pd.factorize(raw[get_code_column])
        first_clicks = pd.DataFrame({"time": clicks["time"].groupby(codes).min(), "label": labels.astype(str)})
        clicks[kind] = first_clicks.sort_values(["time", "label"]).index.argsort().astype("int32")[codes] + 1
    clicks = clicks.sort_values(["session", "time", "item", "category"], ignore_index=True)
    clicks["gap"] = clicks["time"].diff().where(clicks["session"].diff() == 0)
    clicks["click_index"] = clicks.index

    keyed_buys = pd.DataFrame(
        {
            "session": ids.get_indexer(buys["session_id"]),
            "time": buys["timestamp"].astype("datetime64[us]").astype("int64"),
        }
    )
    candidates = clicks[clicks["session"].isin(keyed_buys["session"])].sort_values("time", kind="stable")
    positions = pd.merge_asof(keyed_buys.sort_values("time"), candidates, on="time", by="session")["click_index"]
    return clicks.assign(has_purchase=clicks["click_index"].isin(positions))


def _rank_most_popular(codes: pd.Series, count: int) -> pd.Series:
    top = codes.value_counts().sort_index().nlargest(count).index
    return pd.Series(np.arange(1, len(top) + 1), top)


def _assign_fragment_ids(clicks: pd.DataFrame, lifetime: float) -> pd.Series:
    """Each iteration finds the next cookie of every segment that has unassigned clicks."""
    is_start = ~(clicks["gap"] <= lifetime)
    remaining = clicks[["time"]].assign(segment=is_start.cumsum())
    while len(remaining):
        remaining = remaining[remaining["time"] - remaining.groupby("segment")["time"].transform("first") > lifetime]
        is_start[remaining.index[remaining["segment"].diff() != 0]] = True
    return is_start.cumsum() - 1


def _compute_features(clicks: pd.DataFrame, popular: dict[str, pd.Series]) -> tuple[pd.DataFrame, pd.DataFrame]:
    clicks["seconds"] = (clicks["gap"].shift(-1) / 1e6).where(clicks["fragment"].diff(-1) == 0, 0)
    rows = clicks.groupby("fragment").agg(
        started=("time", "first"),
        ended=("time", "last"),
        total_dwell_seconds=("seconds", "sum"),
        max_dwell_seconds=("seconds", "max"),
        clicks=("time", "size"),
        has_purchase=("has_purchase", "any"),
    )
    columns = {
        "mean_dwell_seconds": rows["total_dwell_seconds"] / (rows["clicks"] - 1).clip(lower=1),
        "item_category_pairs": clicks.drop_duplicates(["fragment", "item", "category"]).groupby("fragment").size(),
        **_encode_cyclic_time(rows.pop("started"), "first_click"),
        **_encode_cyclic_time(rows.pop("ended"), "last_click"),
    }

    def get_code_column(selected: pd.DataFrame, kind: str) -> pd.Series:
        return selected.set_index("fragment")[kind].reindex(rows.index, fill_value=0)

    entries = []
    for kind, plural, top in (("item", "items", 5), ("category", "categories", 3)):
        click_counts = clicks.groupby(["fragment", kind], sort=False, as_index=False).agg(
            clicks=("click_index", "size"), last=("click_index", "last"), seconds=("seconds", "sum")
        )
        columns[plural] = click_counts.groupby("fragment").size()
        ranked = click_counts.sort_values(["fragment", "clicks"], ascending=[True, False], kind="stable")
        positions = ranked.groupby("fragment").cumcount()
        columns |= {
            f"top_{kind}_{position + 1}": get_code_column(ranked[positions == position], kind)
            for position in range(top)
        }
        for min_clicks in range(1, 6) if kind == "item" else ():
            frequent = click_counts[click_counts["clicks"] >= min_clicks]
            columns[f"first_item_clicked_{min_clicks}"] = get_code_column(frequent.drop_duplicates("fragment"), kind)
            columns[f"last_item_clicked_{min_clicks}"] = get_code_column(
                frequent.loc[frequent.groupby("fragment")["last"].idxmax()], kind
            )
        popular_counts = click_counts.assign(rank=click_counts[kind].map(popular[kind])).dropna()
        entries.append(popular_counts[["fragment", "rank", "clicks", "seconds"]])
    return pd.concat([rows, pd.DataFrame(columns)], axis=1), pd.concat(entries)


def _encode_cyclic_time(micros: pd.Series, prefix: str) -> dict[str, pd.Series]:
    timestamps, columns = micros.astype("datetime64[us]").dt, {}
    for name, (date_part, first_value, period) in _CYCLES.items():
        angle = (getattr(timestamps, date_part) - first_value).astype("float32") * np.float32(2 * np.pi / period)
        columns |= {f"{prefix}_{name}_cos": np.cos(angle), f"{prefix}_{name}_sin": np.sin(angle)}
    return columns
