"""Parse a report without a browser."""

import html
import json
import re

from mta_duck.report.queries import read_run_data
from mta_duck.report.run_page import build_run_page
from mta_duck.storage.database import DATABASE_NAME, open_database

USER_ID_PREFIX = "customer-zq7"
# Names that HTML, Jinja, plotly or a number parser would interpret, and two that differ only after truncation.
SPECIAL_NAMES = [
    "<script>x</script>",
    "<b>bold</b><br>",
    '<a href="#x">a</a>',
    "{{ x }} %{x} &lt;",
    'o\'brien, "Café" $a$',
    "1",
    "01",
    "very long " * 30 + "A",
    "very long " * 30 + "B",
]
SHORT_SPECIAL_NAMES = [name for name in SPECIAL_NAMES if len(name) <= 20]


def load_run_data(output_directory):
    with open_database(output_directory / DATABASE_NAME) as connection:
        return read_run_data(connection)


def get_section_blocks(run, heading):
    return next(section.blocks for section in build_run_page(run).sections if section.heading == heading)


def read_body(report):
    """Return the markup of `report` without its inline styles and scripts."""
    text = report.read_text(encoding="utf-8")
    return text[text.index("<body>") : text.index("</main>")]


def read_tag_texts(report, tag):
    return [html.unescape(text) for text in re.findall(rf"<{tag}>(.*?)</{tag}>", read_body(report), re.DOTALL)]


def read_plots(report):
    return [json.loads(text) for text in re.findall(r'application/json">(.*?)</script>', read_body(report))]
