"""The content of a run's report, compared with the run's tables."""

import re
import shutil
import sys
from dataclasses import replace
from importlib import metadata

import numpy as np
import pandas as pd
import pytest

import mta_duck
from mta_duck.config.methods import METHODS, Grain, Method
from mta_duck.report import write_report
from mta_duck.report.page import MAX_TABLE_ROWS
from mta_duck.report.rendering import write_page
from mta_duck.report.run_page import build_run_page
from mta_duck.storage.database import DATABASE_NAME, REPORT_MARKER, open_database
from mta_duck.storage.export import export_tables
from tests.support.databases import execute_sql
from tests.support.reports import (
    USER_ID_PREFIX,
    get_section_blocks,
    load_run_data,
    read_body,
    read_plots,
    read_tag_texts,
)


@pytest.fixture(scope="module")
def run(shop_output):
    return load_run_data(shop_output)


def fetch_rows(output_directory, sql):
    with open_database(output_directory / DATABASE_NAME) as connection:
        return connection.sql(sql).fetchall()


@pytest.fixture(scope="module")
def shapley_run(shop_output, tmp_path_factory):
    """`run` without the rows of hawkes and consensus."""
    directory = tmp_path_factory.mktemp("shapley")
    database = shutil.copy(shop_output / DATABASE_NAME, directory)
    for table in ("attribution", "attribution_variants", "channel_returns", "last_touch_gaps"):
        execute_sql(database, f"delete from mta_{table} where method in ('hawkes', 'consensus')")
    for table in ("channel_evidence", "consensus_models", "effect_durations", "channel_triggers"):
        execute_sql(database, f"delete from mta_{table}")
    return load_run_data(directory)


def replicate_channels(run, factor):
    """Return `run` with `factor` times as many channels in its credit."""
    copies = [run.credit.assign(channel=run.credit["channel"] + f" {index}") for index in range(1, factor)]
    return replace(run, credit=pd.concat([run.credit, *copies]))


def test_full_run_has_every_section_in_order(shop_output):
    assert REPORT_MARKER.encode() in (shop_output / "report.html").read_bytes()[:1024]
    assert read_tag_texts(shop_output / "report.html", "h2") == [
        "Trust and next test",
        "Credit by method",
        "Return on spend",
        "Campaigns",
        "Trend",
        "Paths to conversion",
        "Later effects",
        "Hidden in direct",
        "Data problems",
        "About this run",
    ]


@pytest.mark.parametrize("relative_path", ["runs/channel=all", "method=markov/[a-z]*"])
def test_report_and_export_do_not_depend_on_the_output_path(shop_output, tmp_path, relative_path):
    directory = shutil.copytree(shop_output, tmp_path / relative_path)
    write_report(directory / DATABASE_NAME, directory / "report.html")
    assert (directory / "report.html").read_bytes() == (shop_output / "report.html").read_bytes()
    for file_format in ("parquet", "csv"):
        expected, actual = (
            {file.name: file.read_bytes() for file in export_tables(output_directory, file_format)}
            for output_directory in (shop_output, directory)
        )
        assert actual.keys() == expected.keys()
        assert actual[f"mta_attribution.{file_format}"] == expected[f"mta_attribution.{file_format}"]


