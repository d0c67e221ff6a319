"""A study's report in headless Chromium."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from mta_duck.domain.findings import Chart, Findings, Section
from mta_duck.report import write_findings
from tests.support.browser import get_horizontal_overflow
from tests.support.reports import SHORT_SPECIAL_NAMES, read_plots


@pytest.fixture
def study_report(tmp_path):
    names = [*SHORT_SPECIAL_NAMES, *(f"channel {number}" for number in range(200 - len(SHORT_SPECIAL_NAMES)))]
    shares = pd.DataFrame({"channel": names, "share": np.linspace(0.2, 0.001, 200)})
    shares = shares.assign(low=shares["share"] * 0.9, high=shares["share"] * 1.1)
    daily_scores = pd.DataFrame(
        {
            "date": [date(2026, 1, day) for day in (1, 2, 3)] * 2,
            "method": ["last_touch"] * 3 + ["<b>x</b>"] * 3,
            "held_out_auc": [0.5, np.nan, 0.71234, 0.6, 0.65, np.inf],
            "runs": pd.array([1000, None, 3, 4, 5, 6], "Int64"),
            "is_best": [True, False] * 3,
        }
    )
    sections = [
        Section(
            "<u>Bars</u>", "One.\n\nTwo.", shares, Chart("bars", "channel", "share", None, "low", "high"), ["share"]
        ),
        Section("Dates", "", daily_scores, Chart("lines", "date", "held_out_auc", "method", reference=0.5)),
        Section("Numbers", "", chart=Chart("lines", "share", "low", data=shares, x_title="<b>x</b>")),
        Section("Names", "", chart=Chart("lines", "channel", "low", data=shares.head(len(SHORT_SPECIAL_NAMES)))),
        Section("Boxes", "", chart=Chart("boxes", "method", "runs", data=daily_scores)),
        Section("Dots", "", chart=Chart("dots", "date", "runs", "is_best", data=daily_scores)),
        Section("Nothing", "", shares.head(0), Chart("bars", "channel", "share")),
    ]
    write_findings(Findings("<script>x</script>", "{{ 1 + 1 }}", sections, {}), tmp_path / "study.html")
    return tmp_path / "study.html"


def test_study_page_renders_every_chart_type(study_report, open_report):
    page = open_report(study_report, width=360).page
    assert get_horizontal_overflow(page) <= 0
    assert page.locator("#summary").locator("h1, p").all_text_contents() == ["<script>x</script>", "{{ 1 + 1 }}"]
    assert page.locator("h2").all_text_contents() == ["<u>Bars</u>", "Dates", "Numbers", "Names", "Boxes", "Dots"]
    assert [plot["layout"]["xaxis"].get("type") for plot in read_plots(study_report)[1:4]] == [
        "date",
        "linear",
        "category",
    ]
    assert page.locator("#section-3 .xtitle").text_content() == "<b>x</b>"
    assert page.locator("#section-4 .point").count() == len(SHORT_SPECIAL_NAMES)
    assert page.locator("#section-5 path.box").count() == 2

    bar_section = page.locator("#section-1")
    assert bar_section.locator(".point").count() == 25
    assert "25 of 200" in bar_section.locator("figcaption").text_content()
    assert bar_section.locator("tbody tr:visible").count() == 12
    bar_section.get_by_role("button", name="Show all 200 rows").click()
    assert bar_section.locator("tbody tr:visible").count() == 200

    cells = page.locator("#section-2").locator("th, td").all_text_contents()
    assert cells[:5] == ["Date", "Method", "Held out AUC", "Runs", "Is best"]
    assert cells[5:10] == ["2026-01-01", "Last touch", "0.500", "1,000", "yes"]
    assert cells[12:14] == ["\N{EN DASH}"] * 2
