"""The report of the attribution study."""

import pandas as pd

from mta_duck.domain.findings import Chart, Findings, Section

_PSEUDO_CHANNELS = ("(unattributed)", "(baseline)")
_MIN_REPORTED_CHANGE = 0.0005  # the smallest share that is not 0.0% when rounded


def build_findings(shares: pd.DataFrame, reach: pd.DataFrame) -> Findings:
    by_method = shares.groupby(["lifetime_days", "method"], as_index=False).agg(
        misallocated=("change", lambda change: change.abs().sum() / 2),
        conversions_recorded=("conversions_recorded", "sum"),
        conversions_erased=("conversions_erased", "sum"),
    )
    labelled_shares = shares.assign(lifetime=shares["lifetime_days"].map(_format_days))
    sections = [
        _build_overview_section(labelled_shares),
        Section(
            "Credit that moves",
            "The share of all credit that lands on another channel than with the ids as recorded.",
            by_method[["lifetime_days", "method", "misallocated"]],
            Chart(
                "bars",
                "method",
                "misallocated",
                "lifetime",
                data=by_method.assign(lifetime=by_method["lifetime_days"].map(_format_days)),
            ),
            ["misallocated"],
        ),
        Section(
            "Cookies for each user",
            "How many visitors one user seems to be, and the share of users who seem to be more than one.",
            reach,
            percent_columns=["split_user_share"],
        ),
        *(_build_method_section(str(method), rows) for method, rows in labelled_shares.groupby("method")),
    ]
    tables = {"shares": shares, "misallocation": by_method, "reach": reach}
    stored_tables = {f"mta_study_cookie_{name}": table for name, table in tables.items()}
    return Findings(
        "What cookie deletion does to attribution", _format_answer(shares, by_method), sections, stored_tables
    )


def _format_answer(shares: pd.DataFrame, by_method: pd.DataFrame) -> str:
    min_lifetime_days = shares["lifetime_days"].min()
    misallocated = by_method[by_method["lifetime_days"] == min_lifetime_days].set_index("method")["misallocated"]
    prefix = f"With cookies that last {_format_days(min_lifetime_days)}"
    if misallocated.max() < _MIN_REPORTED_CHANGE:
        return f"{prefix}, no channel's share moves noticeably under any method."
    rows = shares[shares["lifetime_days"] == min_lifetime_days]
    change = (rows.groupby("channel")["change"].sum() / len(misallocated)).sort_values(kind="stable")
    channels = change.drop(list(_PSEUDO_CHANNELS), errors="ignore")
    groups = {
        "look worse than they are": channels[channels <= -_MIN_REPORTED_CHANGE],
        "look better": channels[channels >= _MIN_REPORTED_CHANGE][::-1],
    }
    sentences = [f"{prefix}, up to {misallocated.max():.1%} of all credit moves ({misallocated.idxmax()})."]
    for direction, group in groups.items():
        if len(group):
            channel_list = ", ".join(
                f"{channel} ({100 * share_change:+.1f} points)" for channel, share_change in group.head(3).items()
            )
            sentences.append(f"Channels that {direction}, on average over the methods: {channel_list}.")
    if (unattributed_change := change.get(_PSEUDO_CHANNELS[0], 0)) >= _MIN_REPORTED_CHANGE:
        sentences.append(f"A further {unattributed_change:.1%} of conversions can no longer be tied to any touch.")
    return " ".join(sentences)


def _build_overview_section(shares: pd.DataFrame) -> Section:
    method_count, lifetimes = shares["method"].nunique(), list(shares["lifetime"].unique())
    method_counts = shares.groupby("lifetime")["method"].nunique()
    table = (
        shares.pivot_table("change", "channel", "lifetime", "sum", fill_value=0)[lifetimes] / method_counts[lifetimes]
    )
    recorded = shares.groupby(["channel", "method"])["share_recorded"].first().groupby("channel").sum() / method_count
    table.insert(0, "share_recorded", recorded)
    table = table.sort_values(lifetimes[0], kind="stable").rename_axis(columns=None).reset_index()
    chart_data = table.melt("channel", lifetimes, "lifetime", "change")
    text = (
        "Each channel's share of conversions with the ids as recorded, and the points that it gains or loses with each "
        "cookie lifetime, on average over the methods. A loss means that the channel looks worse than it is."
    )
    chart = Chart("bars", "channel", "change", "lifetime", data=chart_data)
    return Section("Change in share", text, table, chart, ["share_recorded", "change", *lifetimes])


def _build_method_section(method: str, shares: pd.DataFrame) -> Section:
    percent_columns = ["share_recorded", "share_erased", "change", "relative_change"]
    table = shares.sort_values(["lifetime_days", "change"], kind="stable")[["lifetime", "channel", *percent_columns]]
    return Section(f"Shares under {method}", "", table, Chart("bars", "channel", "change", "lifetime"), percent_columns)


def _format_days(days: float) -> str:
    return "1 day" if days == 1 else f"{days:.10g} days"
