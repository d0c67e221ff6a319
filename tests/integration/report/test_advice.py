"""The advice of the report and the terminal, on a run whose evidence, returns and tests are planted."""

import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from mta_duck.cli.run_summary import print_run_summary
from mta_duck.report.page import MAX_TABLE_ROWS
from mta_duck.report.rendering import write_page
from mta_duck.report.run_page import build_run_page
from mta_duck.storage.database import DATABASE_NAME
from tests.support.databases import execute_sql
from tests.support.evidence import build_evidence, build_experiment_results
from tests.support.reports import get_section_blocks, load_run_data, read_body

SHOP_CHANNELS = {"Brand": "Retargeting", "Video": "Paid Video", "New": "Affiliates"}


@pytest.fixture(scope="module")
def run(shop_output):
    """Retargeting and Affiliates are not judgeable, and Paid Search and Paid Social have no row."""
    evidence = build_evidence().rename(SHOP_CHANNELS)
    return replace(load_run_data(shop_output), evidence=evidence, experiments=build_experiment_results())


def get_cell_texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_summary_names_only_channels_with_a_verdict(run):
    page = build_run_page(run)
    assert page.headline == "Last touch over-rates Display, and under-rates Email"
    _, _, card_group, figure, gaps = page.summary
    unjudged_card, test_card = card_group.cards
    assert [entry[:2] for entry in unjudged_card.entries] == [
        ("Retargeting", "Mostly follows other visits"),
        ("Affiliates", "Launched too recently"),
    ]
    assert test_card.entries == [
        (
            "Retargeting",
            "5,000 of spend at risk",
            "Its credit is too small to confirm soon: holding out 50% of its users would take 200 days",
        ),
        ("Paid Video", "Quicker to test", "Hold out 25% of its users (about 1,200) for 28 days"),
    ]
    verdicts = {channel: verdict for channel, verdict, *_ in get_cell_texts(gaps.block)}
    assert verdicts["Paid Video"] == "No clear gap"
    assert verdicts["Retargeting"] == verdicts["Paid Social"] == verdicts["Direct"] == "Not judged"
    assert "disagreement between models" in figure.caption and "95%" not in figure.caption


def test_verdict_does_not_need_last_touch_among_the_methods(run):
    page = build_run_page(replace(run, gaps=run.gaps[:0]))
    assert page.headline == "Last touch over-rates Display, and under-rates Email"
    assert page.summary[1].cards[0].entries[0][:2] == ("Display", "")


@pytest.mark.parametrize(
    ("columns", "headline"),
    [({"verdict": None}, "No channel is clearly"), ({"is_judgeable": False}, "No channel can be judged")],
)
def test_evidence_without_verdicts_names_no_channel(run, columns, headline):
    assert build_run_page(replace(run, evidence=run.evidence.assign(**columns))).headline.startswith(headline)


def test_returns_advise_only_on_judgeable_channels(run):
    planted_roas = {"Retargeting": 50, "Paid Search": 40, "Email": 5, "Display": 0.5, "Affiliates": 0.1}
    roas = run.returns["channel"].map(planted_roas).fillna(2)
    returns = run.returns.assign(roas=roas, roas_low=0.8 * roas, roas_high=1.2 * roas)
    text, figure, table, _ = get_section_blocks(replace(run, returns=returns), "Return on spend")
    assert "Email has the highest return, 5.00" in text
    assert "falls short of spend for Display, even" in text
    assert "Not judged: Retargeting (mostly follows other visits); Affiliates (launched too recently)." in text
    assert [label.split()[0].split("<")[0] for label in figure.plot["layout"]["yaxis"]["ticktext"][-2:]] == [
        "Retargeting",
        "Affiliates",
    ]
    evidence_titles = {channel: title for channel, title, *_ in get_cell_texts(table)}
    assert (evidence_titles["Email"], evidence_titles["Retargeting"]) == ("Lift-tested", "Not judged")


def test_trust_table_lists_the_tests_in_order_with_their_holdouts(run):
    text, table, _ = get_section_blocks(run, "Trust and next test")
    assert text.startswith("Next lift test: Retargeting")
    assert [[channel, title, *holdout] for channel, title, _, *holdout in get_cell_texts(table)] == [
        ["Retargeting", "Not judged", "5,000", "50%", "200"],
        ["Paid Video", "Models disagree", "800", "25%", "28"],
        ["Affiliates", "Not judged", "300", "\N{EN DASH}", "\N{EN DASH}"],
        ["Display", "Models agree", "200", "12%", "28"],
        ["Email", "Lift-tested", "0", "12%", "28"],
    ]


