"""The HTML report of a run or a study: one self-contained file."""

from pathlib import Path

from mta_duck.domain.findings import Findings
from mta_duck.report.queries import read_run_data
from mta_duck.report.rendering import write_page
from mta_duck.report.run_page import build_run_page
from mta_duck.report.study_page import build_study_page
from mta_duck.storage.database import open_database


def write_report(database: Path, file: Path) -> None:
    """Write the report of the run in `database` to `file`."""
    with open_database(database) as connection:
        run = read_run_data(connection)
    write_page(build_run_page(run), file)


def write_findings(findings: Findings, file: Path) -> None:
    """Write the report of a study to `file`."""
    write_page(build_study_page(findings), file)
