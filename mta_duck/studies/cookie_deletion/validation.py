"""Reject clicks and buys on which the experiment is undefined, and report anomalies in the others."""

from collections.abc import Mapping

import pandas as pd

from mta_duck.domain.diagnostics import Diagnostic
from mta_duck.errors import InputError
from mta_duck.inputs import PreparedInput
from mta_duck.studies.cookie_deletion.settings import StudySettings

_SECONDS_PER_HOUR = 3600


def validate_sessions(tables: Mapping[str, pd.DataFrame], inputs: Mapping[str, PreparedInput]) -> None:
    summary, clicks_label, buys_label = tables["summary"].iloc[0], inputs["clicks"].label, inputs["buys"].label
    if not summary["sessions"]:
        raise InputError(f"{clicks_label} has no row in which both session_id and item_id are set.")
    if not summary["buys"]:
        raise InputError(
            f"No session in {buys_label} has a click in {clicks_label}. Check that their session_id values match."
        )
    for split in tables["splits"].itertuples():
        if split.buying_sessions in (0, split.sessions):
            raise InputError(
                f"In the {split.split} period of {clicks_label}, {split.buying_sessions:,} of {split.sessions:,} "
                "sessions buy. Each period needs buying and non-buying sessions: pass more clicks, and a "
                f"{buys_label} that covers all their dates."
            )
    if tables["fragmentation"].empty:
        raise InputError(
            f"No session in the training period of {clicks_label} has clicks at two different times, so no "
            "session can be fragmented. Check the session_id and timestamp columns."
        )


def validate_clocks(summary: pd.Series, inputs: Mapping[str, PreparedInput], settings: StudySettings) -> None:
    """Reject an offset between the two inputs' clocks, which would silently label the wrong fragments."""
    lag_seconds = summary["median_seconds_to_buy"]
    has_clock_offset = lag_seconds > _SECONDS_PER_HOUR or summary["buys_before_first_click"] > summary["buys"] / 2
    if has_clock_offset and settings.click_clock_shift_seconds is None:
        shift_seconds = round(lag_seconds / _SECONDS_PER_HOUR) * _SECONDS_PER_HOUR or round(lag_seconds)
        raise InputError(
            f"The median buy in {inputs['buys'].label} is {abs(lag_seconds):,.0f} s "
            f"{'after' if lag_seconds > 0 else 'before'} its session's last click in {inputs['clicks'].label}, so "
            f"their clocks seem to differ. Add --set click_clock_shift_seconds={shift_seconds} to shift the clicks, "
            "or =0 if the timestamps are correct."
        )


def collect_diagnostics(summary: pd.Series, inputs: Mapping[str, PreparedInput]) -> list[Diagnostic]:
    study_diagnostics = [
        Diagnostic(
            "incomplete_clicks",
            "warning",
            "Clicks without a session or an item were excluded.",
            inputs["clicks"].rows - summary["clicks"],
        ),
        Diagnostic(
            "buys_without_clicks",
            "warning",
            "Buys whose session has no click were excluded.",
            summary["buys_without_clicks"],
        ),
        Diagnostic(
            "buys_before_first_click",
            "warning",
            "Buys before their session's first click label its first fragment. If there are many, check the clocks.",
            summary["buys_before_first_click"],
        ),
        Diagnostic(
            "buys_long_after_clicks",
            "warning",
            "The median buy comes this many seconds after its session's last click. Check click_clock_shift_seconds.",
            summary["median_seconds_to_buy"] if summary["median_seconds_to_buy"] > _SECONDS_PER_HOUR else 0,
        ),
        Diagnostic(
            "one_click_sessions",
            "info",
            "Sessions of one click are kept and may adopt, but have no dwell time and cannot be split.",
            summary["one_click_sessions"],
        ),
        Diagnostic(
            "sessions_clicking_after_buying",
            "info",
            "These sessions click after a buy. Those clicks are in the features, which inflates every score.",
            summary["sessions_clicking_after_buying"],
        ),
    ]
    input_diagnostics = [diagnostic for prepared in inputs.values() for diagnostic in prepared.diagnostics]
    return input_diagnostics + [diagnostic for diagnostic in study_diagnostics if diagnostic.count]
