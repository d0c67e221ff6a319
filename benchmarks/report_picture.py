"""Regenerate the README's screenshot of the demo's report. Needs Chromium on the PATH."""

import argparse
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import mta_duck
from mta_duck.simulate import demo

SCREENSHOT_FILE = Path(__file__).parents[1] / "docs" / "images" / "report.png"
_VIEWPORT_WIDTH = 1320


def capture_screenshot(report: Path) -> None:
    """Capture `report` from the top of the page to the bottom of its first chart."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": _VIEWPORT_WIDTH, "height": 900}, device_scale_factor=1.25)
        page.goto(report.resolve().as_uri())
        page.locator(".plot .point").first.wait_for()
        height = page.locator("figure").first.evaluate("figure => figure.getBoundingClientRect().bottom + 12")
        page.screenshot(
            path=SCREENSHOT_FILE, full_page=True, clip={"x": 0, "y": 0, "width": _VIEWPORT_WIDTH, "height": height}
        )
    print(f"{SCREENSHOT_FILE}: {SCREENSHOT_FILE.stat().st_size / 1000:.0f} KB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", nargs="?", type=Path, help="the demo's report.html, to skip the run")
    report = parser.parse_args().report
    with tempfile.TemporaryDirectory() as working_directory:
        if report is None:
            report = Path(working_directory) / "out" / "report.html"
            mta_duck.run(**demo.write_inputs(Path(working_directory)), settings=demo.SETTINGS, out=report.parent)
        capture_screenshot(report)


if __name__ == "__main__":
    main()
