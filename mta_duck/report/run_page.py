"""The page of a run: the summary, then each non-empty section."""

from mta_duck.report.formatting import format_amount, format_date
from mta_duck.report.page import Page, PageSection
from mta_duck.report.queries import RunData
from mta_duck.report.sections import (
    campaigns,
    credit,
    diagnostics,
    direct_traffic,
    effects,
    lift_tests,
    paths,
    returns,
    run_details,
    summary,
    trend,
    trust,
)

_RESULT_SECTIONS = {
    "Trust and next test": trust.build_blocks,
    "Lift tests": lift_tests.build_blocks,
    "Credit by method": credit.build_blocks,
    "Return on spend": returns.build_blocks,
    "Campaigns": campaigns.build_blocks,
    "Trend": trend.build_blocks,
    "Paths to conversion": paths.build_blocks,
    "Later effects": effects.build_blocks,
    "Hidden in direct": direct_traffic.build_blocks,
}
_METADATA_SECTIONS = {"Data problems": diagnostics.build_blocks, "About this run": run_details.build_blocks}


def build_run_page(run: RunData) -> Page:
    builders = (_RESULT_SECTIONS if run.conversions > 0 and run.lead_method else {}) | _METADATA_SECTIONS
    headline, summary_blocks = summary.build_summary(run)
    totals = {
        "Conversions": run.conversions,
        "Revenue": run.revenue,
        "Spend": run.returns.loc[run.returns["method"] == run.lead_method, "spend"].sum(),
        "Journeys": run.journey_count,
        "Channels": len(run.get_observed_channels()),
    }
    first_date, last_date = run.first_date, run.last_date
    return Page(
        report_type="Attribution report",
        headline=headline,
        summary=summary_blocks,
        sections=[
            PageSection(heading, blocks)
            for heading, build_blocks in builders.items()
            if (blocks := list(build_blocks(run)))
        ],
        period=f"{format_date(first_date)} to {format_date(last_date)}" if first_date and last_date else "",
        totals=[(name, format_amount(total)) for name, total in totals.items() if total or name == "Conversions"],
    )