def test_trust_table_of_many_channels_without_spend_or_users_is_truncated(run):
    evidence = pd.concat([run.evidence.add_suffix(f" {index}", axis=0) for index in range(60)])
    evidence = evidence.assign(spend_at_risk=float("nan"), holdout_days=float("nan"))
    _, table, _ = get_section_blocks(replace(run, evidence=evidence, inputs={}), "Trust and next test")
    assert table.headings == ["Channel", "Evidence", "Consensus share"]
    assert (len(table.rows), table.omitted_row_count) == (MAX_TABLE_ROWS, 300 - MAX_TABLE_ROWS)
    assert "cannot size a holdout" in table.caption


def test_lift_tests_score_consensus_before_its_calibration(run):
    text, tests, scores = get_section_blocks(run, "Lift tests")
    assert "1 of 3 methods is consistent with every test. Hawkes came nearest, and Last touch was furthest" in text
    assert get_cell_texts(tests)[0] == ["1. Email", "Incremental conversions", "100", "50", "130", "101"]
    assert get_cell_texts(scores) == [
        ["Hawkes", "95", "110", "2 of 2", "0.8"],
        ["Consensus", "130", "110", "1 of 2", "2.0"],
        ["Last touch", "50", "170", "0 of 2", "6.0"],
    ]


def plant_effects(run, channel):
    durations = pd.DataFrame(
        {"median_days": [1, 6, None], "p90_days": [3, 20, None], "visits_per_touch": [0.9, 0.3, 0]},
        [channel, "Email", "Display"],
    )
    triggers = pd.DataFrame(
        [(channel, "Email", 0.5), ("Email", "Email", 0.2), ("Email", "Direct", 0.1), ("Display", "Email", 0.0)],
        columns=["from_channel", "to_channel", "visits_per_touch"],
    )
    return replace(run, effect_durations=durations, channel_triggers=triggers)


def test_later_effects_show_durations_and_other_triggered_channels(run):
    text, table = get_section_blocks(plant_effects(run, "Retargeting"), "Later effects")
    assert "within 1 to 6 days" in text and "100 touches of Email lead to 10 visits through Direct" in text
    assert get_cell_texts(table) == [
        ["Retargeting (not judged)", "1.0", "3.0", "90", "Email (50)"],
        ["Email", "6.0", "20.0", "30", "Direct (10)"],
        ["Display", "\N{EN DASH}", "\N{EN DASH}", "0", "\N{EN DASH}"],
    ]


def test_channel_names_in_the_advice_are_escaped(run, tmp_path):
    name = "<i>x</i>"
    evidence, experiments = run.evidence.rename({"Retargeting": name}), build_experiment_results(name)
    page = build_run_page(replace(plant_effects(run, name), evidence=evidence, experiments=experiments))
    write_page(page, tmp_path / "report.html")
    body = read_body(tmp_path / "report.html")
    assert name not in body and body.count("&lt;i&gt;x&lt;/i&gt;") >= 6
    assert not re.search(r"\b(nan|NaN|inf|NA)\b", body)


def test_terminal_shows_reasons_and_the_next_test_without_control_characters(shop_output, tmp_path, capsys):
    database = shutil.copy(shop_output / DATABASE_NAME, tmp_path)
    execute_sql(
        database,
        """update mta_channel_evidence
        set is_judgeable = channel not in ('Email', 'Direct'), reason = 'launched too recently';
        insert into mta_channel_evidence by name
        select * replace ('[red]' || chr(27) as channel, 0 as test_priority, 70 as spend_at_risk,
            0.2 as holdout_share, 500 as holdout_users, 28 as holdout_days)
        from mta_channel_evidence where channel = 'Display'""",
    )
    print_run_summary(tmp_path)
    output = " ".join(capsys.readouterr().out.split())
    assert "Email (not judged)" in output and "Not judged: Email (launched too recently)." in output
    assert (
        "Next lift test: [red]\N{REPLACEMENT CHARACTER}, which has 70 of spend at risk. "
        "Hold out 20% of its users (about 500) for 28 days."
    ) in output
