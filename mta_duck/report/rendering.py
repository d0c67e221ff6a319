"""Render a Page as one HTML file with inline styles and scripts."""

import base64
import hashlib
from importlib import metadata
from pathlib import Path

import jinja2

from mta_duck.config.project import VERSION
from mta_duck.report.formatting import truncate_text
from mta_duck.report.page import Page
from mta_duck.storage.database import REPORT_MARKER

_ASSETS_DIRECTORY = Path(__file__).parent / "assets"


def write_page(page: Page, file: Path) -> None:
    plotly_script = Path(str(metadata.distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    scripts = [script.read_text(encoding="utf-8") for script in (plotly_script, _ASSETS_DIRECTORY / "report.js")]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS_DIRECTORY),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["type_name"] = lambda block: type(block).__name__
    environment.filters["truncate_text"] = truncate_text
    html = environment.get_template("page.html").render(
        page=page,
        report_marker=REPORT_MARKER,
        version=VERSION,
        stylesheet=(_ASSETS_DIRECTORY / "report.css").read_text(encoding="utf-8"),
        scripts=scripts,
        content_security_policy=_build_content_security_policy(scripts),
    )
    file.write_bytes(html.encode(errors="replace"))


def _build_content_security_policy(scripts: list[str]) -> str:
    """Return a policy that blocks every network request, and every script except `scripts`."""
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    script_sources = " ".join(f"'sha256-{digest}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {script_sources}; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