def test_report_size_is_bounded_for_2000_channels(shop_output, run, tmp_path):
    plotly_size = metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js").stat().st_size
    assert plotly_size + 50_000 < (shop_output / "report.html").stat().st_size < plotly_size + 150_000
    write_page(build_run_page(replicate_channels(run, 200)), tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size < plotly_size + 400_000


def test_new_method_needs_only_a_registry_entry(shop_output, tmp_path, monkeypatch):
    method = Method("new", "New method", "Its summary.", Grain.COHORT, module="new", lead_priority=1_000)
    monkeypatch.setitem(METHODS, method.name, method)
    database = shutil.copy(shop_output / DATABASE_NAME, tmp_path)
    for table in ("attribution", "attribution_variants", "channel_returns"):
        execute_sql(database, f"update mta_{table} set method = 'new' where method = 'markov'")
    text, figure, tabs, definitions = get_section_blocks(load_run_data(tmp_path), "Credit by method")
    assert "most credit under New method" in text
    assert [name for name, _ in figure.legend] == ["New method", "Consensus", "Shapley", "Hawkes"]
    expected_headings = ["New method", "Consensus", "Hawkes", "Shapley", "Last touch", "First touch"]
    assert tabs.panels["Share"].headings[1:] == expected_headings
    assert definitions.block.entries[0] == ("New method", "Its summary.")


def test_method_table_shows_the_shares_of_mta_attribution(shop_output, run):
    table = get_section_blocks(run, "Credit by method")[2].panels["Share"]
    actual = {
        (row[0].text, heading.lower().replace(" ", "_")): (cell.text, cell.note)
        for row in table.rows
        for heading, cell in zip(table.headings[1:], row[1:], strict=True)
    }
    rows = fetch_rows(shop_output, "select channel, method, share, share_low, share_high from mta_attribution")
    assert actual == {
        (channel, method): (f"{share:.1%}", f"{100 * low:z.1f}\N{EN DASH}{high:.1%}")
        for channel, method, share, low, high in rows
    }


def test_trend_shows_daily_means_including_a_partial_week(shop_output, run):
    traces = get_section_blocks(run, "Trend")[1].panels["Conversions"].plot["data"]
    bar_heights = pd.DataFrame([trace["y"] for trace in traces], columns=pd.to_datetime(traces[0]["x"])).sum()
    daily_conversions = dict(
        fetch_rows(
            shop_output,
            "select date, sum(conversions) from mta_attribution_daily where method = 'consensus' group by 1",
        )
    )
    days = pd.date_range(run.first_date, run.last_date)
    assert len(days) % 7
    expected = pd.Series([daily_conversions.get(day.date(), 0) for day in days], days).resample("7D").mean()
    assert bar_heights.to_dict() == pytest.approx(expected.to_dict(), rel=1e-4)


def test_top_paths_and_flows_match_mta_sessions(shop_output, run):
    journeys = pd.DataFrame(
        fetch_rows(
            shop_output,
            """select list(if(is_unknown, '', channel) order by session_number)[-touches:], conversions
            from mta_sessions join mta_journeys using (user_id, journey_number)
            group by user_id, journey_number, touches, conversions""",
        ),
        columns=["steps", "conversions"],
    )
    paths = journeys.groupby(journeys["steps"].map(tuple))["conversions"]
    totals, rates = paths.sum(), paths.agg(lambda conversions: (conversions > 0).mean())
    names = run.channels["channel"].to_dict() | {0: ""}
    for row in run.top_paths.itertuples():
        steps = tuple(names[channel_id] for channel_id in row.channel_ids)
        assert (row.conversions, row.conversion_rate) == pytest.approx((totals[steps], rates[steps]))
    assert list(run.top_paths["conversions"][:10]) == list(totals.nlargest(10))

    sankey = get_section_blocks(run, "Paths to conversion")[-1].plot["data"][0]
    node_names = [label.rsplit(" ", 1)[0] for label in sankey["node"]["label"]]
    links = zip(*(sankey["link"][key] for key in ("source", "target", "value")), strict=True)
    flows = {(node_names[source], node_names[target]): value for source, target, value in links}
    multi_touch_totals = totals[totals.index.map(len) > 1]
    assert sum(flows.values()) == multi_touch_totals.sum()
    assert flows["Paid Social", "Email"] == sum(
        total for steps, total in multi_touch_totals.items() if (steps[0], steps[-1]) == ("Paid Social", "Email")
    )


def test_report_contains_no_user_id_or_directory_name(special_names_output):
    assert any(
        USER_ID_PREFIX in (example or "")
        for (example,) in fetch_rows(special_names_output, "select example from mta_diagnostics")
    )
    text = (special_names_output / "report.html").read_text(encoding="utf-8")
    assert "events.csv: " in text
    assert USER_ID_PREFIX not in text
    assert special_names_output.parent.name not in read_body(special_names_output / "report.html")


def test_returns_without_revenue_show_cost_per_conversion(run):
    text, figure, table, _ = get_section_blocks(replace(run, credit=run.credit.assign(revenue=0.0)), "Return on spend")
    assert "Email has the cheapest conversions" in text
    assert figure.title == "Cost per conversion"
    assert "ROAS" not in table.headings


def test_tables_are_truncated_and_report_the_omitted_row_count(run):
    _, figure, tabs, _ = get_section_blocks(replicate_channels(run, 31), "Credit by method")
    assert "12 largest of 310" in figure.caption
    assert (len(tabs.panels["Share"].rows), tabs.panels["Share"].omitted_row_count) == (
        MAX_TABLE_ROWS,
        310 - MAX_TABLE_ROWS,
    )


def test_summary_names_the_verdicts_of_mta_channel_evidence(shop_output, run):
    verdicts = dict(
        fetch_rows(shop_output, "select channel, verdict from mta_channel_evidence where verdict is not null")
    )
    cards = build_run_page(run).summary[1].cards
    assert {name: f"{card.variant}_rated" for card in cards for name, *_ in card.entries} == verdicts


def test_run_without_consensus_claims_only_a_difference_from_shapley(shapley_run):
    page = build_run_page(shapley_run)
    over_rated, under_rated = page.headline.split("under-rates")
    assert over_rated.startswith("Against Shapley alone") and "Retargeting" in over_rated
    assert "Paid Social" in under_rated
    assert not {"Trust and next test", "Later effects"} & {section.heading for section in page.sections}
    returns = get_section_blocks(shapley_run, "Return on spend")[0]
    assert "Add consensus" in returns
    assert "highest return" not in returns and "falls short" not in returns


def test_default_report_does_not_import_statsmodels(shop_output, tmp_path, monkeypatch):
    for module in ("statsmodels", "statsmodels.stats.multitest"):
        monkeypatch.setitem(sys.modules, module, None)
    write_report(shop_output / DATABASE_NAME, tmp_path / "report.html")
    assert read_tag_texts(tmp_path / "report.html", "h1")[0].startswith("Last touch")


def add_warning(run, check_name):
    warning = pd.DataFrame([{"check_name": check_name, "severity": "warning", "advice": "Advice."}])
    return replace(run, diagnostics=pd.concat([run.diagnostics, warning]))


def make_mostly_unattributed(run):
    credit = run.credit.assign(share=0.4 * run.credit["share"])
    unattributed = credit.drop_duplicates("method").assign(channel="(unattributed)", share=0.6)
    return replace(run, credit=pd.concat([credit, unattributed]))


@pytest.mark.parametrize(
    ("modify_run", "headline"),
    [
        (lambda run: add_warning(run, "weak_signal"), "barely predict"),
        (lambda run: replace(run, conversions=99), "too few conversions"),
        (make_mostly_unattributed, "cannot be traced"),
    ],
)
def test_unreliable_credit_has_no_verdict_and_no_ranking_of_returns(run, modify_run, headline):
    page = build_run_page(modify_run(run))
    assert headline in page.headline
    assert len(page.summary) == 1
    returns = get_section_blocks(modify_run(run), "Return on spend")[0]
    assert "do not rank" in returns
    assert "highest return" not in returns


def test_run_without_intervals_has_no_verdict(run):
    page = build_run_page(replace(run, credit=run.credit.assign(share_low=np.nan, share_high=np.nan)))
    assert "no verdict" in page.headline
    assert "no intervals" in page.summary[0]


@pytest.mark.parametrize(("margin", "headline"), [(0.0001, "agree on every channel"), (0.2, "No channel is clearly")])
def test_headline_distinguishes_negligible_from_inconclusive_gaps(shapley_run, margin, headline):
    gaps = shapley_run.gaps.assign(gap=0.0, gap_low=-margin, gap_high=margin)
    assert headline in build_run_page(replace(shapley_run, gaps=gaps)).headline


PREDICTIVE_PATHS = [("a > b", 300, 700), ("a", 280, 720), ("b", 20, 980), ("b > c", 30, 970), ("c", 10, 990)]
VERDICT_SETTINGS = {"methods": ["last_touch", "shapley"], "bootstrap": 20}


@pytest.mark.parametrize(
    ("rows", "settings", "headline", "phrase"),
    [
        ([*PREDICTIVE_PATHS, ("", 10, 1990)], VERDICT_SETTINGS, "over-rates b", "would have happened anyway"),
        ([*PREDICTIVE_PATHS, ("", 200, 0)], VERDICT_SETTINGS, "over-rates b", "24% of conversions have no touch"),
        (PREDICTIVE_PATHS, {"methods": ["markov"], "bootstrap": 0}, "no verdict", "most credit under Markov"),
        ([("a > b", 300, 0), ("b", 20, 0)], {"methods": ["shapley"]}, "did not convert", "Shapley skipped"),
        ([("a", 300, 700), ("a > a", 200, 100)], VERDICT_SETTINGS, "only one channel", "100.0%"),
        ([("a > b", 0, 10), ("b", 0, 5)], VERDICT_SETTINGS, "no conversions", "No conversions"),
    ],
)
def test_minimal_path_table_has_the_expected_headline_and_sections(tmp_path, rows, settings, headline, phrase):
    paths = pd.DataFrame(rows, columns=["path", "total_conversions", "total_null"])
    mta_duck.run(paths=paths, out=tmp_path, settings=settings)
    report = tmp_path / "report.html"
    assert headline in read_tag_texts(report, "h1")[0]
    assert phrase in read_body(report)
    assert not {"Return on spend", "Campaigns", "Trend", "Hidden in direct"} & set(read_tag_texts(report, "h2"))
    assert not re.search(r"\b(nan|NaN|inf|Infinity)\b", read_body(report))
    has_credit = "Credit by method" in read_tag_texts(report, "h2")
    assert {bool(plot["data"]) for plot in read_plots(report)} == ({True} if has_credit else set())


def test_channelattribution_data_has_no_verdict(reference, tmp_path):
    mta_duck.run(paths=reference / "data/channelattribution/Data.csv", out=tmp_path, settings=VERDICT_SETTINGS)
    assert "barely predict" in read_tag_texts(tmp_path / "report.html", "h1")[0]
