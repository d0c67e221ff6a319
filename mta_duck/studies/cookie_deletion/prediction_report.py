"""The report of the prediction study."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import pandas as pd

from mta_duck.domain.findings import Chart, Findings, Section
from mta_duck.studies.cookie_deletion.effects import FACTORS

_METRIC_LABELS = {"f1": "F1", "auc": "AUC", "precision": "precision", "recall": "recall"}
_CHANGE_COLUMNS = ("change", "low", "high")

type Tables = Mapping[str, pd.DataFrame]


def build_findings(tables: Tables) -> Findings:
    effects = tables["effects"]
    sections = [
        _build_overview_section(effects),
        *_build_diagnostic_sections(tables["diagnostics"]),
        *_build_main_effect_sections(effects),
        *_build_interaction_sections(effects),
        *_build_model_sections(tables),
        *_build_data_sections(tables),
    ]
    stored_tables = {f"mta_study_cookie_{name}": table for name, table in tables.items()}
    return Findings("What cookie deletion costs purchase prediction", _format_answer(tables), sections, stored_tables)


def _format_answer(tables: Tables) -> str:
    baseline = tables["baseline"].set_index("metric")["score"]
    at_max_rate = _select_effect(tables["effects"], "rate").iloc[-1]
    interval = (
        f" (95% interval over seeds: {at_max_rate.low:+.1%} to {at_max_rate.high:+.1%})"
        if pd.notna(at_max_rate.low)
        else ""
    )
    worst = _select_effect(tables["effects"], *FACTORS).sort_values("change", kind="stable").iloc[0]
    warnings = tables["diagnostics"].query("severity == 'warning'")
    warning_list = ", ".join(
        f"{check.replace('_', ' ')} ({count:,.0f})"
        for check, count in zip(warnings["check"], warnings["count"].fillna(1), strict=True)
    )
    buyer_count = tables["splits"].set_index("split").loc["test", "buying_sessions"]
    return (
        f"On whole sessions the model has F1 {baseline['f1']:.3f} and AUC {baseline['auc']:.3f}. When "
        f"{at_max_rate.rate:.0%} of sessions erase their cookies, F1 changes by {at_max_rate.change:+.1%}{interval}. "
        f"The worst setting is {worst.rate:.0%} {worst.pattern} adoption at {worst.intensity} intensity: "
        f"{worst.change:+.1%}. All scores rest on the test period's {buyer_count:,} buying sessions, whose sampling "
        "error the intervals leave out."
        + (f" The report explains these warnings: {warning_list}." if warning_list else "")
    )


def _select_effect(effects: pd.DataFrame, *factors: str, metric: str | None = "f1") -> pd.DataFrame:
    rows = effects[effects["effect"] == " x ".join(factors)]
    if metric:
        return rows.loc[rows["metric"] == metric, [*factors, *_CHANGE_COLUMNS]].reset_index(drop=True)
    return rows[["metric", *factors, *_CHANGE_COLUMNS]].replace({"metric": _METRIC_LABELS}).reset_index(drop=True)


def _build_overview_section(effects: pd.DataFrame) -> Section:
    rows = pd.concat(_select_effect(effects, factor, metric=None).assign(factor=factor) for factor in FACTORS)
    rows["level"] = rows["pattern"].fillna(rows["intensity"]).fillna(rows["rate"].map(lambda rate: f"{100 * rate:g}%"))
    metric_labels = list(_METRIC_LABELS.values())
    table = rows.pivot_table("change", ["factor", "level"], "metric", sort=False)[metric_labels].rename_axis(
        columns=None
    )
    text = (
        "The relative change in each test score against whole sessions, averaged over the other factors and the seeds."
    )
    return Section("Main effects", text, table.reset_index(), percent_columns=metric_labels)


def _build_diagnostic_sections(diagnostics: pd.DataFrame) -> Iterator[Section]:
    if len(diagnostics):
        yield Section(
            "Checks on the input",
            "Rows that were excluded, or that may bias the result.",
            diagnostics.dropna(axis=1, how="all"),
        )


def _build_main_effect_sections(effects: pd.DataFrame) -> Iterator[Section]:
    texts = {
        "rate": "The share of sessions that use an eraser.",
        "pattern": "Who adopts: sessions with few clicks (light), all alike (uniform), or those with many (heavy).",
        "intensity": "How soon a cookie is erased: high intensity is the shortest life.",
    }
    for factor, text in texts.items():
        table = _select_effect(effects, factor, metric=None)
        yield _build_change_section(f"By {factor}", f"{text} Intervals are 95%, over seeds.", table, factor, "metric")


def _build_interaction_sections(effects: pd.DataFrame) -> Iterator[Section]:
    for first_factor, second_factor in combinations(FACTORS, 2):
        text = "The relative change in F1, averaged over the third factor."
        yield _build_change_section(
            f"F1 by {first_factor} and {second_factor}",
            text,
            _select_effect(effects, first_factor, second_factor),
            first_factor,
            second_factor,
        )
    for metric, name in _METRIC_LABELS.items():
        table = _select_effect(effects, *FACTORS, metric=metric)
        table.insert(0, "setting", table.pop("pattern") + " adoption, " + table.pop("intensity") + " intensity")
        text = f"The relative change in {name}, averaged over seeds only."
        yield _build_change_section(f"Every setting: {name}", text, table, "rate", "setting")


def _build_change_section(heading: str, text: str, table: pd.DataFrame, x: str, series: str) -> Section:
    chart = Chart("lines" if x == "rate" else "dots", x, "change", series, "low", "high", reference=0)
    return Section(heading, text, table, chart, [column for column in ("rate", *_CHANGE_COLUMNS) if column in table])


def _build_model_sections(tables: Tables) -> Iterator[Section]:
    regression = tables["regression"]
    yield Section(
        "Regression",
        "Least squares of the percentage decrease in F1 on the factors. A rate runs from 0 to 1, and the other terms "
        "compare with the lowest intensity and the lightest pattern. Low and high are a 95% interval over seeds.",
        regression[regression["metric"] == "f1"].drop(columns="metric"),
        Chart("dots", "term", "coefficient", low="low", high="high"),
    )
    yield Section(
        "Baseline",
        "Test scores after training on whole sessions.",
        tables["baseline"].replace({"metric": _METRIC_LABELS}),
    )
    yield Section(
        "What the baseline relies on",
        "The ten features that move its predictions most. All features' importances add up to 100.",
        tables["importances"].head(10),
        Chart("bars", "feature", "importance", low="low", high="high"),
    )


def _build_data_sections(tables: Tables) -> Iterator[Section]:
    yield Section(
        "What the eraser does",
        "A cookie's life at each intensity, and what becomes of the sessions if all of them adopt.",
        tables["fragmentation"],
        percent_columns=["one_click_share"],
    )
    total_columns = [
        "clicks",
        "sessions",
        "buying_share",
        "clicks_per_session",
        "items_clicked",
        "buys",
        "items_bought",
    ]
    yield Section(
        "The data",
        "Buys count only if their session has clicks.",
        tables["summary"][total_columns],
        percent_columns=["buying_share"],
    )
    yield Section("Periods", "Sessions are split 60/20/20 by the time of their last click.", tables["splits"])
    for measure in ("clicks", "buys"):
        yield Section(f"{measure.title()} by day", "", chart=Chart("lines", "date", measure, data=tables["days"]))
    if len(tables["categories"]) > 1:
        chart = Chart("bars", "category", "clicks", data=tables["categories"].head(20))
        yield Section("Categories", "The 20 with the most clicks.", chart=chart)

    lengths = tables["session_lengths"].set_index("clicks")
    sessions = lengths[["buying_sessions", "other_sessions"]]
    shares = (sessions / sessions.sum()).reset_index().melt("clicks", var_name="kind", value_name="share")
    chart = Chart("lines", "clicks", "share", "kind", data=shares)
    yield Section(
        "Clicks in a session",
        "The last point holds all sessions of 20 or more.",
        chart=chart,
        percent_columns=["share"],
    )
    dwell_times = (
        lengths.drop(columns=sessions.columns)
        .dropna()
        .reset_index()
        .melt("clicks", var_name="kind", value_name="seconds")
    )
    chart = Chart("lines", "clicks", "seconds", "kind", data=dwell_times)
    yield Section("Dwell time", "The time from a click to the next, by the clicks in the session.", chart=chart)
